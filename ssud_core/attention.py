"""Attention between words, reduced on the model's device, layer by layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ssud_core.model.language_model import LanguageModel
from ssud_core.model.passes import Pass
from ssud_core.model.pieces import Encoding
from ssud_core.recipes import Reading
from ssud_core.sentence import UPOS
from ssud_core.tagging.linear import LinearTagger
from ssud_core.tree import Array

_TINY = 1e-30


def merge_pieces(attention: Tensor, membership: Tensor, merge: str) -> Tensor:
    """[sentences, heads, pieces, pieces] to [sentences, heads, words, words].

    Special tokens belong to no word, so multiplying by `membership` drops them.
    """
    attention = attention.float()
    sums = membership[:, None, :, : attention.shape[-1]]
    sizes = sums.sum(-1, keepdim=True)
    means = sums / sizes.clamp(min=1)
    if merge == "released":
        rows = sums @ attention
        words = (rows / rows.sum(-2, keepdim=True).clamp(min=_TINY)) @ means.mT
        return torch.where(sizes > 1, words / words.sum(-1, keepdim=True).clamp(min=_TINY), words)
    columns = attention @ sums.mT
    if merge == "rescaled":
        columns = columns / columns.sum(-1, keepdim=True).clamp(min=_TINY)
    return means @ columns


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


@dataclass(frozen=True)
class Reader:
    """Reads the first `depth` layers. With a tagger, the same pass gives tags."""

    model: LanguageModel
    reading: Reading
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

    def probes(self, probes: Sequence[Probe]) -> Iterator[tuple[str | None, Array]]:
        """Each sentence's tag at its position, and its two vectors: [2, layers, heads, words].

        A sentence whose tag is wrong goes no higher than the tagger reads; its vectors mean nothing.
        """
        encodings = [probe.encoding for probe in probes]
        for _, found in self.model.in_batches(encodings, lambda batch: self._probes(probes[batch])):
            yield from found

    def _probes(self, probes: Sequence[Probe]) -> list[tuple[str | None, Array]]:
        device, encodings = self.model.device, [probe.encoding for probe in probes]
        run, membership = self.model.start(encodings), self.model.membership(encodings)
        rows = torch.arange(len(probes), device=device)
        positions = torch.tensor([probe.position for probe in probes], device=device)
        focus = membership[rows, positions][:, None]
        logits = self.tagger.bias if self.tagger else torch.empty(0)
        layers = []
        while run.layer < self._last_layer:
            attention = run.attend()
            if run.layer <= self.depth:
                words = self._merged(run, attention, membership)
                column = words[rows, :, :, positions]
                pair = (
                    (column, words.sum(-1))
                    if self.reading.vectors == "columns"
                    else (words[rows, :, positions], column)
                )
                layers.append(torch.stack(pair, 1))
            if self.tagger:
                logits = self.tagger.update(logits, run, focus)
                if run.layer == self.tagger.depth:
                    wanted = torch.tensor([UPOS.index(probe.tag or "X") for probe in probes], device=device)
                    run.keep(logits[:, 0].argmax(-1) == wanted)
        vectors = torch.stack(layers, 2).cpu().numpy()
        tags = [UPOS[tag] for tag in logits[:, 0].argmax(-1).tolist()] if self.tagger else [p.tag for p in probes]
        return [
            (tag, found[..., : max(probe.encoding.owners) + 1].copy())
            for tag, found, probe in zip(tags, vectors, probes, strict=True)
        ]

    @property
    def _last_layer(self) -> int:
        return max(self.depth, self.tagger.depth if self.tagger else 0)

    def _merged(self, run: Pass, attention: list[Tensor], membership: Tensor) -> Tensor:
        sentences, words, _ = membership.shape
        merged = membership.new_zeros(sentences, attention[0].shape[1], words, words)
        for group, weights in zip(run.groups, attention, strict=True):
            merged[group.rows] = merge_pieces(weights, membership[group.rows], self.reading.merge)
        return merged
