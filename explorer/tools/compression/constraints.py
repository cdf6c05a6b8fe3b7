"""Holding weights to their pruned or shared form while they train."""

from collections.abc import Callable

import torch
from torch import Tensor

from explorer.core.arrays import Array
from explorer.runtime.module import Network

Hold = Callable[[Tensor], object]
Holder = Callable[[Tensor], Hold]
"""Given a matrix as it starts, it makes what puts that matrix back in form."""


def zeros_stay(start: Tensor) -> Hold:
    mask = (start != 0).to(start.dtype)
    return lambda weight: weight.mul_(mask)


def equals_stay(start: Tensor) -> Hold:
    """Zeros stay, and weights that share a value all move by the mean of their steps."""
    places = start.nonzero(as_tuple=True)
    centres, codes, counts = torch.unique(start[places], return_inverse=True, return_counts=True)

    def hold(weight: Tensor) -> None:
        # Summing the weights themselves would lose more to rounding than a step moves them.
        steps = weight[places] - centres[codes]
        centres.add_(torch.zeros_like(centres).index_add_(0, codes, steps) / counts)
        weight.zero_()[places] = centres[codes]

    return hold


def constraint(
    matrices: dict[tuple[str, str], Array], holder: Holder, device: torch.device
) -> Callable[[Network], None]:
    holds = {place: holder(torch.tensor(array, device=device)) for place, array in matrices.items()}

    def constrain(network: Network) -> None:
        layers = {step.key: layer for step, layer in network.pairs()}
        for (key, name), hold in holds.items():
            hold(layers[key].get_parameter(name).data)

    return constrain
