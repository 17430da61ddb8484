"""The built-in tagger, and the adapters against small pipelines that the real libraries train here."""

import json
import re

import pytest

from ssud_core import Parser, SSUDError, read_treebank
from ssud_core.io.bundles import Bundle, write_bundle
from ssud_core.io.fitted import FORMAT
from tests.helpers import EXAMPLE, INPUTS, assert_valid, ud_tool

pytestmark = pytest.mark.slow

GOLD = list(read_treebank(EXAMPLE))


@pytest.fixture(scope="module")
def spacy_folder(tmp_path_factory):
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    pipeline = spacy.blank("en")
    pipeline.add_pipe("morphologizer")
    pipeline.add_pipe("parser", config={"min_action_freq": 1})
    examples = []
    for sentence in GOLD:
        heads = [int(word.head) - 1 if word.head != "0" else i for i, word in enumerate(sentence.words)]
        labels = [{"root": "ROOT", "obj": "dobj"}.get(word.deprel, word.deprel) for word in sentence.words]
        facts = {"pos": sentence.tags, "heads": heads, "deps": labels}
        examples.append(Example.from_dict(spacy.tokens.Doc(pipeline.vocab, sentence.forms), facts))
    pipeline.initialize(lambda: examples)
    for _ in range(30):
        pipeline.update(examples)
    folder = tmp_path_factory.mktemp("spacy")
    pipeline.to_disk(folder)
    return folder


@pytest.fixture(scope="module")
def stanza_folder(tmp_path_factory):
    from stanza.models import parser, tagger

    folder = tmp_path_factory.mktemp("stanza")
    common = """--lang en --shorthand en_tiny --save_name tiny.pt --no_pretrain --no_char --hidden_dim 32 --num_layers 1
        --deep_biaff_hidden_dim 32 --word_emb_dim 32 --tag_emb_dim 32 --optim adam --lr 0.02 --no_second_optim
        --max_steps 100 --eval_interval 50 --dropout 0 --word_dropout 0 --word_cutoff 1 --cpu""".split()
    for name, module in (("pos", tagger), ("depparse", parser)):
        module.main(
            [
                *common,
                "--train_file",
                str(EXAMPLE),
                "--eval_file",
                str(EXAMPLE),
                "--save_dir",
                str(folder / "en" / name),
            ]
        )
    models = {"tokenize": "tiny", "pos": "tiny", "lemma": "identity", "depparse": "tiny"}
    resources = {
        "en": {"lang_name": "English", "packages": {"default": models}, **{n: {m: {}} for n, m in models.items()}}
    }
    (folder / "resources.json").write_text(json.dumps(resources))
    return folder


@pytest.fixture(params=["stanza", "spacy"])
def library(request, monkeypatch):
    variable = {"stanza": "STANZA_RESOURCES_DIR", "spacy": "SSUD_SPACY_MODEL"}[request.param]
    monkeypatch.setenv(variable, str(request.getfixturevalue(f"{request.param}_folder")))
    return request.param


def test_an_adapter_tags_words_and_checks_candidates(library):
    parser = Parser(tagger=library)
    analysis = parser.analyze(GOLD[3].forms, k=2)
    assert analysis.sentence.tags == GOLD[3].tags
    assert analysis.tree().settings["tagger"].startswith(library)
    tagger, verdicts = parser._pipeline.roles.tagger.load(), set()
    for position, slot in enumerate(analysis.substitutions):
        for candidate in (c for c in slot.candidates if c.word.isalpha()):
            words = GOLD[3].forms
            words[position] = candidate.word
            verdicts.add((tagger.tag([words])[0][position] == GOLD[3].tags[position], candidate.rejection is None))
    assert verdicts == {(True, True), (False, False)}


def test_directed_scores_equal_the_official_scorers(library, ssud, tmp_path):
    gold = tmp_path / "gold.conllu"
    gold.write_bytes(EXAMPLE.read_bytes() + (INPUTS / "clean.conllu").read_bytes())
    trees = ssud("parse", gold, "--method", library).out
    assert_valid(trees)
    (tmp_path / "ours.conllu").write_text(trees, encoding="utf-8")
    official = ud_tool("udeval", "-v", gold, tmp_path / "ours.conllu").stdout
    [ours] = json.loads(ssud("evaluate", gold, "--method", library, "--json").out)["results"]
    assert 50 < ours["las"] < 100
    for name in ("UAS", "LAS"):
        assert f"{ours[name.lower()]:.2f}" == re.search(rf"^{name}\s*\|\s*([\d.]+)", official, re.M)[1]


def test_stanza_runs_on_the_chosen_device(stanza_folder, monkeypatch):
    import stanza

    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(stanza_folder))
    asked, build = [], stanza.Pipeline
    monkeypatch.setattr(stanza, "Pipeline", lambda *lang, **more: asked.append(more["device"]) or build(*lang, **more))
    Parser(method="stanza", device="cpu:0", cache=False).parse(GOLD[3].forms)
    assert asked == ["cpu:0"]


def test_a_missing_model_names_the_command_that_installs_it(ssud, monkeypatch, tmp_path):
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
    monkeypatch.setenv("SSUD_SPACY_MODEL", "en_core_web_absent")
    assert "stanza.download('en'" in ssud("parse", "--text", "Hi", "--tagger", "stanza").complaint
    assert "python -m spacy download en_core_web_absent" in ssud("parse", "--text", "Hi", "--tagger", "spacy").complaint


def test_a_fitted_tagger_is_used_by_path_and_only_with_its_model(ssud, tmp_path, tiny):
    path = tmp_path / "mine.npz"
    assert ssud("fit", "tagger", EXAMPLE, "-o", path).status == 0
    assert Parser(tagger=path).parse(GOLD[1].forms, k=1).sentence.tags == GOLD[1].tags
    with pytest.raises(SSUDError, match="was fitted on google-bert/bert-base-uncased"):
        Parser(tiny, tagger=path)
    with path.open("wb") as file:
        write_bundle(file, Bundle({"format": FORMAT + 1, "kind": "tagger"}, {}))
    with pytest.raises(SSUDError, match="needs a newer"):
        Parser(tagger=path)


def test_fitting_needs_tags(ssud, tmp_path):
    assert "universal tag" in ssud("fit", "tagger", INPUTS / "unparsed.conllu", "-o", tmp_path / "x.npz").complaint
