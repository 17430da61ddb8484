"""Choosing a device, and what it can do."""

import time

import torch

from ssud_core.errors import SettingError, excerpt

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_BYTES_A_PIECE = 300_000
"""Room for a piece's widest step in bert-large, or for its attention in a long sentence, several times over."""


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        return torch.device(next(kind for kind, count in present.items() if count))
    kind, _, index = name.partition(":")
    if kind not in present or not (index or "0").isdecimal():
        raise SettingError(f"There is no device {excerpt(name)}. Choose from: auto, cpu, cuda, cuda:N, mps.")
    if int(index or 0) >= present[kind]:
        raise SettingError(f"PyTorch finds no {name} device on this computer. Use --device auto or cpu.")
    return torch.device(f"{kind}:{index}" if index else kind)


def batch_pieces(device: torch.device) -> int:
    if device.type == "cuda":
        return min(131_072, max(1_024, int(torch.cuda.mem_get_info(device)[0]) // _BYTES_A_PIECE))
    return 8_192 if device.type == "mps" else 1_024  # on a CPU, more are no faster and make cancelling slow


def is_out_of_memory(error: RuntimeError) -> bool:
    """CUDA has a class for it; MPS and the CPU only say so."""
    text = str(error)
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in text or "can't allocate memory" in text


def product_rate(device: torch.device, precision: str) -> float:
    """Floating-point operations a second in a bare matrix product of bert-base's widest shape, at best."""
    rows = 512 if device.type == "cpu" else 16_384
    left, right, out = (
        torch.rand(shape, device=device, dtype=DTYPES[precision]) for shape in ((rows, 768), (768, 3072), (rows, 3072))
    )
    times = []
    for _ in range(12):
        start = time.perf_counter()
        torch.mm(left, right, out=out)[0, 0].item()  # reading a value waits for the device
        times.append(time.perf_counter() - start)
    return 2 * rows * 768 * 3072 / min(times)
