"""Stored attention with its read-out and the user's edits: any k, layer or set of heads, with no model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ssud_core.base.argument_checks import HeadChoice
from ssud_core.base.arrays import Array
from ssud_core.base.heads import AttentionHead
from ssud_core.base.settings import check_range, default_layer
from ssud_core.decoding.distribution import TreeDistribution
from ssud_core.decoding.pair_scores import PairScores
from ssud_core.errors import SettingError, excerpt
from ssud_core.readout.movers import Mover, rank_movers
from ssud_core.readout.recipes import Readout
from ssud_core.readout.stored_attention import StoredAttention
from ssud_core.sentence import Sentence
from ssud_core.syntax.constraints import Constraints
from ssud_core.syntax.edits import Edits
from ssud_core.syntax.plain_tree import Edge
from ssud_core.syntax.provenance import Provenance
from ssud_core.tree import Tree


@dataclass(frozen=True, eq=False)
class Exploration:
    stored: StoredAttention
    readout: Readout
    provenance: Provenance

    @property
    def sentence(self) -> Sentence:
        return self.stored.sentence

    @property
    def edits(self) -> Edits:
        return self.provenance.edits

    @property
    def layers(self) -> list[int | None]:
        """The choices of layer: just None for a read-out of them all."""
        return [None] if self.readout.is_fitted else list(range(1, len(self.stored.target) + 1))

    @property
    def default_layer(self) -> int | None:
        return None if self.readout.is_fitted else default_layer(len(self.stored.target))

    def _readout_for(self, heads: HeadChoice | None) -> Readout:
        """Fitted weights mean something only all together, so chosen heads are just added up."""
        return self.readout if heads is None else Readout(procedure=self.readout.procedure)

    def scores(self, *, k: int | None = None, layer: int | None = None, heads: HeadChoice | None = None) -> Array:
        scores: Array = self._readout_for(heads).scores(self.stored, self.heads(layer, heads), self.weights([k]))[0]
        return scores

    def pair_scores(self, k: int | None, layer: int | None, heads: HeadChoice | None = None) -> PairScores:
        chosen = None if heads is None else tuple(self.heads(layer, heads))
        readout, used = self._readout_for(chosen), iter(self.weights([k])[0])
        provenance = replace(self.provenance, k=self.stored.k if k is None else k)
        if chosen:
            untraced = replace(provenance.constraints, traced=())  # those arcs came from the fitted weights
            provenance = replace(provenance, heads=chosen, weights=None, calibration=None, constraints=untraced)
        else:
            provenance = replace(provenance, layer=layer or self.default_layer)
        matrix = readout.pair_scores(self.sentence, self.scores(k=k, layer=layer, heads=chosen))
        scores = PairScores(
            sentence=self.sentence,
            span=self.sentence.content,
            distribution=TreeDistribution(matrix, readout.kind, provenance.temperature),
            labels=readout.labels(self.sentence),
            substitutes=tuple(tuple(c.word for c in slot.accepted if next(used)) for slot in self.stored.slots),
            provenance=provenance,
        )
        return scores.constrained(provenance.constraints) if provenance.constraints else scores

    def constrained(self, constraints: Constraints) -> "Exploration":
        """Every tree of the copy obeys these as well."""
        held = replace(self, provenance=replace(self.provenance, constraints=self.provenance.constraints + constraints))
        held.pair_scores(0, None)  # refuses now what no tree can meet
        return held

    def movers(self, pair: Edge, k: int | None, layer: int | None) -> list[Mover]:
        """For an edge on which target-only and SSUD differ, the substitutes by their share in the change."""
        return rank_movers(
            self.stored,
            self.readout,
            self.heads(layer, None),
            self.weights([k])[0],
            self.pair_scores(k, layer),
            self.pair_scores(0, layer),
            pair,
        )

    def tree(
        self,
        *,
        k: int | None = None,
        layer: int | None = None,
        heads: HeadChoice | None = None,
        root: int | None = None,
    ) -> Tree:
        return self.pair_scores(k, layer, heads).best(Tree, root)

    def has_substitute(self, position: int, word: str) -> bool:
        return position < len(self.sentence) and word in (c.word for c in self.stored.slots[position].accepted)

    def without(self, position: int, word: str) -> "Exploration":
        check_range("The position", position, 0, len(self.sentence) - 1)
        if not self.has_substitute(position, word):
            raise SettingError(f"{excerpt(word)} is not a substitute for {excerpt(self.sentence.forms[position])}.")
        return self.edited(replace(self.edits, left_out=tuple(sorted({*self.edits.left_out, (position, word)}))))

    def edited(self, edits: Edits) -> "Exploration":
        return replace(self, provenance=replace(self.provenance, edits=edits))

    def heads(self, layer: int | None, heads: HeadChoice | None) -> list[AttentionHead]:
        layers, width = self.stored.target.shape[:2]
        if heads is None and layer is not None and self.readout.is_fitted:
            name = f"recipe {self.provenance.recipe}" if self.provenance.recipe else f"method {self.provenance.method}"
            raise SettingError(f"The {name} reads all layers, so it takes no layer.")
        if heads is None:
            chosen = self.stored.heads_of(self.default_layer if layer is None else layer)
        else:
            within = default_layer(layers) if layer is None else layer
            chosen = sorted({(h[0], h[1]) if isinstance(h, Sequence) else (within, int(h)) for h in heads})
        if not chosen:
            raise SettingError("Choose at least one attention head.")
        for layer, head in chosen:
            check_range("The layer", layer, 1, layers, " for this model")
            check_range("An attention head", head, 1, width, " for this model")
        return chosen

    def weights(self, ks: Iterable[int | None]) -> Array:
        """1 for each substitute that a k uses: [ks, substitutes]."""
        wanted = [self.stored.k if k is None else k for k in ks]
        for k in wanted:
            check_range("k", k, 0, self.stored.k, f", as this analysis was made with k = {self.stored.k}")
        kept = [
            (position, candidate.word) not in self.edits.left_out
            for position, slot in enumerate(self.stored.slots)
            for candidate in slot.accepted
        ]
        return self.stored.up_to(wanted) * np.array(kept, dtype=np.float32)

    def by_head(self, ks: Iterable[int]) -> Array:
        """Each attention head's own scores, before any weighing: [ks, layers, heads, words, words]."""
        stored, weights, plain = self.stored, self.weights(ks), Readout(procedure=self.readout.procedure)
        layers = range(1, len(stored.target) + 1)
        scores = [[plain.scores(stored, [head], weights) for head in stored.heads_of(n)] for n in layers]
        return np.moveaxis(np.array(scores), 2, 0)
