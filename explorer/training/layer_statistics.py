"""Measuring every layer during one ordinary training step, which it leaves as it would have been."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from explorer.graph.plan import Step
from explorer.layers.activation import ReLU, ReLU6
from explorer.runtime.module import Network
from explorer.training.diagnostics import Histogram, LayerStatistics

_BINS, _MOST_COUNTED = 24, 4000
_FEWEST_TO_CALL_DEAD = 32
_LARGEST = 1e30


@contextmanager
def measuring(network: Network, parameters: list[Tensor], statistics: dict[str, LayerStatistics]) -> Iterator[None]:
    """Encloses a forward and a backward pass, and enters each layer that ran in `statistics`, by its key.

    Only the gradients of `parameters` count, so another optimizer's pass keeps the norms of its own layers.
    """
    with network.tap((step.key for step in network.steps), _of_values) as tap:
        yield
    gradients = {each: each.grad for each in parameters if each.grad is not None}
    for step, layer in network.pairs():
        if found := tap.values.get(step.key):
            weight, norm = next(layer.parameters(), None), statistics.get(step.key, found).gradient_norm
            if own := [gradients[each] for each in layer.parameters() if each in gradients]:
                norm = torch.nn.utils.get_total_norm(own).nan_to_num(_LARGEST, _LARGEST).item()
            weights = None if weight is None else _histogram(weight)
            statistics[step.key] = found._replace(weights=weights, gradient_norm=norm)


def _of_values(step: Step, values: Tensor) -> LayerStatistics:
    dead = None
    if isinstance(step.node.layer, ReLU | ReLU6):
        unit_axis = 2 if values.dim() == 3 and not (step.signal and step.signal.field) else 1
        if values.numel() >= _FEWEST_TO_CALL_DEAD * values.size(unit_axis):
            others = [axis for axis in range(values.dim()) if axis != unit_axis]
            dead = (values.amax(dim=others) <= 0).float().mean().item()
    return LayerStatistics(_histogram(values), dead=dead)


def _histogram(values: Tensor) -> Histogram:
    """The range is that of all the values, and the counts are those of a sample."""
    values = values.detach()
    rows = values[:: max(1, values.numel() // (8 * _MOST_COUNTED))].flatten()
    some = torch.cat([rows[:: len(rows) // _MOST_COUNTED | 1], torch.stack([values.amin(), values.amax()])])
    # MPS has no float64, and cannot convert to it on the way out either.
    counts, edges = some.cpu().double().nan_to_num(0, _LARGEST, -_LARGEST).histogram(_BINS)
    return Histogram(tuple(counts.long().tolist()), edges[0].item(), edges[-1].item())
