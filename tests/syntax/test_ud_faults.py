import random
import re

from ssud_core.metrics.attachment import gold_tree
from ssud_core.sentence import RELATIONS, UPOS
from ssud_core.syntax.ud_faults import ud_faults
from tests.helpers import EXAMPLE, sentences_of, ud_tool

LABELS = sorted(RELATIONS - {"goeswith"} | {"nsubj:outer", "obl:tmod"})
FEATURES = ["_", "Polarity=Neg", "Poss=Yes", "ExtPos=ADV"]


def altered(block, name, draw):
    """With one or two of its heads, labels or tags changed."""
    rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
    for row in draw.sample([row for row in rows if row[6] != "0"], 2):
        row[5] = draw.choice(FEATURES)
        column, values = draw.choice([(3, UPOS), (7, LABELS), (6, [other[0] for other in rows])])
        row[column] = draw.choice(values)
    text = re.search("# text = .*", block)[0]
    return "\n".join([f"# sent_id = {name}", text, *map("\t".join, rows)]) + "\n\n"


def test_a_tree_has_faults_just_if_the_official_validator_rejects_it(tmp_path):
    draw, blocks, faulty = random.Random(0), {}, set()
    for number in range(1500):
        block = altered(draw.choice(EXAMPLE.read_text().strip().split("\n\n")), f"s{number}", draw)
        try:
            tree = gold_tree(sentences_of(block)[0])
        except Exception as error:
            assert "cycle" in str(error)
            continue
        blocks[f"s{number}"] = block
        faulty |= {f"s{number}"} if ud_faults(tree) else set()
    (tmp_path / "all.conllu").write_text("".join(blocks.values()))
    verdict = ud_tool("udvalidate", "--lang", "ud", "--level", 3, "--max-err", 0, tmp_path / "all.conllu")
    rejected = set(re.findall(r"Sent (s\d+)[^\]]*\]: \[L\d (?!WARNING)", verdict.stdout + verdict.stderr))
    assert 200 < len(rejected) < len(blocks) - 200
    assert [blocks[name] for name in sorted(faulty ^ rejected)][:3] == []


def test_a_fault_names_its_words():
    rows = [
        ("She", "PRON", 2, "nsubj"),
        ("saw", "VERB", 0, "root"),
        ("it", "NOUN", 2, "nsubj"),
        ("so", "ADV", 3, "det"),
    ]
    conllu = "".join(f"{n}\t{f}\t_\t{t}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (f, t, h, r) in enumerate(rows, 1))
    assert ud_faults(gold_tree(sentences_of(conllu)[0])) == [
        (1, "“saw” has more than one subject: “She” and “it”."),
        (3, "“so” is tagged ADV, so it cannot be det."),
    ]
