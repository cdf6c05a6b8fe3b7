"""The state of torch's random generators, by kind of device."""

import torch

from explorer.core.arrays import Array
from explorer.runtime.module import detached


def rng_state(device: torch.device) -> dict[str, Array]:
    """The state of the CPU's generator, and of the device's own."""
    state = {"cpu": detached(torch.get_rng_state())}
    if device.type != "cpu":
        state[device.type] = detached(torch.get_device_module(device).get_rng_state())
    return state


def set_rng_state(state: dict[str, Array], device: torch.device) -> None:
    """Puts back what `rng_state` gave. The state of another kind of device is left out."""
    for kind, held in state.items():
        if kind == "cpu":
            torch.set_rng_state(torch.from_numpy(held))
        elif kind == device.type:
            torch.get_device_module(device).set_rng_state(torch.from_numpy(held))
