"""Cuts between the words of one sentence, and the words that serve as a cut's matched control."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ssud_core.base.heads import AttentionHead
from ssud_core.sentence import Sentence, looks_like_punctuation


@dataclass(frozen=True)
class WordCut:
    """By positions. A word that is at both ends still attends to itself."""

    attending: tuple[int, ...]
    attended: tuple[int, ...]
    heads: tuple[AttentionHead, ...] = ()
    """With none, all."""

    def among(self, positions: Sequence[int]) -> "WordCut":
        """In the text that has only these words."""
        places = {position: place for place, position in enumerate(positions)}
        attending = tuple(places[word] for word in self.attending if word in places)
        return replace(self, attending=attending, attended=tuple(places[w] for w in self.attended if w in places))

    def text(self, forms: Sequence[str]) -> str:
        return f"{_named(self.attending, forms)} to {_named(self.attended, forms)}"


def _named(positions: Sequence[int], forms: Sequence[str]) -> str:
    if len(positions) == len(forms):
        return "every word"
    if not positions:
        return "nothing"
    first, last = positions[0] + 1, positions[-1] + 1
    return f"{' '.join(forms[position] for position in positions)} ({first if first == last else f'{first}-{last}'})"


def matched_control(cut: WordCut, sentence: Sentence, avoided: Collection[int], *, is_causal: bool) -> WordCut | None:
    """The same cut towards as many other words in a row, at the nearest distance to its own. None if there are none.

    A tie goes to the same side, and then to the nearer words, which as a rule matter more and so are the stricter
    control. Where every word is cut off, the control is the nearest to the words that they are cut from.
    """
    if not cut.attending or not cut.attended:
        return cut
    is_from_all = len(cut.attending) == len(sentence)
    origin = cut.attended if is_from_all else cut.attending
    # By their forms, so that the choice is the same before and after tagging.
    words = [position for position, form in enumerate(sentence.forms) if not looks_like_punctuation(form)]
    size = max(1, len(set(cut.attended) & set(words)))
    runs = [tuple(words[start : start + size]) for start in range(len(words) - size + 1)]
    runs = [run for run in runs if set(run).isdisjoint([*origin, *avoided])]
    if is_causal and not is_from_all:
        # It predicts a word at the one before it, and to cut that one would do next to nothing.
        last = origin[0] - (1 if origin[0] - 1 in cut.attended else 2)
        runs = [run for run in runs if run[-1] <= last]
    wanted = _offset(cut.attended, origin, words)

    def mismatch(run: tuple[int, ...]) -> tuple[int, bool, int]:
        offset = _offset(run, origin, words)
        return abs(abs(offset) - abs(wanted)), (offset < 0) != (wanted < 0), abs(offset)

    return replace(cut, attended=min(runs, key=mismatch)) if runs else None


def _offset(run: Sequence[int], origin: Sequence[int], words: Sequence[int]) -> int:
    """Between their nearest ends, and negative before the origin. Only `words` count, so a comma moves no control."""
    if run[-1] < origin[0]:
        return -1 - sum(run[-1] < word < origin[0] for word in words)
    if run[0] > origin[-1]:
        return 1 + sum(origin[-1] < word < run[0] for word in words)
    return 0
