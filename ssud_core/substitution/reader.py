"""Attention between words, reduced on the model's device, layer by layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ssud_core.base.arrays import Array
from ssud_core.model.fast import RECOMPUTED, Bases, FastPass
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.merging import merge_pieces, word_vectors
from ssud_core.model.passes import Pass
from ssud_core.model.pieces import Encoding
from ssud_core.readout.procedure import Procedure
from ssud_core.sentence import UPOS
from ssud_core.tagging.linear import LinearTagger


@dataclass(frozen=True)
class Target:
    matrices: Array
    """[layers, heads, attending word, attended word]"""
    tags: list[str] | None


@dataclass(frozen=True)
class Probe:
    """A substituted sentence, the position that was substituted, and the tag that it must have."""

    encoding: Encoding
    position: int
    tag: str | None
    base: Encoding | None = None
    """For the fast approximation: the sentence that it is computed from."""


@dataclass(frozen=True)
class Reader:
    """Reads the first `depth` layers. With a tagger, the same pass gives tags."""

    model: LanguageModel
    procedure: Procedure
    depth: int
    tagger: LinearTagger | None = None

    def targets(self, encodings: Sequence[Encoding]) -> Iterator[Target]:
        for _, targets in self.model.in_batches(encodings, lambda batch: self._targets(encodings[batch])):
            yield from targets

    def _targets(self, encodings: Sequence[Encoding]) -> list[Target]:
        run, membership = self.model.start(encodings), self.model.membership(encodings)
        logits = self.tagger.bias if self.tagger else torch.empty(0)
        layers = []
        while run.layer < self._last_layer:
            attention = run.attend()
            if run.layer <= self.depth:
                layers.append(self._merged(run, attention, membership))
            if self.tagger:
                logits = self.tagger.update(logits, run, membership)
        matrices = torch.stack(layers, 1).cpu().numpy()
        tags = logits.argmax(-1).tolist() if self.tagger else None
        sizes = [max(encoding.owners) + 1 for encoding in encodings]
        return [
            Target(matrices[row, ..., :size, :size].copy(), tags and [UPOS[tag] for tag in tags[row][:size]])
            for row, size in enumerate(sizes)
        ]

    def bases(self, encodings: Sequence[Encoding]) -> Bases:
        """An exact pass over the sentences that probes name as their bases."""
        model, stack = self.model, self.model.stack
        assert stack
        # They are kept together, so they count as one item of a batch.
        [(_, bases)] = model.in_batches(
            encodings[:1], lambda _: Bases(stack, encodings, model.device, self._last_layer)
        )
        return bases

    def probes(self, probes: Sequence[Probe], bases: Bases | None = None) -> Iterator[tuple[str | None, Array]]:
        """Each sentence's tag at its position, and its two vectors: [2, layers, heads, words].

        A sentence whose tag is wrong goes no higher than the tagger reads; its vectors mean nothing.
        """
        fast = self._batched([probe for probe in probes if probe.base], bases)
        exact = self._batched([probe for probe in probes if not probe.base], None)
        for probe in probes:
            yield next(fast if probe.base else exact)

    def _batched(self, probes: Sequence[Probe], bases: Bases | None) -> Iterator[tuple[str | None, Array]]:
        def size(encoding: Encoding) -> int:
            return RECOMPUTED + len(encoding) // 8 if bases else len(encoding)

        encodings = [probe.encoding for probe in probes]
        for _, found in self.model.in_batches(encodings, lambda batch: self._probes(probes[batch], bases), size):
            yield from found

    def _probes(self, probes: Sequence[Probe], bases: Bases | None) -> list[tuple[str | None, Array]]:
        device, encodings = self.model.device, [probe.encoding for probe in probes]
        changes = [(probe.base, probe.position) for probe in probes if probe.base]
        run = FastPass(bases, encodings, changes) if bases else self.model.start(encodings)
        membership = self.model.membership(encodings)
        rows = torch.arange(len(probes), device=device)
        positions = torch.tensor([probe.position for probe in probes], device=device)
        focus = membership[rows, positions]
        logits = self.tagger.bias if self.tagger else torch.empty(0)
        layers = []
        while run.layer < self._last_layer:
            attention = run.attend()
            if run.layer <= self.depth:
                layers.append(membership.new_zeros(len(probes), 2, attention[0].shape[1], membership.shape[1]))
                for group, weights in zip(run.groups, attention, strict=True):
                    mine = group.rows
                    layers[-1][mine] = word_vectors(weights, membership[mine], focus[mine], self.procedure)
            if self.tagger:
                logits = self.tagger.update(logits, run, focus[:, None])
                if run.layer == self.tagger.depth:
                    wanted = torch.tensor([UPOS.index(probe.tag or "X") for probe in probes], device=device)
                    run.keep(logits[:, 0].argmax(-1) == wanted)
        tags = [UPOS[tag] for tag in logits[:, 0].argmax(-1).tolist()] if self.tagger else [p.tag for p in probes]
        return [
            (tag, vectors[..., : max(probe.encoding.owners) + 1].copy())
            for tag, vectors, probe in zip(tags, torch.stack(layers, 2).cpu().numpy(), probes, strict=True)
        ]

    @property
    def _last_layer(self) -> int:
        return max(self.depth, self.tagger.depth if self.tagger else 0)

    def _merged(self, run: Pass, attention: list[Tensor], membership: Tensor) -> Tensor:
        sentences, words, _ = membership.shape
        merged = membership.new_zeros(sentences, attention[0].shape[1], words, words)
        for group, weights in zip(run.groups, attention, strict=True):
            merged[group.rows] = merge_pieces(weights, membership[group.rows], self.procedure.merge)
        return merged
