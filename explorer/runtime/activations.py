"""An activation's curve, computed by the very code that runs in the network."""

from typing import NamedTuple

import torch

from explorer.layers.activation import Activation
from explorer.runtime.module import instantiate

_POINTS = 240


class Curve(NamedTuple):
    """An activation function and its derivative, at evenly spaced inputs."""

    inputs: list[float]
    values: list[float]
    derivatives: list[float]


def curve(layer: Activation, reach: float) -> Curve:
    """The curve from -reach to reach."""
    inputs = torch.linspace(-reach, reach, _POINTS, requires_grad=True)
    with_rivals = torch.nn.functional.pad(inputs[:, None], (0, layer.rivals))
    values = instantiate(layer.analyse((1 + layer.rivals,)).code, 1).eval()(with_rivals)[:, 0]
    (derivatives,) = torch.autograd.grad(values.sum(), inputs)
    return Curve(inputs.tolist(), values.tolist(), derivatives.tolist())
