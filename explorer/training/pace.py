"""A device's speed, the time that it predicts for a run, and paying torch's start-up costs ahead of one."""

from __future__ import annotations

import gc
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from explorer.data.dataset import Schema
from explorer.graph.plan import Plan
from explorer.training.hyperparameters import OPTIMIZERS, Hyperparameters
from explorer.training.registry import task_spec

if TYPE_CHECKING:
    from explorer.runtime.device import Device

# Fitted to training steps of the catalog's networks, with tests/benchmarks/estimates.py.
_PASSES_OVER_ACTIVATIONS = 20
_PASSES_OVER_WEIGHTS = 50
_SECONDS_PER_LAYER = 250e-6


class Pace(NamedTuple):
    """The measured speed of a device."""

    device: str
    macs: float
    """Multiply-adds a second, in a convolution."""
    bytes: float
    """Bytes a second, through an activation function."""

    def step_seconds(self, plan: Plan, batch_size: int) -> float:
        """The backward pass costs twice the forward one, from the first layer that learns onwards."""
        learning: set[str] = set()
        seconds = 0.0
        for step in plan.in_use:
            if (step.parameters and not step.frozen) or learning.intersection(step.sources):
                learning.add(step.key)
            forward = step.macs / self.macs + _PASSES_OVER_ACTIVATIONS / 3 * step.activation_bytes / self.bytes
            seconds += (3 if step.key in learning else 1) * (batch_size * forward + _SECONDS_PER_LAYER / 3)
            seconds += (not step.frozen) * _PASSES_OVER_WEIGHTS * 4 * step.parameters / self.bytes
        return seconds

    def run_seconds(self, plan: Plan, hparams: Hyperparameters, data: Schema, samples: int) -> float:
        """`samples` is the size of an epoch."""
        batch_size = min(hparams.batch_size, samples)
        steps = hparams.length * samples / batch_size if hparams.unit == "epochs" else hparams.length
        each = OPTIMIZERS[hparams.optimizer].passes * self.step_seconds(plan, batch_size)
        each = task_spec(hparams.task).step_seconds(each, hparams, data)
        return hparams.length if hparams.unit == "seconds" else steps * each


def measure_pace(device: Device) -> Pace:
    """Measures a device's speed. It takes about a tenth of a second, and draws no random numbers."""
    import torch

    def quickest(work: Callable[[], torch.Tensor]) -> float:
        times = []
        for _ in range(6):
            start = perf_counter()
            work()[0, 0, 0, 0].item()  # waits for a GPU
            times.append(perf_counter() - start)
        return min(times)

    batch = 4 if device.torch.type == "cpu" else 256
    pictures = torch.ones(batch, 128, 28, 28, device=device.torch).contiguous(memory_format=torch.channels_last)
    filters = torch.ones(128, 128, 3, 3, device=device.torch).contiguous(memory_format=torch.channels_last)
    large = pictures.repeat(24, 1, 1, 1) if device.torch.type == "cpu" else pictures
    macs = filters.numel() * batch * 28 * 28 / quickest(lambda: torch.conv2d(pictures, filters, padding=1))
    return Pace(device.name, macs, large.nbytes / quickest(large.relu_))


class Machine(NamedTuple):
    """The speeds of this machine's devices."""

    auto: Pace
    """Of the device that `auto` picks."""
    cpu: Pace
    note: str
    """Why a GPU that is present is not used."""


def pace_of(device: str) -> Pace:
    """The measured speed of the device that this value of the `device` hyperparameter asks for."""
    from explorer.runtime.device import choose_device

    return measure_pace(choose_device(device))


def warm_up() -> Machine:
    """Imports what training needs ahead of time, and measures this machine's devices."""
    import torch._dynamo  # noqa: F401  # the first optimiser or embedding would spend a second on it

    from explorer.runtime import activations  # noqa: F401
    from explorer.runtime.device import choose_device
    from explorer.training import trainer  # noqa: F401

    device = choose_device("auto")
    auto = measure_pace(device)
    gc.freeze()  # spares every later collection the walk through all that
    return Machine(auto, auto if device.torch.type == "cpu" else pace_of("cpu"), device.note)
