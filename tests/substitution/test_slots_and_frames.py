"""Fillers and fits, against stock transformers."""

import functools
import math

import numpy as np
import pytest
import torch
import transformers

from ssud_core import Parser, SSUDError
from ssud_core.model.hub import locate
from ssud_core.readout.heatmaps import frame_chart
from ssud_core.syntax.frames import FrameFits
from tests.helpers import pdf_text, rows_of

pytestmark = pytest.mark.slow
FRAMES = ["John _ to be happy.", "There _ to be a problem."]


@functools.lru_cache(maxsize=1)
def stock(model):
    folder = locate(model).folder
    auto = transformers.AutoModelForCausalLM if "gpt2" in model else transformers.AutoModelForMaskedLM
    return transformers.AutoTokenizer.from_pretrained(folder), auto.from_pretrained(folder).eval()


@torch.no_grad()
def bits_in_slot(model, frame, word):
    tokenizer, network = stock(model)
    before, after = frame.split(" _")
    left, own, right = (tokenizer.encode(part, add_special_tokens=False) for part in (before, f" {word}", after))
    total = 0
    for done, piece in enumerate(own):
        masks = [tokenizer.mask_token_id] * (len(own) - done)
        ids = [tokenizer.cls_token_id, *left, *own[:done], *masks, *right, tokenizer.sep_token_id]
        total += float(network(torch.tensor([ids])).logits[0, 1 + len(left) + done].log_softmax(-1)[piece])
    return total / math.log(2)


@torch.no_grad()
def bits_of_sentence(model, frame, word):
    tokenizer, network = stock(model)
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(frame.replace("_", word))]])
    return -float(network(ids, labels=ids).loss) * (ids.shape[1] - 1) / math.log(2)


@pytest.mark.parametrize(
    ("model", "oracle"),
    [
        ("google-bert/bert-base-uncased", bits_in_slot),
        ("FacebookAI/roberta-base", bits_in_slot),
        ("openai-community/gpt2", bits_of_sentence),
    ],
)
def test_fits_are_those_of_stock_transformers(model, oracle):
    words = ["seemed", "tried", "endeavoured", "turned out"]
    fits = Parser(model).frames(FRAMES, words).fits
    expected = [oracle(model, FRAMES[1], word) - oracle(model, FRAMES[0], word) for word in words]
    assert fits[:, 1] == pytest.approx(expected, abs=0.01)
    assert not fits[:, 0].any()
    assert fits[0, 1] > fits[1, 1]


def test_words_of_one_piece_share_a_pass(tiny, passes):
    Parser(tiny).frames(FRAMES, ["seemed", "tried", "hoped"])
    assert [len(batch) for batch in passes] == [2]


def test_like_rows_come_together_with_the_best_first():
    bits = np.array([[0, 9, 0], [0, 0, 7], [0, -9, -9], [0, 8, 1], [0, 1, 6], [0, -8, -8]], float)
    said = (("s",) * 3,) * 6
    found = FrameFits(
        words=tuple("abcdef"),
        frames=tuple("xyz"),
        sentences=said,
        log_probabilities=bits,
        settings={"probability_of": ""},
    )
    chart = frame_chart(found)
    assert {frozenset(chart.rows[n : n + 2]) for n in (0, 2, 4)} == set(map(frozenset, ("ad", "be", "cf")))
    assert (chart.rows[-1], [tile.text for tile in chart.tiles[-1]]) == ("c", ["base", "−9.0", "−9.0"])


def test_the_frames_command(ssud, tiny, tmp_path):
    frames = [part for frame in FRAMES for part in ("--frame", frame)]
    ran = ssud("frames", "--model", tiny, *frames, "--words", "seemed,<b>&", "--figure", tmp_path / "fits.pdf")
    rows, fits = rows_of(ran), Parser(tiny).frames(FRAMES, ["seemed", "<b>&"]).fits
    assert [(row["word"], row["frame"]) for row in rows] == [(w, f) for w in ("seemed", "<b>&") for f in FRAMES]
    assert [float(row["fit"]) for row in rows] == pytest.approx(fits.flatten(), abs=1e-3)
    assert {"<b>&", f"{fits[0, 1]:+.1f}".replace("-", "−")} <= set(pdf_text(tmp_path / "fits.pdf").split())
    assert 'cannot spell "🦜"' in ssud("frames", "--model", tiny, *frames, "--words", "a,🦜").complaint
    assert "up to 60 words" in ssud("frames", *frames, "--words", ",".join(map(str, range(61)))).complaint


