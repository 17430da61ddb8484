"""UD's conventions, stated over tags: the knowledge that `guided` is given. One table serves every language.

The rows were written while looking at errors against the development sets, and their whole-number weights were found
by a search against those gold trees.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.readout.guided_arcs import NOUN_LIKE, NOUNS, Mask, PossibleArcs
from ssud_core.syntax.word_order import FUNCTION_WORDS, NOMINALS


@dataclass(frozen=True)
class Convention:
    weight: int
    """What it adds to the score of an arc that it describes."""
    description: str
    holds: Callable[[PossibleArcs], Mask]


def _usual_dependent(a: PossibleArcs) -> Mask:
    return (
        a.arc(f"{NOUNS} ADJ ADP DET NUM", NOUNS)
        | a.arc("ADP", "PRON NUM")
        | a.arc("ADV", "ADJ ADV")
        | a.arc(f"{NOUNS} ADV AUX PART PRON SCONJ VERB", "VERB")
    )


def _wrong_side(a: PossibleArcs) -> Mask:
    # German's last auxiliary and English's possessive lean on the word before them.
    leaning = a.adjacent & a.head_first & (a.arc("AUX", "VERB") | a.arc("PART", NOUNS))
    return (
        (a.dependent("DET CCONJ") & a.head_first)
        | (a.dependent("ADP") & a.head_is_last(a.order.postpositions))
        | (a.dependent("SCONJ") & a.head_is_last(a.order.is_head_final))
        | (a.dependent("AUX PART") & a.head_is_last(a.order.verb_last) & ~leaning)
    )


def _against_head_final(a: PossibleArcs) -> Mask:
    follows = a.head_first & ~a.dependent(FUNCTION_WORDS) & ~a.coordinated & ~a.arc("PROPN", NOUNS)
    return follows & a.order.verb_last & (a.head("VERB") | a.order.noun_last)


def _phrase_on_wrong_side(a: PossibleArcs) -> Mask:
    between = a.head_first & a.over("ADP") if a.order.postpositions else a.head_last & a.over("ADP CCONJ DET")
    return a.arc(NOMINALS, NOMINALS) & between


CONVENTIONS = (
    # Content words are the heads.
    Convention(-8, "A function word is a head, or the root", lambda a: a.head(FUNCTION_WORDS)),
    Convention(
        -2,
        "An adverb, pronoun or interjection is a head, except of an adposition, or an adverb of an adverb",
        lambda a: a.head("ADV PRON INTJ") & ~a.dependent("ADP") & ~a.arc("ADV", "ADV"),
    ),
    Convention(1, "The head's tag usually takes the dependent's", _usual_dependent),
    Convention(-4, "A function word is on the wrong side of its head", _wrong_side),
    Convention(-5, "A content word follows its head in a verb-last language", _against_head_final),
    # Clauses.
    Convention(
        3,
        "The root is a verb with no subordinator, or a copula's predicate",
        lambda a: a.root & ((a.dependent("VERB") & ~a.subordinate) | a.predicate),
    ),
    Convention(2, "A nominal depends on a later predicate, over a copula", lambda a: a.copular & a.head_last),
    Convention(-2, "The same on an earlier one", lambda a: a.copular & a.head_first),
    Convention(
        -2,
        "A verb depends on a verb against the language's order, with no punctuation between",
        lambda a: a.arc("VERB", "VERB") & a.head_is_last(not a.order.verb_last) & ~a.over_punctuation,
    ),
    Convention(
        1,
        "A verb depends on a nominal in the language's order",
        lambda a: a.arc("VERB", NOMINALS) & a.head_is_last(a.order.is_head_final),
    ),
    Convention(
        2,
        "A noun that a pronoun follows takes the next verb, as in a relative clause",
        lambda a: a.arc("VERB", NOUNS) & a.head_first & a.before_pronoun.T & ~a.over("VERB"),
    ),
    Convention(
        -2,
        "A nominal, adjective or adverb reaches back over a verb",
        lambda a: a.dependent(f"{NOMINALS} ADJ ADV") & a.head_first & a.over("VERB"),
    ),
    Convention(
        1,
        "A nominal depends on a later verb in a verb-last language",
        lambda a: a.arc(NOMINALS, "VERB") & a.head_last & a.order.verb_last,
    ),
    # Nominals.
    Convention(-3, "A determiner's head is no nominal", lambda a: a.dependent("DET") & ~a.head(NOMINALS)),
    Convention(
        -2,
        "A determiner, adposition, adjective or number reaches a nominal over an adposition, auxiliary or subordinator",
        lambda a: a.arc("DET ADP ADJ NUM", NOMINALS) & a.over("ADP AUX SCONJ"),
    ),
    Convention(-2, "A nominal depends on another phrase against the side of its adpositions", _phrase_on_wrong_side),
    Convention(
        -4,
        "An adjective follows its noun where adjectives come first",
        lambda a: a.arc("ADJ", NOUNS) & a.head_first & a.order.adjective_first,
    ),
    Convention(
        2,
        "A pronoun depends on the noun after it, or an adverb on the adjective, adverb or number after it",
        lambda a: (
            a.head_last
            & ((a.arc("PRON", "NOUN") & a.over_only("ADJ NOUN")) | (a.arc("ADV", "ADJ ADV NUM") & a.over_only("")))
        ),
    ),
    Convention(-3, "A name is headed by a later part", lambda a: a.arc("PROPN", "PROPN") & a.in_run & a.head_last),
    Convention(
        1,
        "A compound has the language's order",
        lambda a: a.arc(NOUNS, "NOUN") & a.in_run & a.head_is_last(a.order.noun_last),
    ),
    Convention(
        -1,
        "A compound's modifier takes a dependent from outside it",
        lambda a: a.head(NOUN_LIKE) & a.marked("NOUN", after=a.order.noun_last).T & ~a.in_run & ~a.root,
    ),
    # Coordination and punctuation.
    Convention(1, "A word depends on an earlier one of its kind, over a coordinator", lambda a: a.coordinated),
    Convention(
        -1,
        "A word reaches forward over a coordinator, unless verbs come last",
        lambda a: a.head_last & a.over("CCONJ") & ~a.dependent("ADP DET") & (not a.order.verb_last),
    ),
    Convention(-1, "An arc crosses punctuation", lambda a: a.over_punctuation),
)


def convention_scores(arcs: PossibleArcs) -> Array:
    """[dependent, head], with each word's score as the root on the diagonal."""
    scores = np.zeros(arcs.root.shape, dtype=np.float32)
    for convention in CONVENTIONS:
        scores += convention.weight * convention.holds(arcs)
    return scores
