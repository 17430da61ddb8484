"""Words and sentences, with everything that a file said about them."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from ssud_core.errors import InputError, described

UPOS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip

RELATIONS = frozenset(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated expl fixed "
    "flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum vocative xcomp".split()
)
# Unicode files these under punctuation, but they are read aloud, so UD makes them words.
_SPOKEN_MARKS = frozenset("#%&@§‰")
_PENN_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def looks_like_punctuation(form: str) -> bool:
    return form.upper() in _PENN_BRACKETS or all(
        char == "`" or (unicodedata.category(char).startswith("P") and char not in _SPOKEN_MARKS) for char in form
    )


def universal_label(label: str) -> str:
    """A valid DEPREL for a word that is not the root: the label, or else a subtype of `dep`."""
    if label.split(":")[0] in RELATIONS and re.fullmatch("[a-z]+(:[a-z]+)?", label):
        return label
    return f"dep:{re.sub('[^a-z]', '', label.lower())}".rstrip(":")


def _space_after(misc: str) -> str:
    items = misc.split("|")
    return "" if "SpaceAfter=No" in items else "\u00a0" if "SpacesAfter=\\u00A0" in items else " "


def in_order(value: Any) -> Iterator[Any]:
    """Anything that can be walked through, except what would give letters, bytes, keys or a random order."""
    if isinstance(value, str | bytes | Set | Mapping):
        raise TypeError
    found: Iterator[Any] = iter(value)
    return found


@dataclass(frozen=True)
class Word:
    """A syntactic word. The CoNLL-U columns hold the file's own text, "_" where it gave none."""

    form: str
    upos: str | None = None
    lemma: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    misc: str = "_"
    read_as: str | None = None
    """What the model is given, where that is not the form: typed quotes are straightened."""
    before: str = ""
    after: str = ""
    """Linguists' notation around the word, which is shown but never given to the model."""

    @property
    def reading(self) -> str:
        return _PENN_BRACKETS.get(self.form.upper()) or " ".join((self.read_as or self.form).split())

    @property
    def gloss(self) -> str:
        return next((item[6:] for item in self.misc.split("|") if item.startswith("Gloss=")), "")

    @property
    def shown(self) -> str:
        return f"{self.before}{self.form}{self.after}"

    @property
    def tag(self) -> str:
        """Its tag, or the one that stands for none."""
        return self.upos or ("PUNCT" if self.is_punctuation else "X")

    @property
    def is_punctuation(self) -> bool:
        return self.upos == "PUNCT" if self.upos else looks_like_punctuation(self.form)


@dataclass(frozen=True)
class Range:
    """A multiword token such as "don't": its first and last positions, and its raw columns."""

    first: int
    last: int
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Sentence:
    """The words of one sentence. Positions count from 0 and include punctuation."""

    words: tuple[Word, ...]
    id: str = ""
    comments: tuple[str, ...] = ()
    ranges: tuple[Range, ...] = ()
    typed: str | None = None
    """The sentence as typed, where that held notation."""
    line: int | None = None
    notes: tuple[str, ...] = ()
    """Warnings for the user, gathered while the sentence was read and analysed."""
    brackets: tuple[tuple[int, int], ...] = ()
    """The first and last position inside each pair of typed square brackets, outer pairs first."""
    interlinear: bool = False
    """Whether it is a glossed example, whose figure shows the gloss and the translation unasked."""
    names: tuple[tuple[str, str], ...] = ()
    """What a study calls some of its words, for a cut to use. Each name has their spelling or their positions."""

    def __post_init__(self) -> None:
        if not isinstance(self.words, tuple | list) or not all(isinstance(word, Word) for word in self.words):
            raise InputError(f"To make a sentence of {described(self.words)}, use Sentence.from_words or a Parser.")
        if not self.id:
            digest = hashlib.sha256((self.typed or self.text).encode(errors="replace"))
            object.__setattr__(self, "id", f"ssud-{digest.hexdigest()[:10]}")

    @classmethod
    def from_words(cls, forms: Sequence[str], tags: Sequence[str | None] | None = None) -> "Sentence":
        """A sentence that is already split into words, with UPOS tags if they are known."""
        try:
            words = [unicodedata.normalize("NFC", form) for form in in_order(forms)]
        except TypeError as error:
            raise InputError(f'Give a list of words, such as ["The", "dog"], and not {described(forms)}.') from error
        try:
            given = ([] if tags is None else list(in_order(tags))) or [None] * len(words)
            if len(given) != len(words) or not set(given) <= {*UPOS, None}:
                raise TypeError
        except TypeError as error:
            raise InputError("Give one tag for each word: a universal tag such as NOUN, or None.") from error
        pairs = zip(words, given, strict=True)
        return cls(tuple(Word(str(form), tag and str(tag)) for form, tag in pairs))

    def __len__(self) -> int:
        return len(self.words)

    @property
    def forms(self) -> list[str]:
        return [word.form for word in self.words]

    @property
    def readings(self) -> list[str]:
        return [word.reading for word in self.words]

    @property
    def tags(self) -> list[str | None]:
        return [word.upos for word in self.words]

    @property
    def content(self) -> list[int]:
        """The positions that an induced tree spans: all but punctuation."""
        return [position for position, word in enumerate(self.words) if not word.is_punctuation]

    @property
    def text(self) -> str:
        """The words joined as their ranges and SpaceAfter say."""
        starts = {token.first: token for token in self.ranges}
        parts, position = [], 0
        while position < len(self.words):
            if token := starts.get(position):
                form, misc, position = token.columns[1], token.columns[9], token.last
            else:
                form, misc = self.words[position].form, self.words[position].misc
            parts += [form, _space_after(misc)]
            position += 1
        return "".join(parts[:-1])

    @property
    def translation(self) -> str:
        """The English one, or else the first."""
        # In a treebank, a longer ending such as text_ort names another spelling of the text.
        code = "[a-z]{2,3}" if self.interlinear else "[a-z]{2}"
        found = (re.match(rf"#\s*(text_{code}|translation)\s*=\s*(.*)", comment) for comment in self.comments)
        ranked = sorted(filter(None, found), key=lambda match: match[1] != "text_en")
        return ranked[0][2] if ranked else ""

    @property
    def right_to_left(self) -> bool:
        """Whether most letters belong to a right-to-left script."""
        kinds = [unicodedata.bidirectional(char) for word in self.words for char in word.form]
        return kinds.count("R") + kinds.count("AL") > kinds.count("L")

    def with_tags(self, tags: Sequence[str | None]) -> "Sentence":
        pairs = zip(self.words, tags, strict=True)
        return replace(self, words=tuple(replace(word, upos=tag) for word, tag in pairs))

    @property
    def untagged(self) -> "Sentence":
        """Features go too, since one of them is a tag."""
        return replace(self, words=tuple(replace(word, upos=None, feats="_") for word in self.words))

    def with_notes(self, *notes: str) -> "Sentence":
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))
