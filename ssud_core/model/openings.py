"""Texts that open alike, laid out so that a causal model reads each opening once.

A row holds several texts as a tree of pieces. Each piece sees only those before it in its own texts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor


@dataclass
class SharedRow:
    ids: list[int] = field(default_factory=list)
    paths: dict[int, list[int]] = field(default_factory=dict)
    """For each of its texts, by number, the places of that text's pieces in the row."""

    def __len__(self) -> int:
        return len(self.ids)


def shared_rows(texts: Sequence[tuple[int, ...]], room: int) -> Iterator[SharedRow]:
    """A row takes further texts while it has `room` for their pieces. With none, each text has a row to itself."""
    row, before, path = SharedRow(), tuple[int, ...](), list[int]()
    for number in sorted(range(len(texts)), key=texts.__getitem__):
        ids, common = texts[number], 0
        while common < min(len(ids), len(before)) and ids[common] == before[common]:
            common += 1
        if row.paths and len(row) + len(ids) - common > room:
            yield row
            row, common = SharedRow(), 0
        path = [*path[:common], *range(len(row), len(row) + len(ids) - common)]
        row.ids += ids[common:]
        row.paths[number], before = path, ids
    if row.paths:
        yield row


def network_inputs(rows: Sequence[SharedRow], device: torch.device, dtype: torch.dtype) -> dict[str, Tensor]:
    """For transformers' forward pass."""
    longest = max(map(len, rows))
    ids = torch.tensor([row.ids + [0] * (longest - len(row)) for row in rows])
    if all(len(row.paths) == 1 for row in rows):  # no piece sees those after it, so padding needs no mask
        return {"input_ids": ids.to(device)}
    positions = torch.zeros_like(ids)
    sees = torch.eye(longest, dtype=torch.bool).repeat(len(rows), 1, 1)
    for number, row in enumerate(rows):
        for path in row.paths.values():
            places = torch.tensor(path)
            positions[number, places] = torch.arange(len(path))
            sees[number, places[:, None], places] = True
    mask = torch.zeros(sees.shape, dtype=dtype).masked_fill_(~sees.tril(), torch.finfo(dtype).min)
    inputs = {"input_ids": ids, "position_ids": positions, "attention_mask": mask[:, None]}
    return {name: tensor.to(device) for name, tensor in inputs.items()}
