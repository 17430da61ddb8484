"""No GPU is needed: one is listed, and made to work or to fail."""

import pytest
import torch

from ssud_core import SSUDError
from ssud_core.model import devices, language_model
from ssud_core.model.hub import locate

TOO_OLD = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def listed(monkeypatch):
    def make(cuda=0, mps=False, fault=None):
        ones = torch.ones

        def on_device(*shape, device):
            if fault and device != "cpu":
                raise RuntimeError(f"{fault}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
            return ones(*shape)

        monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
        monkeypatch.setattr(torch, "ones", on_device)

    devices._or_the_cpu.cache_clear()
    yield make
    devices._or_the_cpu.cache_clear()


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(1, True, "cuda"), (0, True, "mps"), (0, False, "cpu")])
def test_auto_takes_an_accelerator_that_works(listed, caplog, cuda, mps, chosen):
    listed(cuda, mps)
    assert devices.choose_device("auto").type == chosen
    assert caplog.messages == []


def test_auto_falls_back_with_one_warning_and_a_named_device_is_refused(listed, caplog):
    listed(cuda=1, fault=TOO_OLD)
    assert [devices.choose_device("auto").type for _ in range(2)] == ["cpu", "cpu"]
    assert caplog.messages == [f"ssud: Warning: the cuda device cannot be used ({TOO_OLD}), so the CPU is used."]
    with pytest.raises(SSUDError, match=r"cuda device cannot be used .*no kernel image.* Choose cpu \(--device\)\.$"):
        devices.choose_device("cuda")


@pytest.mark.parametrize(
    ("text", "is_memory"),
    [
        ("MPS backend out of memory (MPS allocated: 9.01 GB)", True),
        ("Invalid buffer size: 14.83 GB", True),
        ("Insufficient Memory (00000008:kIOGPUCommandBufferCallbackErrorOutOfMemory)", True),
        ("Failed to allocate private MTLBuffer for size 1024", True),
        ("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`", True),
        ("DefaultCPUAllocator: not enough memory: you tried to allocate 8 bytes.", True),
        ("CUDA error: an illegal memory access was encountered", False),
    ],
)
def test_running_out_of_memory_is_recognised(text, is_memory):
    assert devices.is_out_of_memory(RuntimeError(text)) == is_memory


def test_the_cache_of_mps_is_emptied_now_and_then(monkeypatch):
    emptied = []
    monkeypatch.setattr(torch.mps, "empty_cache", lambda: emptied.append(1))
    for kind in ("cpu", "mps") * 100:
        devices.after_batch(torch.device(kind))
    assert len(emptied) == 2


def test_batches_are_sized_to_the_memory_that_the_weights_leave(tiny, monkeypatch):
    free, load = [3_000_000_000], language_model.bert_stack

    def filling(*arguments):
        free[0] -= 2_400_000_000
        return load(*arguments)

    monkeypatch.setattr(language_model, "bert_stack", filling)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (free[0], 3_000_000_000))
    monkeypatch.setattr(language_model, "batch_pieces", lambda _: devices.batch_pieces(torch.device("cuda")))
    assert language_model.LanguageModel.load(locate(tiny), device="cpu").batch_pieces == 2_000