def test_a_slot_of_another_kind_than_its_word_is_doubted(parser):
    found = parser.fillers("The man I saw left.", 4, own=["somersaulted", "🦜"])
    assert (found.text, found.original.tag, next(iter(found.shares))) == ("The man I saw _.", "VERB", "ADV")
    assert "may be reading the sentence otherwise" in found.doubt
    assert (found.shares["ADV"], found.shares["VERB"]) == pytest.approx((0.51, 0.01), abs=0.02)
    for filler in (found.likeliest[0], found.original, found.own[0]):
        bits = bits_in_slot("google-bert/bert-base-uncased", "The man I saw _.", filler.word)
        assert math.log2(filler.probability) == pytest.approx(bits, abs=0.01)
    assert found.own[1].probability is None
    assert parser.fillers("The man I saw left", 4).shares == pytest.approx(found.shares, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "position", "tag"),
    [
        ("John can swim very well.", 0, "PRON"),
        ("She will leave tomorrow.", 1, "AUX"),
        ("The _ dog barked.", None, "ADJ"),
    ],
)
def test_function_words_and_gaps_get_fillers_and_no_false_alarm(parser, text, position, tag):
    found = parser.fillers(text, position)
    assert (next(iter(found.shares)), found.doubt) == (tag, None)


def test_a_word_added_on_explore_has_its_probability_and_counts_from_the_first_k(parser, analysis):
    edited = parser.add_substitute(analysis, 2, "somersault")
    own, there = edited.substitutions[2].accepted[-1], parser.fillers(analysis.sentence, 2, own=["somersault"])
    assert own.is_own
    assert own.probability == pytest.approx(there.own[0].probability, rel=1e-3)
    assert edited.tree(k=1).substitutes[2][-1] == "somersault"


def test_the_slot_command(ssud, tiny, passes):
    quick = ("--model", tiny, "--tagger", "none")
    assert "Mark one slot" in ssud("slot", *quick, "--text", "Dogs bark.").complaint
    assert "sentence's 3 words" in ssud("slot", *quick, "--text", "Dogs bark.", "--position", 4).complaint
    assert passes == []
    typed = rows_of(ssud("slot", *quick, "--text", "Dogs _ bark.", "--words", "never"))
    named = rows_of(ssud("slot", *quick, "--text", "Dogs bark.", "--before", 2, "--words", "never"))
    assert [(row["word"], row["probability"]) for row in typed] == [(row["word"], row["probability"]) for row in named]
    assert (len(typed), typed[0]["kind"], typed[0]["slot"]) == (51, "your own", "Dogs _ bark.")
    with pytest.raises(SSUDError, match="list of texts"):
        Parser(tiny).fillers("Dogs bark.", 0, own="cats")


def test_with_no_tagger_nothing_is_doubted_and_all_rows_have_the_same_columns(ssud, tiny, tmp_path):
    rows = "1\tDogs\t_\t{}\t_\t_\t_\t_\t_\t_\n2\tbark\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    (tmp_path / "two.conllu").write_text(rows.format("_") + rows.format("NOUN"))
    ran = ssud("slot", tmp_path / "two.conllu", "--model", tiny, "--tagger", "none", "--position", 1)
    assert "otherwise" not in ran.err
    assert {row["tags"] for row in rows_of(ran)} == {"", "the word's own from the input"}


@pytest.mark.parametrize(("text", "note"), [("The _ dog bit _ me.", "other gaps"), ("She _ed me.", "letters on it")])
def test_a_blank_that_is_not_filled_is_named(tiny, text, note):
    [said] = Parser(tiny, tagger="none").fillers(text, 1, gap=True).sentence.notes
    assert note in said
