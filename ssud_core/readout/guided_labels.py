"""The relation that `guided` gives an arc: from tags and direction alone, and `dep` where those leave it open."""

import numpy as np

from ssud_core.decoding.labelling import LabelScores
from ssud_core.readout.guided_arcs import NOUNS, PossibleArcs
from ssud_core.syntax.ud_rules import label_in
from ssud_core.syntax.word_order import NOMINALS


def arc_labels(a: PossibleArcs, lang: str) -> LabelScores:
    """The first row that describes an arc names it, if UD allows.

    Of two objects the later one stays. Of two subjects the earlier one does, except in English, where the subject
    stands next to its verb.
    """
    order, nominal = a.order, a.arc(NOMINALS, NOMINALS)
    argument = a.arc(NOMINALS, "VERB ADJ") & (not order.is_head_final)  # there the endings tell, and tags do not
    rows = [
        ("cc", a.dependent("CCONJ")),
        ("det", a.dependent("DET")),
        ("aux", a.arc("AUX", "VERB")),
        ("cop", a.dependent("AUX")),
        ("mark", a.dependent("SCONJ")),
        ("compound", a.arc("ADP", "VERB") & a.head_first & (not order.postpositions)),
        ("mark", a.arc("ADP", "VERB") & (not order.postpositions)),
        ("case", a.dependent("ADP") | (a.arc("PART", NOUNS) & a.head_first & (not order.is_head_final))),
        ("advmod", a.dependent("PART") & a.marked("AUX") & (not order.is_head_final)),
        ("mark", a.arc("PART", "VERB")),
        ("discourse", a.dependent("INTJ")),
        ("conj", a.coordinated & a.conjunct),
        ("advmod", a.dependent("ADV")),
        ("amod", a.arc("ADJ", NOMINALS)),
        ("nummod", a.arc("NUM", "NOUN SYM") & a.head_last),
        ("flat", a.arc("PROPN", "PROPN") & a.in_run & a.head_first),
        ("compound", a.arc(NOUNS, NOUNS) & a.in_run & a.head_last),
        ("nmod", nominal & a.with_adposition),
        ("obl", argument & a.with_adposition),
        ("nsubj", a.copular & a.head_last & (not order.verb_last)),
        ("nmod", a.arc("PRON", NOUNS) & a.head_last),
        ("nmod", a.arc(NOUNS, NOUNS) & a.head_last & (a.marked("PART", after=True) | order.is_head_final)),
        ("nmod", a.arc("NOUN", "NOUN") & a.head_first & a.over_only("DET ADJ NUM") & (not order.noun_last)),
        ("nsubj", argument & a.head_last),
        ("obj", argument & a.head("VERB") & ~a.over_punctuation),
        ("amod", a.arc("VERB", NOUNS) & a.head_last & a.over_only("ADJ NOUN") & (not order.is_head_final)),
        ("acl", a.arc("VERB", NOMINALS)),
        ("advcl", a.arc("VERB", "VERB ADJ") & a.with_subordinator),
        ("xcomp", a.arc("VERB", "VERB ADJ") & a.head_first & a.subordinate),
    ]
    names = tuple(dict.fromkeys(["dep", *(label_in(lang, name) for name, _ in rows)]))
    scores = np.full((*a.root.shape, len(names)), -len(rows), dtype=np.float32)
    for rank, (name, mask) in enumerate(reversed(rows), 1):
        scores[np.broadcast_to(mask, a.root.shape), names.index(label_in(lang, name))] = rank
    scores[..., names.index("dep")] = 0
    favours_later = np.array([lang == "en" or name != "nsubj" for name in names])
    nudges = np.where(favours_later, 1, -1) * np.arange(len(scores))[:, None, None] / 10_000
    return LabelScores(names, (scores * (1 + nudges)).astype(np.float32))
