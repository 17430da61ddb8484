"""Choosing a device, and what it can do."""

import functools
import itertools
import logging
import time

import torch

from ssud_core.errors import SettingError, excerpt, first_line

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_BYTES_A_PIECE = 300_000
"""Room for a piece's widest step in bert-large, or for its attention in a long sentence, several times over."""
_MPS_BATCHES = 50
_NO_MEMORY = (
    "out of memory",
    "can't allocate memory",  # the CPU
    "not enough memory",  # the CPU, on Windows
    "alloc_failed",  # cuBLAS and cuDNN
    "insufficient memory",  # Metal's command buffers
    "invalid buffer size",  # more than Metal allows in one buffer
    "failed to allocate",
)
_batches = itertools.count(1)
_log = logging.getLogger(__name__)


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        return _or_the_cpu(next(kind for kind, count in present.items() if count))
    kind, _, index = name.partition(":")
    if kind not in present or not (index or "0").isdecimal():
        raise SettingError(f"There is no device {excerpt(name)}. Choose from: auto, cpu, cuda, cuda:N, mps.")
    if int(index or 0) >= present[kind]:
        raise SettingError(f"PyTorch finds no {name} device on this computer. Choose auto or cpu (--device).")
    name = f"{kind}:{index}" if index else kind
    if fault := _fault(name):
        raise SettingError(f"The {name} device cannot be used ({fault}). Choose cpu (--device).")
    return torch.device(name)


@functools.cache
def _or_the_cpu(kind: str) -> torch.device:
    """Decided once, so that the warning is given once and a run stays on one device."""
    if fault := _fault(kind):
        _log.warning("ssud: Warning: the %s device cannot be used (%s), so the CPU is used.", kind, fault)
    return torch.device("cpu" if fault else kind)


def _fault(name: str) -> str | None:
    """A GPU may be listed and yet be too old for this torch, lack its driver, or be full."""
    try:
        ones = torch.ones(2, 2, device=name)
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:  # torch asserts that it was built for the device
        return first_line(error).rstrip(".")
    return None


def after_batch(device: torch.device) -> None:
    """MPS compiles and keeps a graph for every shape that it meets, and sentences come in many."""
    if device.type == "mps" and next(_batches) % _MPS_BATCHES == 0:
        torch.mps.empty_cache()


def batch_pieces(device: torch.device) -> int:
    if device.type == "cuda":
        return min(131_072, max(1_024, int(torch.cuda.mem_get_info(device)[0]) // _BYTES_A_PIECE))
    return 8_192 if device.type == "mps" else 1_024  # on a CPU, more are no faster and make cancelling slow


def is_out_of_memory(error: RuntimeError) -> bool:
    """CUDA has a class for it; MPS and the CPU only say so."""
    return isinstance(error, torch.OutOfMemoryError) or any(sign in str(error).lower() for sign in _NO_MEMORY)


def product_rate(device: torch.device, precision: str) -> float:
    """Floating-point operations a second in a bare matrix product of bert-base's widest shape, at best."""
    rows = 512 if device.type == "cpu" else 16_384
    states, weights = (torch.rand(count, 768, device=device, dtype=DTYPES[precision]) for count in (rows, 3072))
    times: list[float] = []
    # The first may have to compile its kernel. A precision that is emulated is not waited for a dozen times.
    while len(times) < 12 and sum(times[1:]) < 0.2:
        start = time.perf_counter()
        torch.nn.functional.linear(states, weights)[0, 0].item()  # reading a value waits for the device
        times.append(time.perf_counter() - start)
    return 2 * rows * 768 * 3072 / min(times)
