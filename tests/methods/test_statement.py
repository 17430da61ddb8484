from dataclasses import replace

import pytest

from ssud_core.base.settings import Settings
from ssud_core.methods import METHODS
from ssud_core.methods.statement import methods_sentence, supervision
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.provenance import READ_OUTS_OWN, Calibration, Direction, FittedWeights, Provenance
from ssud_core.ui.naming import tree_title

PUBLISHED = Provenance(
    model="org/bert",
    revision="abc",
    method="attention",
    recipe="published",
    tagger="builtin",
    precision="fp32",
    k=10,
    layer=10,
)
TUNED = replace(
    PUBLISHED,
    recipe="tuned",
    layer=None,
    weights=FittedWeights("123", "news.txt"),
    calibration=Calibration(2, "9 gold trees of dev"),
)


@pytest.mark.parametrize(
    ("changes", "present", "absent"),
    [
        (
            {},
            "layer 10 of org/bert (revision abc, fp32). Attention was averaged over up to 10 substitutes a word, each",
            "edited",
        ),
        ({}, "supervised tagger (builtin)", "Direction"),
        ({"k": 1}, "up to 1 substitute a word", "1 substitutes"),
        ({"k": 0, "edits": Edits(added=((0, "cats"),))}, "target sentence alone", "cats"),
        ({"tagger": "none"}, "no part-of-speech check", "tagger"),
        (
            {"edits": Edits(words=(("Dogs", "NOUN"), ("bark", None)), typed=("Dogs", "brak"))},
            "brak → bark; Dogs as NOUN",
            "Substitutes",
        ),
        (
            {"edits": Edits(added=((0, "cats"),), left_out=((1, "run"),))},
            "+cats at word 1, -run at word 2",
            "corrected",
        ),
        ({"heads": ((3, 6), (8, 11)), "layer": None}, "attention heads 3-6 and 8-11", "all layers"),
        ({"heads": ((3, 6),), "method": "guided", "recipe": None}, "Undirected", "conventions"),
        ({"constraints_text": "required: a (1) – b (2)"}, "constraints: required: a (1) – b (2).", "corrected"),
        ({"direction": Direction.CHOSEN_ROOT}, "away from a root that the user chose", "first verb"),
        ({"settings": Settings(untrained=7), "proposer": "org/other"}, "random weights from seed 7", "causal"),
        ({"proposer": "org/other"}, "proposed by org/other", "random"),
        ({"settings": Settings(punctuation="keep")}, "read the punctuation", "random"),
        ({"method": "ensembles", "recipe": None, "layer": None}, "no part-of-speech check", "word's part of speech"),
        ({"own_tags": True}, "The input's own part-of-speech tags were used.", "Words were tagged"),
        ({"own_tags": True, "k": 0}, "Any untagged words were tagged", "ubstitute"),
        (
            {"edits": Edits(words=(("Dogs", "NOUN"), ("bark", "VERB")))},
            "The input's own part-of-speech tags were used.",
            "corrected",
        ),
        ({"method": "weighted", "recipe": None, "tagger": READ_OUTS_OWN}, "by the read-out itself", "tagger"),
        ({"own_tags": True, "weights": FittedWeights("0", "trees", heed_tags=False)}, "had no part", "tags were used"),
        ({"k": 0}, "with the target-only baseline of SSUD (Jian", "averaged"),
        ({}, "induced with SSUD (Jian", "target-only"),
        ({"settings": Settings(untrained=7), "proposer": "org/bert"}, "proposed by the trained org/bert", "fitted"),
    ],
)
def test_it_says_what_made_the_tree_and_nothing_else(changes, present, absent):
    said = methods_sentence(replace(PUBLISHED, **changes))
    assert present in said
    assert absent not in said


@pytest.mark.parametrize("method", [method for method in METHODS.values() if not method.recipes], ids=lambda m: m.name)
def test_every_method_says_what_it_was_given(method):
    said = methods_sentence(Provenance(method=method.name))
    assert method.supervision in said
    assert "None" not in said
    assert "Supervision" not in said


def test_fitted_weights_and_their_temperature_name_their_sources():
    said = methods_sentence(replace(TUNED, projective=True))
    assert "The fitted weights (digest 123) come from news.txt." in said
    assert "marginals over all projective trees, at temperature 2, chosen on 9 gold trees of dev." in said


def test_tags_from_the_input_are_owned_up_to_where_no_tagger_ran():
    said = supervision(replace(PUBLISHED, tagger="none", own_tags=True))
    assert said == (
        "No gold trees and no tagger. The input's own tags were used in place of the tagger's. "
        "In a treebank, those are gold tags."
    )


def test_a_run_names_each_k_and_layer():
    said = methods_sentence(PUBLISHED, cells=[(k, layer) for k in (0, 3, 10) for layer in (7, 10)])
    assert "each of layers 7 and 10" in said
    assert "from the target sentence alone, and also averaged over up to 3 and 10 substitutes a word" in said


def test_titles_tell_parses_apart():
    records = [PUBLISHED, TUNED, replace(PUBLISHED, k=0, edits=Edits(words=(("a", None),)))]
    assert [tree_title(provenance, records) for provenance in records] == [
        "published, k = 10, layer 10",
        "tuned, k = 10",
        "published, target-only, layer 10, edited",
    ]
    assert tree_title(TUNED, [replace(TUNED, model="org/gpt2")]) == "tuned, bert, k = 10"
    assert tree_title(TUNED, [replace(TUNED, model="mine/bert")]) == "tuned, org/bert, k = 10"


@pytest.mark.parametrize("method", ["chain", "stanza", "spacy"])
def test_a_method_with_no_use_for_a_tagger_does_not_claim_the_given_tags(method):
    provenance = Provenance(method=method, edits=Edits(words=(("Dogs", "NOUN"), ("bark", "VERB"))))
    assert supervision(provenance) == METHODS[method].supervision
    assert "tags were used" not in methods_sentence(provenance)
