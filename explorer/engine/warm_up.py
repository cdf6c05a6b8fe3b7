"""Paying torch's start-up costs before the user asks for anything."""

import gc


def warm_up() -> tuple[str, str]:
    """The name of the device that `auto` picks, and why not the GPU, if one failed."""
    import torch

    from explorer.engine import activations, predicting  # noqa: F401
    from explorer.training import trainer  # noqa: F401
    from explorer.training.device import choose_device

    # The first optimiser imports another second's worth of modules.
    torch.optim.SGD([torch.zeros(1, requires_grad=True)])
    device = choose_device("auto")
    gc.freeze()  # spares every later collection the walk through all that
    return device.name, device.note
