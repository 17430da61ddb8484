"""Spans' scores, against stock transformers and as users reach them."""

import math

import pytest
import torch
import transformers

from ssud_core import Parser, SSUDError
from ssud_core.base.settings import Settings
from ssud_core.model.hub import locate
from ssud_core.running.phrases import PhraseTester
from tests.helpers import compiled, rows_of

pytestmark = pytest.mark.slow
BOOK = "John gave the book to his sister."


@pytest.fixture(scope="module")
def small(tiny, private_cache):
    return Parser(tiny, tagger="none")


def stock_change(folder, layers, old, new, old_words, new_words):
    """Each text has one piece a word, and the lists are the places of the words that stay."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager")

    def among(text, words):
        with torch.no_grad():
            attention = torch.cat(network(**tokenizer(text, return_tensors="pt"), output_attentions=True).attentions)
        places = [1 + word for word in words]
        return attention[layers][..., places, :][..., places]

    pairs = zip(among(old, old_words), among(new, new_words), strict=True)
    return sum(float((a.sqrt() - b.sqrt()).square().sum() / (a + b).sum()) for a, b in pairs) / len(layers)


def test_the_real_model_finds_the_phrases_and_its_numbers_are_stock(parser):
    found = parser.phrases(BOOK)
    assert len(found.spans) == 21
    assert {(2, 3), (4, 6), (5, 6)} <= set(found.brackets)
    assert found.rank((2, 3)) == (2, 6)
    assert found.spans[3, 4].score < found.spans[2, 3].score
    book = found.spans[2, 3]
    assert (book.words, book.proform, book.best_replacement.text) == ("the book", "it", "John gave it to his sister.")
    folder, layers = locate("google-bert/bert-base-uncased").folder, list(range(3, 10))
    stock = stock_change(folder, layers, BOOK, book.best_replacement.text, [0, 1, 4, 5, 6, 7], [0, 1, 3, 4, 5, 6])
    assert book.best_replacement.attention_change == pytest.approx(stock, rel=1e-3)
    assert book.score == pytest.approx(-sum(math.log2(each.attention_change) for each in book.replacements) / 4)
    tried = {each.words: each for each in parser.replacements(BOOK, (2, 3), own=["a very old map", "slowly and"])}
    assert (tried["it"].edges_kept, tried["a very old map"].edges_kept, tried["it"].edges) == (5, 5, 5)
    assert tried["slowly and"].attention_change > tried["a very old map"].attention_change


@pytest.mark.parametrize(
    "text",
    [
        "John gave the book to his sister",
        "(3) *John gave [NP the book] to his sister.",
        BOOK.replace("the book", "[the book]"),
    ],
)
def test_notation_brackets_and_a_missing_stop_change_no_score(small, text):
    def scores(found):
        return {phrase.words: phrase.score for phrase in found.spans.values()}

    assert scores(small.phrases(text)) == pytest.approx(scores(small.phrases(BOOK)), abs=1e-4)


def test_one_span_scores_as_it_does_among_all_whatever_else_is_tried(small):
    whole, alone = small.phrases(BOOK), small.phrases(BOOK, (4, 7))
    assert alone.spans[4, 6].score == pytest.approx(whole.spans[4, 6].score, abs=1e-4)
    assert alone.rank((4, 6)) is None
    with pytest.raises(SSUDError, match="all spans"):
        alone.to_brackets()
    tried = small.replacements(BOOK, (4, 6), own=["to his sister", "∅"])
    assert [each.words for each in tried if each.in_score] == [each.words for each in whole.spans[4, 6].replacements]
    same, omitted = tried[-2:]
    assert same.attention_change < 1e-8
    assert same.edges_kept == same.edges > 0
    assert omitted.text == "John gave the book."


def test_without_a_list_the_fillers_stand_in_and_a_given_list_is_used(small, tiny):
    [phrase] = Parser(tiny, lang="de").phrases("Der Hund bellt.", (0, 1)).spans.values()
    assert [each.kind for each in phrase.replacements] == ["filler", "filler", "filler", "omission"]
    assert phrase.proform != "∅"
    found = small.phrases(BOOK, (2, 3), proforms=["the book", "das", "so etwas"])
    assert {each.words for each in found.spans[2, 3].replacements} == {"das", "so etwas"}
    assert found.settings["proforms"] == "the book, das, so etwas"
    with pytest.raises(SSUDError, match="cannot spell"):
        small.phrases(BOOK, (2, 3), proforms=["it", "🦜"])


def test_words_that_the_model_hardly_knows_are_noted(small):
    for found in (small.phrases("🦜 🐈 ran"), small.fillers("🦜 🐈 ran", 2)):
        assert "hardly knows" in found.sentence.notes[0]


def test_spans_arrive_by_length_and_a_second_run_needs_no_pass(tiny, small, passes):
    sizes = []
    sentence = small.phrases("Old dogs bark loudly.").sentence
    PhraseTester(Settings(model=tiny), None).every(sentence, on_partial=lambda found: sizes.append(len(found.spans)))
    assert sizes == [3, 5, 6]
    passes.clear()
    small.phrases("Old dogs bark loudly.")
    assert passes == []


def test_the_error_rate_is_stated_only_as_it_was_measured():
    assert "is wrong" in PhraseTester(Settings(), None).reliability
    for settings, proforms in ((Settings(untrained=0), None), (Settings(), ["it"]), (Settings(lang="fi"), None)):
        assert "not been measured" in PhraseTester(settings, None, proforms).reliability


def test_a_causal_reader_and_a_control_say_what_they_are(tiny):
    found = Parser("gpt2").phrases(BOOK, (2, 3))
    assert found.settings["proposer"] == "google-bert/bert-base-uncased"
    assert "cannot change the words before it" in found.sentence.notes[0]
    control, trained = (Parser(tiny, untrained=seed).phrases(BOOK, (2, 3)) for seed in (1, None))
    assert (control.settings["untrained"], "random weights" in control.sentence.notes[0]) == (1, True)
    assert control.spans[2, 3].score != trained.spans[2, 3].score


def test_the_command(ssud, tiny, small, tmp_path):
    text, found = "=Old dogs, bark.", small.phrases("=Old dogs, bark.")
    rows = rows_of(ssud("phrases", "--model", tiny, "--text", text))
    assert list(rows[0])[:6] == ["sentence_id", "first", "last", "words", "score", "proform"]
    assert [(int(row["first"]) - 1, int(row["last"]) - 1) for row in rows] == list(found.spans)
    assert [float(row["score"]) for row in rows] == pytest.approx([p.score for p in found.spans.values()], abs=1e-4)
    assert (rows[0]["words"][:2], rows[0]["model"]) == ("'=", tiny)
    assert ssud("phrases", "--model", tiny, "--text", text, "--format", "brackets").out == f"{found.to_brackets()}\n"
    assert ssud("phrases", "--model", tiny, "--text", text, "-o", tmp_path / "out.tex").status == 0
    assert "dogs" in compiled((tmp_path / "out.tex").read_text(), tmp_path)
    own = rows_of(ssud("phrases", "--model", tiny, "--text", BOOK, "--span", "3-4", "--replacements", "a map"))[-1]
    assert (own["new_sentence"], own["kind"], own["trees"]) == (
        "John gave a map to his sister.",
        "your own",
        "published",
    )


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["--text", "dogs " * 41], "all spans are scored for up to 40"),
        (["--text", BOOK, "--span", "3-9"], "within the sentence's 8"),
        (["--text", BOOK, "--span", "4-3"], "such as 3-5"),
        (["--text", BOOK, "--replacements", "it"], "Name it with --span"),
        (["--text", BOOK, "--span", "3-4", "--replacements", "a " * 101], "up to 200 characters"),
        (["--text", BOOK, "--proforms", ",".join(map(str, range(41)))], "up to 40 pro-forms"),
        (["--text", "Hello."], "only one word"),
    ],
)
def test_what_is_refused_before_the_model_runs(ssud, passes, arguments, why):
    assert why in ssud("phrases", *arguments).complaint
    assert passes == []


def test_the_model_does_what_the_lesson_says(parser):
    book = parser.phrases(BOOK)
    assert (book.rank((3, 4)), book.spans[1, 3].proform) == ((5, 6), "did so")
    for text in ("She ran up the hill.", "She turned off the light."):
        found = parser.phrases(text)
        assert (found.rank((2, 4)), (2, 4) in found.brackets) == ((1, 3), True)
    assert found.spans[2, 4].best_replacement.text == "She turned it."
    assert [each.word for each in parser.fillers("The man I saw left.", 4).likeliest[:2]] == ["today", "earlier"]
    assert parser.fillers("The man that I saw has left.", 6).shares["VERB"] > 0.5


def test_a_pro_form_that_the_mask_does_not_suggest_is_shown_if_it_does_best(parser):
    best = min(parser.replacements(BOOK, (1, 6)), key=lambda each: each.attention_change)
    assert (best.kind, best.words.endswith(" so"), best.in_score) == ("pro-form", True, False)
