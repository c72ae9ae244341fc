"""Where a job computes, and how its process is set up."""

import ctypes
import os
import platform

import torch

from tempner.core.errors import TempnerError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def choose_device(name: str | None = None) -> torch.device:
    """The named device, that of TEMPNER_DEVICE, or else a GPU if there is one."""
    name = (
        name or os.environ.get("TEMPNER_DEVICE") or ("cuda" if torch.cuda.is_available() else "cpu")
    )
    kind, _, index = name.partition(":")
    gpus = [str(number) for number in range(torch.cuda.device_count())]
    if name != "cpu" and not (kind == "cuda" and (index or "0") in gpus):
        known = ", ".join(["cpu", *(f"cuda:{number}" for number in gpus)])
        raise TempnerError(f"there is no device {name!r}", remedy=f"This machine has: {known}.")
    return torch.device(name)


def dedicate_process(threads: int) -> None:
    """Settings for a process that does nothing but train or embed."""
    torch.set_num_threads(threads)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # Keep the LSTM's workspaces, instead of faulting their pages in again for every batch.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return str(torch.cpu.get_capabilities().get("cpu_name") or platform.machine())
