"""What Universal Dependencies demands of labels and tags (universaldependencies.org/validation-rules.html).

Where UD allows an exception that rests on a lemma or a feature, these rules do not.
"""

from collections.abc import Collection

from ssud_core.sentence import UPOS, Word

_ANY_TAG = frozenset(UPOS) - {"PUNCT"}
_TAGS_FOR = {
    "advmod": {"ADJ", "ADV", "CCONJ", "DET", "PART", "SYM"},
    "aux": {"AUX"},
    "case": _ANY_TAG - {"ADJ", "AUX", "DET", "NUM", "PRON", "PROPN"},
    "cc": {"ADP", "ADV", "CCONJ", "PART", "SCONJ", "SYM", "X"},
    "cop": {"AUX", "DET", "PRON", "SYM"},
    "det": {"DET", "PRON"},
    "expl": {"DET", "PART", "PRON"},
    "fixed": _ANY_TAG - {"PROPN"},
    "goeswith": set(),  # it marks a typing error, and needs features that say so
    "mark": {"ADP", "ADV", "CCONJ", "PART", "SCONJ", "SYM", "VERB", "X"},
    "nummod": {"NOUN", "NUM", "SYM"},
    "punct": {"PUNCT"},
    "root": set(UPOS),
}
_UNDER_ANY_FUNCTION_WORD = {"conj", "fixed", "punct", "reparandum"}
_UNDER_A_MARKER = _UNDER_ANY_FUNCTION_WORD | {"advmod", "cc", "obl"}
_DEPENDENTS_OF = {
    "aux": _UNDER_ANY_FUNCTION_WORD | {"cc"},
    "case": _UNDER_A_MARKER,
    "cc": _UNDER_ANY_FUNCTION_WORD,
    "clf": _UNDER_A_MARKER,
    "cop": _UNDER_ANY_FUNCTION_WORD | {"cc"},
    "det": _UNDER_A_MARKER | {"case", "clf", "compound", "det", "discourse", "flat", "parataxis"},
    "fixed": _UNDER_ANY_FUNCTION_WORD - {"fixed"},
    "goeswith": set(),
    "mark": _UNDER_A_MARKER,
    "punct": {"punct"},
}
_NOMINAL_ROLES = {"dislocated", "expl", "iobj", "nmod", "nsubj", "obj", "obl", "vocative"}
_NOT_IN_LANGUAGE = {"et": "iobj", "myv": "iobj", "pi": "compound", "ps": "flat"}


def relation_of(label: str) -> str:
    """Without its subtype."""
    return label.partition(":")[0]


def label_in(language: str, label: str, subtypes: Collection[str] = ()) -> str:
    """The nearest label that a language has. `subtypes` are the labels that its treebank is known to use."""
    if label in subtypes:
        return label
    return "dep" if relation_of(label) == _NOT_IN_LANGUAGE.get(language) else relation_of(label)


def outward_tag(word: Word) -> str | None:
    """The tag that a fixed expression has as a whole, where the input gives one for its first word."""
    tag = dict(feature.partition("=")[::2] for feature in word.feats.split("|")).get("ExtPos")
    return tag if tag in UPOS else None


def suits_tag(label: str, tag: str) -> bool:
    return tag in _TAGS_FOR.get(relation_of(label), _ANY_TAG)


def may_govern(label: str, tag: str, dependent_label: str) -> bool:
    """Whether a word with this label and tag may have such a dependent."""
    relation, dependent = relation_of(label), relation_of(dependent_label)
    if dependent == "fixed" and tag == "PROPN":
        return False
    if dependent == "obl" and relation in _NOMINAL_ROLES and tag in ("NOUN", "PRON", "PROPN"):
        return False
    return relation not in _DEPENDENTS_OF or dependent in _DEPENDENTS_OF[relation]


def follows_its_head(label: str) -> bool:
    return relation_of(label) in ("appos", "conj", "fixed", "flat", "goeswith")


def is_subject(label: str) -> bool:
    """Of the kind that a head has only one of."""
    return relation_of(label) in ("csubj", "nsubj") and not label.endswith(":outer")


def is_object(label: str) -> bool:
    """A head has only one."""
    return relation_of(label) == "obj"
