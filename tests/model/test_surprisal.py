import math
import random

import pytest
import torch
import transformers
from minicons import scorer

from ssud_core import Parser, Sentence
from ssud_core.base.models import CAUSAL_MODEL, DEFAULT_MODEL
from ssud_core.base.settings import Settings
from ssud_core.model import surprisal
from ssud_core.model.hub import locate
from ssud_core.model.openings import shared_rows
from ssud_core.running.pipeline import Pipeline
from ssud_core.running.surprisal import SurprisalReader
from ssud_core.syntax.surprisal import Passage, SurprisalOptions
from tests.model.causal_models import save_causal

pytestmark = pytest.mark.slow
TEXTS = ["While the cook stirred, the bouillabaisse boiled over.", "Zoë’s naïve neighbours don't (ever) pay $3.50!"]


def pieces(model, texts, **options):
    reader = SurprisalReader(Pipeline(Settings(model=model, device="cpu"), None), SurprisalOptions(**options))
    return [whole for [whole] in reader.passages([Passage.joining([text]) for text in texts])]


@pytest.fixture(scope="module")
def oracle():
    return scorer.IncrementalLMScorer(str(locate(CAUSAL_MODEL).folder), "cpu")


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return save_causal(tmp_path_factory.mktemp("short"), max_position_embeddings=9)


@pytest.mark.parametrize(("start", "boundary"), [(True, False), (False, False), (True, True)])
def test_causal_surprisal_is_minicons(oracle, start, boundary):
    for text, ours in zip(TEXTS, pieces(CAUSAL_MODEL, TEXTS, start_token=start, word_boundary=boundary), strict=True):
        [theirs] = oracle.token_score([text], surprisal=True, base_two=True, bos_token=start, bow_correction=boundary)
        assert (ours[0].bits is None) == (not start)
        assert [p.bits for p in ours[not start :]] == pytest.approx([bits for _, bits in theirs[1:]], abs=0.01)


def test_a_word_has_the_sum_of_its_pieces(oracle):
    [theirs] = oracle.token_score(TEXTS[:1], surprisal=True, base_two=True, bos_token=True)
    bits = [value for _, value in theirs[1:]]
    found = Parser("gpt2").surprisal(TEXTS[0])
    assert (found.words[4:7], found.measure) == ([",", "the", "bouillabaisse"], "surprisal")
    assert found.bits == pytest.approx([*bits[:6], sum(bits[6:-3]), *bits[-3:]], abs=0.01)
    assert Parser("gpt2").surprisal("Bouillabaisse boils.", start_token=False).bits[0] is None


def test_masked_pseudo_surprisal_is_minicons(monkeypatch):
    oracle = scorer.MaskedLMScorer(str(locate(DEFAULT_MODEL).folder), "cpu")
    # minicons calls the tokenizer by a name that transformers 5 has dropped.
    monkeypatch.setattr(transformers.BertTokenizer, "batch_encode_plus", transformers.BertTokenizer.__call__, False)
    for text, ours in zip(TEXTS, pieces(DEFAULT_MODEL, TEXTS), strict=True):
        [theirs] = oracle.token_score([text], surprisal=True, base_two=True, PLL_metric="within_word_l2r")
        assert [piece.bits for piece in ours] == pytest.approx([bits for _, bits in theirs], abs=0.01)
    assert Parser().surprisal("Owls hunt.").measure == "pseudo-surprisal (PLL-word-l2r)"


@pytest.mark.parametrize("start", [True, False])
def test_past_the_window_a_piece_has_at_least_half_of_it(short, start):
    [found] = pieces(short, [" ".join(TEXTS[:1] * 2)], start_token=start)
    network, ids = transformers.AutoModelForCausalLM.from_pretrained(short), [piece.id for piece in found]
    assert [piece.context for piece in found[:14]] == [*range(8), 4, 5, 6, 7, 4, 5]
    for place, piece in enumerate(found[1:], 1):
        logits = network(torch.tensor([[50256] * start + ids[place - piece.context : place]])).logits[0, -1]
        assert piece.bits == pytest.approx(-logits.log_softmax(-1)[piece.id].item() / math.log(2), abs=1e-3)


def test_a_masked_model_has_its_window_centred_on_the_piece(tiny_model):
    model, words = tiny_model(max_position_embeddings=7), "a b c d e f g h i".split()
    long, middle, end = pieces(model, [" ".join(part) for part in (words, words[2:7], words[4:])])
    assert [long[4].bits, long[8].bits] == pytest.approx([middle[2].bits, end[4].bits], abs=1e-3)


def test_typed_special_tokens_are_text_and_shift_no_word(tiny, short):
    found = Parser(tiny).surprisal(Sentence.from_words(["a", "[MASK]", "[SEP]", "b", "\u200b", "c"]))
    assert found.pieces == (1, 3, 3, 1, 0, 1)
    assert 50256 not in [piece.id for piece in pieces(short, ["a <|endoftext|> b"])[0]]


def test_results_are_cached_by_their_options(short, monkeypatch):
    first = Parser(short).surprisal("Owls hunt mice.")
    assert Parser(short).surprisal("Owls hunt mice.", word_boundary=True).bits != first.bits
    assert Parser(short, untrained=1).surprisal("Owls hunt mice.").bits != first.bits
    monkeypatch.setattr(surprisal, "score_texts", None)
    assert Parser(short).surprisal("Owls hunt mice.") == first


@pytest.mark.parametrize("kind", ["gpt2", "gpt_neox", "llama", "opt"])
@pytest.mark.parametrize("options", [{}, {"start_token": False, "word_boundary": True}])
def test_texts_that_open_alike_get_the_values_that_they_get_alone(kind, options, tmp_path):
    model, chance = save_causal(tmp_path, kind), random.Random(0)
    texts = [" ".join(chance.choices(["the", "owl", "hunts"], k=chance.randrange(1, 12))) for _ in range(40)]
    for text, together in zip(texts, pieces(model, texts, **options), strict=True):
        [alone] = pieces(model, [text], **options)
        assert [piece.bits for piece in together] == pytest.approx([piece.bits for piece in alone], abs=1e-3)


def test_a_shared_opening_is_read_once():
    [row] = shared_rows([(0, 1, 2), (0, 5), (0, 1, 3), (0, 1)], room=5)
    assert (row.ids, row.paths) == ([0, 1, 2, 3, 5], {0: [0, 1, 2], 1: [0, 4], 2: [0, 1, 3], 3: [0, 1]})
    assert [row.ids for row in shared_rows([(0, 1, 2), (0, 5), (0, 1, 3)], room=4)] == [[0, 1, 2, 3], [0, 5]]


def test_a_sentence_past_the_window_has_a_note(short):
    assert "longer than the window" in Parser(short).surprisal(TEXTS[0]).sentence.notes[0]
    assert Parser(short).surprisal("Owls hunt.").sentence.notes == ()
