"""What a user changed about one sentence."""

import difflib
from collections.abc import Callable, Mapping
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
    """Edges as (head, dependent), the latest last."""
    labels: tuple[tuple[int, str], ...] = ()
    """For words whose head is pinned."""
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
        """The root aside. Even an undirected tree has to let the pins point as they were pinned."""
        if not directed:
            return Constraints(annotated=self.pinned, forbidden=self.forbidden)
        turned = tuple((word, head) for head, word in self.forbidden)
        return Constraints(required=self.pinned, forbidden=self.forbidden + turned, labelled=self.labels)

    def with_head(self, word: int, head: int | None) -> "Edits":
        """In place of what was said before of its head, or of these two words. None makes it the root."""
        if head is None:
            return replace(self.without_head(word), root=word)
        free = self.without_edge((head, word)).without_head(word)
        own_label = tuple(pair for pair in self.labels if pair[0] == word)
        return replace(free, pinned=(*free.pinned, (head, word)), labels=free.labels + own_label)

    def without_head(self, word: int) -> "Edits":
        pinned = tuple(pin for pin in self.pinned if pin[1] != word)
        return replace(self.without_label(word), pinned=pinned, root=None if self.root == word else self.root)

    def with_label(self, word: int, head: int, label: str) -> "Edits":
        """To label an arc is to pin it."""
        pinned = self.without_label(word).with_head(word, head)
        return replace(pinned, labels=(*pinned.labels, (word, label)))

    def without_label(self, word: int) -> "Edits":
        return replace(self, labels=tuple(pair for pair in self.labels if pair[0] != word))

    def with_tag(self, word: int, tag: str | None) -> "Edits":
        untagged = tuple((form, None) for form in self.typed)
        words = list(self.words or untagged)
        words[word] = (words[word][0], tag)
        return replace(self, words=() if tuple(words) == untagged else tuple(words))

    def with_forbidden(self, pair: Pair) -> "Edits":
        free = self.without_edge(pair)
        return replace(free, forbidden=(*free.forbidden, pair))

    def without_edge(self, pair: Pair) -> "Edits":
        """Neither pinned nor forbidden, in either direction."""
        pinned = tuple(pin for pin in self.pinned if set(pin) != set(pair))
        return replace(
            self,
            pinned=pinned,
            labels=tuple((word, label) for word, label in self.labels if any(word == pin[1] for pin in pinned)),
            forbidden=tuple(other for other in self.forbidden if set(other) != set(pair)),
        )

    @property
    def released(self) -> "Edits":
        """With the tree and the tags left to the parser again."""
        untagged = self.without_tags
        words = () if tuple(form for form, _ in untagged.words) == self.typed else untagged.words
        return replace(self, words=words, root=None, pinned=(), labels=(), forbidden=())

    def moved(self, places: Mapping[int, int]) -> "Edits":
        """After words were split or removed: `places` says where each word that is left now stands."""

        def texts(pairs: tuple[tuple[int, str], ...]) -> tuple[tuple[int, str], ...]:
            return tuple((places[position], text) for position, text in pairs if position in places)

        def edges(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
            return tuple((places[head], places[word]) for head, word in pairs if head in places and word in places)

        return replace(
            self,
            added=texts(self.added),
            left_out=texts(self.left_out),
            labels=texts(self.labels),
            root=None if self.root is None else places.get(self.root),
            pinned=edges(self.pinned),
            forbidden=edges(self.forbidden),
        )

    def corrections_text(self, shown: Callable[[str], str] = str) -> str:
        """As in "Wich → Which; bark as AUX". `shown` is applied to the user's words."""
        forms = [form for form, _ in self.words]
        steps = difflib.SequenceMatcher(None, self.typed or forms, forms, autojunk=False).get_opcodes()
        changes = [
            f"{shown(' '.join(self.typed[start:stop])) or '∅'} → {shown(' '.join(forms[first:end])) or '∅'}"
            for kind, start, stop, first, end in steps
            if forms and kind != "equal"
        ]
        tags = [f"{shown(form)} as {tag}" for form, tag in self.words if tag]
        return "; ".join(changes + (tags if len(tags) <= _TAGS_NAMED else [f"{counted(len(tags), 'tag')} given"]))

    def substitutes_text(self) -> str:
        signed = (("+", sorted(self.added, key=lambda pair: pair[0])), ("-", sorted(self.left_out)))
        return ", ".join(f"{sign}{word} at word {position + 1}" for sign, pairs in signed for position, word in pairs)
