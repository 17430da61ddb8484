"""What a user changed about one sentence."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ssud_core.base.wording import counted
from ssud_core.syntax.constraints import Constraints, Pair

Substitute = tuple[int, str]
"""A position, and a word that stands in for the one there."""
_TAGS_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class Edits:
    """Positions count from 0 in the corrected words."""

    words: tuple[tuple[str, str | None], ...] = ()
    """All the words, if any word or tag was corrected. A tag of None is left to the tagger."""
    added: tuple[Substitute, ...] = ()
    left_out: tuple[Substitute, ...] = ()
    root: int | None = None
    pinned: tuple[Pair, ...] = ()
    """Edges as (head, dependent)."""
    forbidden: tuple[Pair, ...] = ()
    """Words that may not be linked in either direction."""
    gloss: str = ""
    typed: tuple[str, ...] = field(default=(), compare=False)
    """The words before they were corrected, where those are known."""

    @property
    def of_substitutes(self) -> "Edits":
        """The part that changes what is averaged."""
        return Edits(added=self.added, left_out=self.left_out)

    @property
    def has_every_tag(self) -> bool:
        return bool(self.words) and all(tag for _, tag in self.words)

    @property
    def without_tags(self) -> "Edits":
        return replace(self, words=tuple((form, None) for form, _ in self.words))

    def constraints(self, *, directed: bool) -> Constraints:
        turned = tuple((word, head) for head, word in self.forbidden if directed)
        return Constraints(required=self.pinned, forbidden=self.forbidden + turned)

    def moved(self, places: Mapping[int, int]) -> "Edits":
        """After words were split or removed: `places` says where each word that is left now stands."""

        def substitutes(pairs: tuple[Substitute, ...]) -> tuple[Substitute, ...]:
            return tuple((places[position], word) for position, word in pairs if position in places)

        def edges(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
            return tuple((places[head], places[word]) for head, word in pairs if head in places and word in places)

        return replace(
            self,
            added=substitutes(self.added),
            left_out=substitutes(self.left_out),
            root=None if self.root is None else places.get(self.root),
            pinned=edges(self.pinned),
            forbidden=edges(self.forbidden),
        )

    def corrections_text(self) -> str:
        """As in "Wich → Which; bark as AUX"."""
        forms = [form for form, _ in self.words]
        steps = difflib.SequenceMatcher(None, self.typed or forms, forms, autojunk=False).get_opcodes()
        changes = [
            f"{' '.join(self.typed[start:stop]) or '∅'} → {' '.join(forms[first:end]) or '∅'}"
            for kind, start, stop, first, end in steps
            if forms and kind != "equal"
        ]
        tags = [f"{form} as {tag}" for form, tag in self.words if tag]
        return "; ".join(changes + (tags if len(tags) <= _TAGS_NAMED else [f"{counted(len(tags), 'tag')} given"]))

    def substitutes_text(self) -> str:
        signed = (("+", sorted(self.added, key=lambda pair: pair[0])), ("-", sorted(self.left_out)))
        return ", ".join(f"{sign}{word} at word {position + 1}" for sign, pairs in signed for position, word in pairs)
