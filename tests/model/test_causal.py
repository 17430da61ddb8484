import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from ssud_core import Parser, Sentence, SSUDError
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.base.settings import Settings
from ssud_core.model.hub import locate
from tests.helpers import INPUTS
from tests.model.causal_models import save_causal

pytestmark = pytest.mark.slow

WORDS = ["Grumpy", "librarians", ",", "sadly", ",", "left", "."]
TAGGED = Sentence.from_words(WORDS, ["ADJ", "NOUN", "PUNCT", "ADV", "PUNCT", "VERB", "PUNCT"])


@pytest.fixture(scope="module")
def causal(tmp_path_factory):
    return save_causal(tmp_path_factory.mktemp("causal"))


def stock_row(network, tokenizer, words, position, layer):
    """The attention that one word pays to each, summed over the layer's heads, from the text as it is written."""
    text = tokenizer(" ".join(words), add_special_tokens=False)
    with torch.no_grad():
        output = network(torch.tensor([[tokenizer.bos_token_id, *text.input_ids]]), output_attentions=True)
    attention, owners = output.attentions[layer - 1][0].sum(0)[1:, 1:].numpy(), np.array(text.word_ids())
    row = attention[owners == position].mean(0)
    return np.array([row[owners == word].sum() for word in range(len(words))])


@pytest.mark.parametrize("kind", ["gpt2", "gpt_neox", "llama", CAUSAL_MODEL])
def test_scores_equal_stock_transformers_less_the_start_token(kind, tiny, tmp_path):
    name = kind if "/" in kind else save_causal(tmp_path, kind)
    analysis = Parser(name, proposer=tiny, recipe="equation", tagger="none", cache=False).analyze(TAGGED, k=2)
    folder, content = locate(name).folder, analysis.sentence.content
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    tokenizer, words, expected = transformers.AutoTokenizer.from_pretrained(folder), [WORDS[i] for i in content], []
    for index, position in enumerate(content):
        fillers = [words[index], *(candidate.word for candidate in analysis.substitutions[position].accepted)]
        assert len(fillers) == 3
        row = sum(stock_row(network, tokenizer, [*words[:index], w, *words[index + 1 :]], index, 3) for w in fillers)
        expected.append(row / row.sum())
    np.testing.assert_allclose(analysis.scores(layer=3), expected, atol=2e-5)
    assert not np.triu(analysis.scores(layer=3), 1).any()


def test_a_causal_reader_borrows_proposer_and_tagger_and_says_so(causal):
    tree = Parser(causal, cache=False).parse("Dogs chase cats.", k=1)
    assert (tree.settings["proposer"], tree.settings["tagger"]) == (DEFAULT_MODEL, f"builtin, on {DEFAULT_MODEL}")
    assert [[word[0].isupper() for word in words] for words in tree.substitutes] == [[True], [False], [False], []]


def test_pieces_are_those_of_the_written_text(causal):
    model = Parser(causal, tagger="none")._pipeline.roles.reader.load()
    words = ["Owls", "hunt", ",", "it", "'s", "said", "."]
    assert list(model.vocabulary.encode(words).ids) == model.tokenizer.encode("<|endoftext|>Owls hunt, it's said.")
    assert model.vocabulary.start not in model.vocabulary.encode(["<|endoftext|>"]).ids[1:]


@pytest.mark.parametrize("options", [{"method": "cpmi"}, {"method": "cmi"}, {}])
def test_what_needs_a_mask_refuses_a_causal_model_before_loading_it(causal, options):
    parser = Parser(causal, **options or {"proposer": causal})
    with pytest.raises(SSUDError, match=r"needs a masked language model.* is causal"):
        parser.parse("Owls hunt.")
    assert not parser._pipeline.roles.reader.has_loaded


@pytest.mark.parametrize("kind", ["masked", "causal"])
def test_an_untrained_reader_follows_its_seed_and_keeps_the_trained_substitutes(kind, tiny, causal):
    name, proposer = (tiny, None) if kind == "masked" else (causal, tiny)

    def analysed(seed, cache=True):
        return Parser(name, untrained=seed, proposer=proposer, tagger="none", cache=cache).analyze(TAGGED, k=2)

    trained, first, second = analysed(None), analysed(1), analysed(2)
    assert first.substitutions == trained.substitutions
    assert first.tree().settings["untrained"] == 1
    assert first.tree().settings["proposer"] == tiny
    assert not np.allclose(first.scores(), trained.scores())
    assert not np.allclose(first.scores(), second.scores())
    for seed in (3, 4):  # which pushes the first out of memory
        analysed(seed)
    np.testing.assert_array_equal(analysed(1, cache=False).scores(), first.scores())


def test_short_names_take_a_revision():
    assert Settings(model="pythia-70m@step1000").model == "EleutherAI/pythia-70m@step1000"
    assert Settings(model="gpt2@main").model == CAUSAL_MODEL


@pytest.mark.parametrize("command", [["parse", "--text", "Owls hunt."], ["agreement"], ["fit", "tagger", "any"]])
def test_a_command_for_one_model_refuses_two(ssud, command):
    assert "takes one --model" in ssud(*command, "--model", "gpt2", "--model", "roberta-base").complaint


def test_the_papers_recipe_warns_of_a_causal_reader_and_a_control_says_what_it_is(tiny, causal):
    def notes(name, **options):
        return " ".join(Parser(name, tagger="none", **options).parse(TAGGED, k=0).sentence.notes)

    assert "worse than linking each word to the next" in notes(causal)
    assert "random weights" in notes(tiny, untrained=0)
    assert notes(tiny) == ""


def test_evaluate_gives_each_of_several_models_its_own_results(ssud, tiny, causal):
    def evaluated(*names, form=("--json",)):
        models = [part for name in names for part in ("--model", name)]
        return ssud("evaluate", INPUTS / "clean.conllu", "--k", 0, "--tagger", "none", *models, *form).out

    both, alone = json.loads(evaluated(tiny, causal)), {name: json.loads(evaluated(name)) for name in (tiny, causal)}
    assert both["results"] == [{"model": name, **report["results"][0]} for name, report in alone.items()]
    assert [each["settings"] for each in both["models"]] == [report["settings"] for report in alone.values()]
    assert "model" not in both["settings"]
    rows = [line.split()[0] for line in evaluated(tiny, causal, form=()).splitlines() if "target-only, " in line]
    assert rows == [tiny, causal, f"{Path(causal).name},", tiny, causal]  # the paired difference is between the tables
    refused = ssud("evaluate", INPUTS / "clean.conllu", "--layer", 4, "--model", "gpt2", "--model", causal)
    assert "from 1 to 3" in refused.complaint


@pytest.mark.parametrize("method", ["guided", "weighted"])
def test_the_weights_that_come_with_gpt2_parse_a_plain_sentence(method):
    tree = Parser("gpt2", method=method).parse("The old dog chased a cat.", **{"k": 0} if method == "guided" else {})
    assert tree.heads == (2, 2, 3, None, 5, 3, 3)
    assert tree.relations == ("det", "amod", "nsubj", "root", "det", "obj", "punct")
    assert ("together with later words" in " ".join(tree.sentence.notes)) == (method == "weighted")
