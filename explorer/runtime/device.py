"""Which processor trains."""

import os
import subprocess
from functools import cache
from typing import NamedTuple

import psutil
import torch

from explorer.core.errors import UserError
from explorer.graph.plan import Plan
from explorer.layers.activation import RReLU


class Device(NamedTuple):
    """A processor to train on, and its name for the user."""

    torch: torch.device
    name: str
    note: str = ""
    """Why a GPU that is present is not used."""

    def free_bytes(self) -> int:
        if self.torch.type == "cuda":
            cached = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
            return torch.cuda.mem_get_info()[0] + cached
        return psutil.virtual_memory().available


def choose_device(wanted: str, plan: Plan | None = None) -> Device:
    """The device that the `device` hyperparameter asks for. With a `plan`, it is one that can run all of its layers."""
    cpu = Device(torch.device("cpu"), "CPU")
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if wanted == "cpu":
        return cpu
    kind = wanted if wanted != "auto" else "mps" if present["mps"] and not present["cuda"] else "cuda"
    if not present[kind]:
        reason = _why_card_is_unused() if kind == "cuda" else ""
    elif kind == "mps" and plan and (paths := [s.path for s in plan.in_use if isinstance(s.node.layer, RReLU)]):
        return cpu._replace(note=f"Torch cannot run RReLU ({paths[0]}) on an Apple GPU. Using the CPU.")
    else:
        try:
            return _tried(kind)
        except (RuntimeError, AssertionError) as error:
            first_line = str(error).partition("\n")[0].rstrip(".")
            reason = f"{kind.upper()} is present, but its first operation failed: {first_line}."
    if wanted == "auto":
        return cpu._replace(note=reason and f"{reason} Using the CPU.")
    raise UserError(
        reason or f"{kind.upper()} is not available: there is no such GPU, or this torch was built without it."
    )


def _why_card_is_unused() -> str:
    """Empty if there is no NVIDIA card."""
    if not (card := _nvidia_card()):
        return ""
    if not torch.version.cuda:
        return f"This torch was built without CUDA, so it cannot use the {card}. Install a CUDA build from pytorch.org."
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return f"CUDA_VISIBLE_DEVICES hides the {card}."
    return (
        f"This torch needs a driver for CUDA {torch.version.cuda.partition('.')[0]} to use the {card}. "
        "Update the driver, or install a torch for an older CUDA from pytorch.org."
    )


@cache
def _nvidia_card() -> str:
    """The first card's name, as its driver gives it."""
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        names = subprocess.run(command, capture_output=True, check=True, timeout=5, creationflags=no_console).stdout
    except (OSError, subprocess.SubprocessError):
        return ""
    return names.decode(errors="replace").partition("\n")[0].strip()


def _tried(kind: str) -> Device:
    """Drivers report GPUs that this torch has no kernels for, so only running something tells."""
    one = torch.ones(1, 1, 1, 1, device=kind)
    torch.conv2d(one, one).item()
    return Device(torch.device(kind), torch.cuda.get_device_name() if kind == "cuda" else "Apple GPU")
