"""What a masked model would put in one slot."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ssud_core.base.wording import isolated
from ssud_core.sentence import Sentence
from ssud_core.syntax.full_stop import with_full_stop
from ssud_core.syntax.written import WrittenWords, spelt_out

_ALIKE = ({"NOUN", "PROPN", "PRON", "NUM"}, {"DET", "PRON", "NUM"}, {"VERB", "AUX"})
"""Tags that share slots in one reading of a sentence, as "John" and "he" do."""
BLANK = "_"
FILLERS_TAGGED = 50
"""Each costs a pass of the tagger."""


@dataclass(frozen=True, kw_only=True)
class Filler:
    word: str
    probability: float | None
    """None for a user's word that the model's vocabulary cannot spell."""
    tag: str | None
    """In the sentence that it makes."""


@dataclass(frozen=True, kw_only=True)
class Fillers:
    sentence: Sentence
    position: int
    is_gap: bool
    """If so, the slot is before the word at `position`, and not in its place."""
    original: Filler | None
    """The word that stood there."""
    likeliest: tuple[Filler, ...]
    own: tuple[Filler, ...]
    settings: Mapping[str, str | int]

    @property
    def shares(self) -> dict[str | None, float]:
        """Of the slot's whole probability, what the likeliest fillers of each tag hold. The largest comes first."""
        shares: dict[str | None, float] = {}
        for filler in self.likeliest:
            shares[filler.tag] = shares.get(filler.tag, 0) + (filler.probability or 0)
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    @property
    def doubt(self) -> str | None:
        """A warning, if most of the likeliest words' probability is on other kinds of word than the original."""
        if self.original is None or self.original.tag in (None, "PUNCT"):
            return None
        own = self.original.tag
        alike = {own}.union(*(tags for tags in _ALIKE if own in tags))
        words = {tag: share for tag, share in self.shares.items() if tag not in (None, "PUNCT")}
        others = {tag: share for tag, share in words.items() if tag not in alike}
        if 2 * sum(others.values()) <= sum(words.values()):
            return None
        return (
            f"“{isolated(self.original.word)}” is tagged {own}, but the words that the model expects here are mostly "
            f"of other kinds, above all {next(iter(others))}. The model may be reading the sentence otherwise, or the "
            "slot may take both."
        )

    @property
    def text(self) -> str:
        """The sentence with a blank, and with the full stop that the model was given."""
        return with_full_stop(with_slot(spelt_out(self.sentence), self.position, self.is_gap)).text.strip()


def with_slot(written: WrittenWords, position: int, is_gap: bool) -> WrittenWords:
    """With a blank at this position, which is spaced as a word would be."""
    if is_gap:
        places = list(range(len(written)))
        written = written.only([*places[:position], min(position, places[-1]), *places[position:]])
    spaced = written.with_word(position, "x")
    return replace(spaced, words=(*spaced.words[:position], BLANK, *spaced.words[position + 1 :]))
