"""One sentence's stored attention, and any tree that can be read from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ssud_core.base.arrays import Array
from ssud_core.base.settings import check_range, default_layer
from ssud_core.errors import SettingError, excerpt
from ssud_core.readout.pair_scores import undirected
from ssud_core.readout.recipes import Recipe
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.sentence import Sentence
from ssud_core.syntax.slots import Slot
from ssud_core.tree import Tree

Heads = Iterable[int | tuple[int, int]]
"""Attention heads, counted from 1: numbers within `layer`, or (layer, head) pairs."""


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Made by `Parser.analyze`. It does not hold the model, and nothing here calls it."""

    _evidence: StoredAttention
    _recipe: Recipe
    _settings: Mapping[str, str | int]
    _left_out: frozenset[tuple[int, str]] = frozenset()

    @property
    def sentence(self) -> Sentence:
        """The sentence, with the tags that were used."""
        return self._evidence.sentence

    @property
    def k(self) -> int:
        """The largest k that was computed."""
        return self._evidence.k

    @property
    def substitutions(self) -> tuple[Slot, ...]:
        """For each word: its `accepted` and `rejected` candidates, or the `reason` that it has none."""
        return self._evidence.slots

    def scores(self, *, k: int | None = None, layer: int | None = None, heads: Heads | None = None) -> Array:
        """score(i, j) for the words at `sentence.content`, before the two directions are joined."""
        scores: Array = self._evidence.scores(self._recipe, self._heads(layer, heads), self._weights([k]))[0]
        return scores

    def tree(
        self, *, k: int | None = None, layer: int | None = None, heads: Heads | None = None, root: int | None = None
    ) -> Tree:
        """The tree for k substitutes a word, from all heads of `layer` or from `heads`."""
        chosen = self._heads(layer, heads)
        weights = self._recipe.edge_weights(self.scores(k=k, heads=chosen))
        settings = dict(self._settings)
        if heads is not None:
            settings["heads"] = " ".join(f"{layer}-{head}" for layer, head in chosen)
        elif not self._recipe.is_fitted:
            settings["layer"] = chosen[0][0]
        settings["k"] = self.k if k is None else k
        used = iter(self._weights([k])[0])
        substitutes = tuple(tuple(c.word for c in slot.accepted if next(used)) for slot in self.substitutions)
        if settings["k"] and (edits := self._edits()):
            settings["edited_substitutes"] = edits
        blank = Tree(sentence=self.sentence, edges=(), root=0, substitutes=substitutes, settings=settings)
        return undirected(blank, self._evidence.span, weights, self._recipe.decode, root)

    def without(self, position: int, word: str) -> "Analysis":
        """A copy that leaves out one substitute. No other moves up to take its place."""
        check_range("The position", position, 0, len(self.sentence) - 1)
        if word not in (candidate.word for candidate in self.substitutions[position].accepted):
            raise SettingError(f"{excerpt(word)} is not a substitute for {excerpt(self.sentence.forms[position])}.")
        return replace(self, _left_out=self._left_out | {(position, word)})

    @property
    def _layers(self) -> list[int | None]:
        """The choices of layer: just None for a recipe that reads them all."""
        return [None] if self._recipe.is_fitted else list(range(1, len(self._evidence.target) + 1))

    @property
    def _default_layer(self) -> int | None:
        return None if self._recipe.is_fitted else default_layer(len(self._evidence.target))

    def _heads(self, layer: int | None, heads: Heads | None) -> list[tuple[int, int]]:
        layers, width = self._evidence.target.shape[:2]
        if heads is None and layer is not None and self._recipe.is_fitted:
            raise SettingError(f"The recipe {self._recipe.name} reads all layers, so it takes no layer.")
        if heads is None:
            chosen = self._evidence.heads_of(self._default_layer if layer is None else layer)
        else:
            within = default_layer(layers) if layer is None else layer
            chosen = sorted({(h[0], h[1]) if isinstance(h, Sequence) else (within, int(h)) for h in heads})
        if not chosen:
            raise SettingError("Choose at least one attention head.")
        for layer, head in chosen:
            check_range("The layer", layer, 1, layers, " for this model")
            check_range("An attention head", head, 1, width, " for this model")
        return chosen

    def _weights(self, ks: Iterable[int | None]) -> Array:
        """1 for each substitute that a k uses: [ks, substitutes]."""
        wanted = [self.k if k is None else k for k in ks]
        for k in wanted:
            check_range("k", k, 0, self.k, f", as this analysis was made with k = {self.k}")
        kept = [
            (position, candidate.word) not in self._left_out
            for position, slot in enumerate(self.substitutions)
            for candidate in slot.accepted
        ]
        return self._evidence.up_to(wanted) * np.array(kept, dtype=np.float32)

    def _by_head(self, ks: Iterable[int]) -> Array:
        """Each attention head's own scores, before any weighing: [ks, layers, heads, words, words]."""
        stored, weights = self._evidence, self._weights(ks)
        layers, plain = range(1, len(stored.target) + 1), replace(self._recipe, head_weights=None)
        scores = [[stored.scores(plain, [head], weights) for head in stored.heads_of(n)] for n in layers]
        return np.moveaxis(np.array(scores), 2, 0)

    def _edits(self) -> str:
        added = [
            f"+{candidate.word} at word {position + 1}"
            for position, slot in enumerate(self.substitutions)
            for candidate in slot.accepted
            if candidate.probability is None
        ]
        return ", ".join([*added, *(f"-{word} at word {position + 1}" for position, word in sorted(self._left_out))])

    def __repr__(self) -> str:
        return f"Analysis({excerpt(self.sentence.text, 60)}, k={self.k})"
