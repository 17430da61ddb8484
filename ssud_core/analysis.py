"""One sentence's stored attention, and any tree that can be read from it."""

from dataclasses import dataclass

from ssud_core.base.argument_checks import HeadChoice, WordPair, checks_arguments
from ssud_core.base.arrays import Array
from ssud_core.errors import excerpt
from ssud_core.readout.exploration import Exploration
from ssud_core.readout.movers import Mover
from ssud_core.sentence import Sentence
from ssud_core.syntax.slots import Slot
from ssud_core.tree import Tree


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Made by `Parser.analyze`. It does not hold the model, and nothing here calls it."""

    _exploration: Exploration

    @property
    def sentence(self) -> Sentence:
        """The sentence, with the tags that were used."""
        return self._exploration.sentence

    @property
    def k(self) -> int:
        """The largest k that was computed."""
        return self._exploration.stored.k

    @property
    def substitutions(self) -> tuple[Slot, ...]:
        """For each word: its `accepted` and `rejected` candidates, or the `reason` that it has none."""
        return self._exploration.stored.slots

    @checks_arguments
    def scores(self, *, k: int | None = None, layer: int | None = None, heads: HeadChoice | None = None) -> Array:
        """score(i, j) for the words at `sentence.content`, before the two directions are joined."""
        return self._exploration.scores(k=k, layer=layer, heads=heads)

    @checks_arguments
    def tree(
        self,
        *,
        k: int | None = None,
        layer: int | None = None,
        heads: HeadChoice | None = None,
        root: int | None = None,
    ) -> Tree:
        """The tree for k substitutes a word, from all heads of `layer` or from `heads`."""
        return self._exploration.tree(k=k, layer=layer, heads=heads, root=root)

    @checks_arguments
    def movers(self, edge: WordPair, *, k: int | None = None, layer: int | None = None) -> list[Mover]:
        """For an edge on which target-only and SSUD differ: each substitute's `position`, `word` and `share`."""
        return self._exploration.movers(edge, k, layer)

    @checks_arguments
    def without(self, position: int, word: str) -> "Analysis":
        """A copy that leaves out one substitute. No other moves up to take its place."""
        return Analysis(self._exploration.without(position, word))

    def __repr__(self) -> str:
        return f"Analysis({excerpt(self.sentence.text, 60)}, k={self.k})"


def exploration_of(analysis: Analysis) -> Exploration:
    """For the rest of the package, which works on the internal type."""
    return analysis._exploration
