import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssud_core import Sentence, SSUDError
from ssud_core.readout.guided import DIRECTED_PROJECTIVE, PUNCTUATED_ROWS, Guided
from ssud_core.readout.guided_arcs import PossibleArcs
from ssud_core.readout.guided_conventions import CONVENTIONS, convention_scores
from ssud_core.readout.guided_labels import arc_labels
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.sentence import UPOS, universal_label
from ssud_core.syntax.slots import Candidate, Slot
from ssud_core.syntax.word_order import USUAL_ORDERS, WordOrder, inferred_order


def tagged(text):
    return Sentence.from_words(*zip(*(word.rsplit("/", 1) for word in text.split()), strict=True))


JAPANESE = "猫/NOUN が/ADP 小さな/ADJ 魚/NOUN を/ADP 食べ/VERB た/AUX 。/PUNCT"
FRENCH = "Le/DET chat/NOUN noir/ADJ dort/VERB sur/ADP le/DET lit/NOUN"


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("ja", JAPANESE),
        ("fr", FRENCH),
        ("en", "Old/ADJ tea/NOUN cups/NOUN fell/VERB on/ADP the/DET floor/NOUN"),
        ("ru", "Брат/NOUN старого/ADJ друга/NOUN живёт/VERB в/ADP городе/NOUN"),
        ("fi", "Kissa/NOUN nukkuu/VERB ison/ADJ pöydän/NOUN alla/ADP ./PUNCT"),
    ],
)
def test_word_order_is_read_from_tags(lang, text):
    assert inferred_order([tagged(text)]) == USUAL_ORDERS[lang]


def test_one_verb_at_the_end_does_not_make_a_language_verb_last():
    german = tagged("Er/PRON hat/AUX in/ADP dem/DET Haus/NOUN geschlafen/VERB")
    assert inferred_order([german])[:2] == (False, False)


@pytest.mark.parametrize(
    ("lang", "text", "heads", "labels"),
    [
        ("fr", FRENCH, [2, 4, 2, 0, 7, 7, 4], "det nsubj amod root case det obl"),
        ("ja", JAPANESE, [6, 1, 4, 6, 4, 0, 6], "dep case amod dep case root aux"),
        (
            "en",
            "Tea/NOUN cups/NOUN are/AUX very/ADV small/ADJ ,/PUNCT and/CCONJ cheap/ADJ",
            [2, 5, 5, 5, 0, 7, 5],
            "compound nsubj cop advmod root cc conj",
        ),
    ],
)
def test_the_conventions_give_uds_tree_where_tags_settle_it(lang, text, heads, labels):
    arcs, places = PossibleArcs(tagged(text), USUAL_ORDERS[lang]), np.arange(len(heads))
    scores = convention_scores(arcs) - np.log(np.abs(places - places[:, None]).clip(1))
    found = DIRECTED_PROJECTIVE.decode(scores[None])[0]
    assert (found + 1).tolist() == heads
    words = [word for word in tagged(text).words if not word.is_punctuation]
    assert arc_labels(arcs, lang).best(found, words, {})[0] == labels.split()


@given(st.lists(st.sampled_from(UPOS), min_size=1, max_size=9), st.tuples(*[st.booleans()] * 4))
def test_any_tags_get_scores_and_labels_that_ud_allows(tags, order):
    arcs = PossibleArcs(Sentence.from_words(["w"] * (len(tags) + 1), [*tags, "X"]), WordOrder(*order))
    assert all(convention.holds(arcs).dtype == bool for convention in CONVENTIONS)
    labels = arc_labels(arcs, "en")
    assert labels.arcs.shape[:2] == convention_scores(arcs).shape == arcs.root.shape
    assert all(universal_label(label) == label for label in labels.names)


@pytest.mark.parametrize(("lang", "roles"), [("en", ["obj", "nsubj"]), ("de", ["nsubj", "obj"])])
def test_of_two_subjects_one_becomes_the_object(lang, roles):
    sentence = tagged("What/PRON did/AUX you/PRON see/VERB")
    labels = arc_labels(PossibleArcs(sentence, USUAL_ORDERS["de"]), lang)
    assert labels.best(np.array([3, 3, 3, -1]), sentence.words, {})[0][::2] == roles


def test_untagged_words_are_refused():
    with pytest.raises(SSUDError, match="needs each word's tag"):
        PossibleArcs(Sentence.from_words(["Owls", "hunt"]), USUAL_ORDERS["en"])


def readout(lang="en"):
    generator = np.random.default_rng(0)
    shapes = {"hidden": (5, 4, 2, 3), "distance": (21, 5), "output": (5,)}
    arrays = {name: generator.normal(size=shape) for name, shape in shapes.items()}
    taught = {"languages": np.array(["fr"]), "orders": np.array([USUAL_ORDERS["ja"]])}
    return Guided(arrays={**arrays, **taught, "seed_heads": np.eye(2, 3, dtype=bool)}, lang=lang)


def test_word_order_comes_from_the_weights_then_from_typology_then_from_the_sentence():
    orders = [readout(lang).arcs(tagged(FRENCH)).order for lang in ("fr", "hi", "xx")]
    assert orders == [USUAL_ORDERS["ja"], USUAL_ORDERS["hi"], USUAL_ORDERS["fr"]]


def test_a_words_scores_are_the_mean_over_its_sentences_and_skip_punctuation():
    sentence, guided = tagged("Well/INTJ ,/PUNCT owls/NOUN hunt/VERB"), readout()
    target, other = np.random.default_rng(1).random((2, 2, 3, 4, 4), dtype=np.float32)

    def stored(matrices, *substituted):
        slots = [Slot(form, ()) for form in sentence.forms]
        slots[2] = Slot("owls", (Candidate("cats", 0.5),) * len(substituted))
        vectors = np.array(substituted, dtype=np.float32).reshape(-1, 2, 2, 3, 4)
        facts = {"sentence": sentence, "procedure": PUNCTUATED_ROWS, "k": 1, "pieces": ()}
        return StoredAttention(**facts, slots=tuple(slots), target=matrices, substituted=vectors)

    both = stored(target, (other[:, :, 2], other[..., 2]))
    heads = both.heads_of(None)
    alone, with_cats = guided.scores(both, heads, both.up_to([0, 1]))
    [cats] = guided.scores(stored(other), heads, np.zeros((1, 0)))
    np.testing.assert_allclose(with_cats, [alone[0], (alone[1] + cats[1]) / 2, alone[2]], rtol=1e-4)
