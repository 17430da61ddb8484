"""Files as users have them, through `ssud parse` and `ssud evaluate`."""

import gzip
import json
import unicodedata

import pytest

from tests.helpers import INPUTS, assert_valid, sentences_of

pytestmark = pytest.mark.slow
CLEAN = (INPUTS / "clean.conllu").read_text(encoding="utf-8")


@pytest.fixture
def parse(ssud):
    return lambda path, *more: ssud("parse", INPUTS / path, "--k", 0, *more)


@pytest.mark.parametrize(
    ("name", "count", "status", "warning"),
    [
        ("clean.conllu", 2, 0, None),
        ("unparsed.conllu", 2, 0, None),
        ("empty-node.conllu", 1, 0, None),
        ("literal-tokens.conllu", 1, 0, None),
        ("broken-in-the-middle.conllu", 2, 1, "Line 13: Found 7 columns"),
        ("repeated-ids.conllu", 2, 0, 'The id "1" is repeated'),
        ("no-comments.conllu", 2, 0, None),
        ("extra-columns.conllup", 1, 0, "PARSEME:MWE"),
        ("bad-gold.conllu", 4, 0, "have been replaced"),
        ("foreign-tags.conllu", 1, 0, "not universal tags"),
        ("right-to-left.conllu", 1, 0, "hardly knows these words"),
        ("decomposed.txt", 1, 0, None),
        ("boundaries.txt", 4, 0, None),
        ("notation.txt", 7, 0, "stands for more than one sentence"),
        ("typed.txt", 10, 0, "line 8: This sentence is only punctuation"),
    ],
)
def test_each_awkward_file_gives_valid_trees(parse, name, count, status, warning):
    ran = parse(name)
    assert (len(sentences_of(ran.out)), ran.status) == (count, status)
    assert warning in ran.err if warning else ran.err == ""
    assert_valid(ran.out)


@pytest.mark.parametrize(
    "content",
    [
        (INPUTS / "windows.conllu").read_bytes(),
        (INPUTS / "spaces-for-tabs.conllu").read_bytes(),
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("\t", " ").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\t \n").encode(),
        CLEAN.replace("\n\n", "\n").encode(),
        CLEAN.replace("\n\n", "\n\n\n\ufeff").encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
        CLEAN.replace("A baker opened", "A\u00a0baker\u00a0opened").encode(),
    ],
    ids=["windows", "wide", "gzip", "spaces", "cr", "trailing", "no-blank", "joined", "decomposed", "no-break"],
)
def test_saved_another_way_gives_the_clean_result(parse, tmp_path, content):
    (tmp_path / "upload").write_bytes(content)
    assert parse(tmp_path / "upload") == parse("clean.conllu")


def test_all_but_the_parse_comes_back(parse):
    def kept(conllu):
        rows = [line.split("\t") for line in conllu.splitlines() if not line.startswith("# ssud_")]
        return [
            row[:6] + [item for cell in row[9:] for item in cell.split("|") if item[:4] not in ("_", "SSUD")]
            for row in rows
        ]

    for name in ("clean.conllu", "literal-tokens.conllu", "bad-gold.conllu"):
        assert kept(parse(name).out) == kept((INPUTS / name).read_text(encoding="utf-8"))
    assert "# checked once\n# note = first\n# note = second\n" in parse("repeated-ids.conllu").out
    assert "# sent_id = 1-2\n# original_sent_id = 1\n" in parse("repeated-ids.conllu").out
    assert "# a comment with no value" in parse("empty-node.conllu").out
    assert "5.1" not in parse("empty-node.conllu").out


def test_parsing_an_export_again_changes_nothing(parse, tmp_path):
    first = parse("clean.conllu").out
    (tmp_path / "again.conllu").write_text(first, encoding="utf-8")
    assert parse(tmp_path / "again.conllu").out == first


