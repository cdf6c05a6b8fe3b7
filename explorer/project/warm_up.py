"""Paying torch's start-up costs before the user asks for anything."""

import gc
from typing import NamedTuple

from explorer.training.pace import Pace, measure_pace


class Machine(NamedTuple):
    auto: Pace
    """Of the device that `auto` picks."""
    cpu: Pace
    note: str
    """Why a GPU that is present is not used."""


def pace_of(device: str) -> Pace:
    from explorer.runtime.device import choose_device

    return measure_pace(choose_device(device))


def warm_up() -> Machine:
    import torch._dynamo  # noqa: F401  # the first optimiser or embedding would spend a second on it

    from explorer.runtime import activations  # noqa: F401
    from explorer.runtime.device import choose_device
    from explorer.training import trainer  # noqa: F401

    device = choose_device("auto")
    auto = measure_pace(device)
    gc.freeze()  # spares every later collection the walk through all that
    return Machine(auto, auto if device.torch.type == "cpu" else pace_of("cpu"), device.note)
