"""Where a job computes, and how its process is set up."""

import os
import platform

import torch

from tempner.core.errors import TempnerError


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


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return str(torch.cpu.get_capabilities().get("cpu_name") or platform.machine())


def bfloat16_pays(device: torch.device, *, encoder: bool = False) -> bool:
    """Only in hardware. On a GPU, LSTMs this small wait for kernel launches, not arithmetic."""
    if device.type == "cuda":
        return encoder and torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