def test_decomposed_accents_equal_composed_ones(ssud, parse):
    assert parse("decomposed.txt").out == ssud("parse", "--k", 0, "--text", "Zoë ordered a crème brûlée.").out


def test_penn_tags_give_way_to_the_taggers(ssud):
    [tree] = json.loads(ssud("parse", INPUTS / "foreign-tags.conllu", "--k", 1, "--format", "json").out)["sentences"]
    assert tree["tags"] == ["NOUN", "VERB", "ADJ", "NOUN", "PUNCT"]
    assert any(tree["substitutes"])
    assert "tags" not in tree["settings"]


def test_conll_x_is_scored_without_its_punctuation(ssud, tmp_path):
    rows = ["1 Owls _ NNS NNS _ 3 nsubj 3 nsubj", "2 -- _ : : _ 3 punct 3 punct", "3 hunt _ VBP VBP _ 0 root 0 root"]
    (tmp_path / "wsj.conllx").write_text("\n".join(rows).replace(" ", "\t"))
    report = json.loads(ssud("evaluate", tmp_path / "wsj.conllx", "--k", 0, "--json").out)
    assert (report["edges"], report["chain"]["uuas"], report["results"][0]["uuas"]) == (1, 100, 100)
    assert "nsubj" not in ssud("parse", tmp_path / "wsj.conllx", "--k", 0).out


def test_faulty_gold_is_named_with_its_cause(ssud):
    ran = ssud("evaluate", INPUTS / "bad-gold.conllu", "--k", 0, "--json")
    assert (json.loads(ran.out)["sentences"], ran.status) == (1, 1)
    roots, cycle, half = ran.err.splitlines()
    assert "two-roots is not scored: it has 2 roots" in roots
    assert "cycle is not scored: its heads form a cycle" in cycle
    assert "half-done is not scored: word 3 has no head" in half


@pytest.mark.parametrize("name", ["unparsed.conllu", "boundaries.txt"])
def test_no_gold_trees(ssud, name):
    assert "no gold trees" in ssud("evaluate", INPUTS / name).complaint


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ((INPUTS / "not-utf8.txt").read_bytes(), "Save the file as UTF-8"),
        ("Dogs bark.".encode("utf-16"), "Save the file as UTF-8"),
        ("Dogs bark.".encode("utf-16-le"), "saved as UTF-16 in place of UTF-8"),
        (b"\x7fELF\x02\x01\x01\x00", "is binary data"),
        (b"%PDF-1.7 words", "is a PDF"),
        (b"PK\x03\x04", "Word or Excel"),
        (b'{"format": 1}', "JSON"),
        (b"( (S (NP Owls) (VP hunt)))", "constituency trees"),
        (gzip.compress(b"Dogs bark.\n" * 99)[:-9], "incomplete gzip"),
        (gzip.compress(b"\n" * 1_000_000) * 201, "more than the limit of 200 MB"),
        (b"\n\n", "is empty"),
    ],
    ids=range(11),
)
def test_a_wrong_file_is_named_as_such(parse, tmp_path, content, message):
    (tmp_path / "input").write_bytes(content)
    assert message in parse(tmp_path / "input").complaint


def test_overlong_lines_and_sentences_are_reported_and_the_rest_go_on(parse, tmp_path):
    lines = ["Dogs bark.", "Cats purr.", "word " * 121, "word " * 5_000, "qzxvkjqzxvkjqzxv " * 100, "Owls hunt."]
    (tmp_path / "long.txt").write_text("\n".join(lines))
    ran = parse(tmp_path / "long.txt")
    assert [sentence.text for sentence in sentences_of(ran.out)] == ["Dogs bark.", "Cats purr.", "Owls hunt."]
    words, line, pieces = ran.err.splitlines()
    assert "Line 3: This sentence has 121 words, and the limit is 120" in words
    assert "Line 4: A line may have up to 20,000 characters" in line
    assert "Line 5" in pieces
    assert "at most 512" in pieces
    assert ran.status == 1
