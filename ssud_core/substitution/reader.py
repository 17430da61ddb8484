"""Attention between words, reduced on the model's device, layer by layer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ssud_core.base.arrays import Array
from ssud_core.model.fast import Base, Change, FastPass, RecordingPass, recomputed
from ssud_core.model.language_model import LanguageModel
from ssud_core.model.merging import WholeAttention, merge_pieces, word_vectors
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
    base: Base | None


@dataclass(frozen=True)
class Probe:
    """A substituted sentence, the position that was substituted, and the tag that it must have."""

    encoding: Encoding
    position: int
    tag: str | None
    change: Change | None = None
    """For the fast approximation: how it differs from a sentence that has been read."""


@dataclass(frozen=True)
class Reader:
    """Reads the first `depth` layers. With a tagger, the same pass gives tags."""

    model: LanguageModel
    procedure: Procedure
    depth: int
    tagger: LinearTagger | None = None

    def targets(self, encodings: Sequence[Encoding], *, as_bases: bool = False) -> Iterator[Target]:
        for _, targets in self.model.in_batches(encodings, lambda batch: self._targets(encodings[batch], as_bases)):
            yield from targets

    def _targets(self, encodings: Sequence[Encoding], as_bases: bool) -> list[Target]:
        run = self.model.start_recording(encodings) if as_bases else self.model.start(encodings)
        membership = self.model.membership(encodings)
        logits = self.tagger.bias if self.tagger else torch.empty(0)
        sizes = [encoding.word_count for encoding in encodings]
        layers = []
        while run.layer < self._last_layer:
            layers.append(run.attend())
            if self.tagger:
                logits = self.tagger.update(logits, run, membership)
        matrices: dict[int, Array] = {}
        for group, *weights in zip(run.groups, *layers[: self.depth], strict=True):
            rows = group.rows.tolist()
            members = membership[group.rows, : max(sizes[row] for row in rows)]
            merged = merge_pieces(torch.cat(weights, 1), members, self.procedure.merge).unflatten(1, (self.depth, -1))
            matrices |= zip(rows, merged.cpu().numpy(), strict=True)
        tags = logits.argmax(-1).tolist() if self.tagger else None
        bases = run.bases(self._last_layer) if isinstance(run, RecordingPass) else None
        return [
            Target(
                matrices[row][..., :size, :size].copy(),
                tags and [UPOS[tag] for tag in tags[row][:size]],
                bases[row] if bases else None,
            )
            for row, size in enumerate(sizes)
        ]

    def bases(self, encodings: Sequence[Encoding]) -> list[Base]:
        return self.model.bases(encodings, self._last_layer)

    def probes(self, probes: Sequence[Probe]) -> Iterator[tuple[str | None, Array]]:
        """Each sentence's tag at its position, and its two vectors: [2, layers, heads, words].

        A sentence whose tag is wrong goes no higher than the tagger reads; its vectors mean nothing.
        """
        fast = self._batched([probe for probe in probes if probe.change], lambda e: recomputed(len(e)))
        exact = self._batched([probe for probe in probes if not probe.change], len)
        for probe in probes:
            yield next(fast if probe.change else exact)

    def _batched(self, probes: Sequence[Probe], size: Callable[[Encoding], int]) -> Iterator[tuple[str | None, Array]]:
        encodings = [probe.encoding for probe in probes]
        for _, found in self.model.in_batches(encodings, lambda batch: self._probes(probes[batch]), size):
            yield from found

    def _probes(self, probes: Sequence[Probe]) -> list[tuple[str | None, Array]]:
        model, tagger, encodings = self.model, self.tagger, [probe.encoding for probe in probes]
        changes = [probe.change for probe in probes if probe.change]
        run: Pass | FastPass = model.start_fast(changes) if changes else model.start(encodings)
        membership = model.membership(encodings)
        rows = torch.arange(len(probes), device=model.device)
        focus = membership[rows, torch.tensor([probe.position for probe in probes], device=model.device)]
        logits = tagger.bias if tagger else torch.empty(0)
        vectors = torch.empty(0)
        while run.layer < self._last_layer and run.groups:
            attention = [WholeAttention(each.float()) if isinstance(each, Tensor) else each for each in run.attend()]
            for number, weights in enumerate(attention if run.layer <= self.depth else ()):
                mine = run.groups[number].rows
                found = word_vectors(weights, membership[mine], focus[mine], self.procedure)
                if not len(vectors):
                    vectors = found.new_zeros(len(probes), 2, self.depth, *found.shape[2:])
                vectors[mine, :, run.layer - 1] = found
            if tagger and run.layer in tagger.weights:
                is_last = run.layer == tagger.depth
                logits = logits + run.word_state(focus, alone=is_last) @ tagger.weights[run.layer]
                if is_last and run.layer < self.depth:
                    wanted = torch.tensor([UPOS.index(probe.tag or "X") for probe in probes], device=model.device)
                    run.keep(logits.argmax(-1) == wanted)
        tags = [UPOS[tag] for tag in logits.argmax(-1).tolist()] if tagger else [probe.tag for probe in probes]
        return [
            (tag, found[..., : probe.encoding.word_count].copy())
            for tag, found, probe in zip(tags, vectors.cpu().numpy(), probes, strict=True)
        ]

    @property
    def _last_layer(self) -> int:
        return max(self.depth, self.tagger.depth if self.tagger else 0)
