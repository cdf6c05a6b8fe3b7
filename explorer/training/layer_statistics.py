"""Measuring every layer during one ordinary training step, which it leaves as it would have been."""

import torch
from torch import Tensor

from explorer.graph.plan import Step
from explorer.layers.activation import ReLU, ReLU6
from explorer.runtime.module import Network
from explorer.training.diagnostics import Histogram, LayerStatistics

_BINS, _MOST_COUNTED = 24, 4000
_FEWEST_TO_CALL_DEAD = 32
_LARGEST = 1e30


class Examination:
    """From its making until `conclude`, it sees what each layer gives."""

    def __init__(self, network: Network) -> None:
        self.statistics: dict[str, LayerStatistics] = {}
        self._network = network
        network.watch = self._look

    def conclude(self) -> None:
        self._network.watch = None
        for step, layer in self._network.pairs():
            if (weight := next(layer.parameters(), None)) is not None and step.key in self.statistics:
                slopes = [each.grad for each in layer.parameters() if each.grad is not None]
                size = torch.nn.utils.get_total_norm(slopes).nan_to_num(_LARGEST, _LARGEST).item() if slopes else None
                self.statistics[step.key] = self.statistics[step.key]._replace(
                    weights=_histogram(weight), gradient=size
                )

    def _look(self, step: Step, values: Tensor) -> None:
        if not torch.is_grad_enabled():
            return
        dead, values = None, values.detach()
        if isinstance(step.node.layer, ReLU | ReLU6):
            unit_axis = 2 if values.dim() == 3 and not (step.signal and step.signal.field) else 1
            if values.numel() >= _FEWEST_TO_CALL_DEAD * values.size(unit_axis):
                others = [axis for axis in range(values.dim()) if axis != unit_axis]
                dead = (values.amax(dim=others) <= 0).float().mean().item()
        self.statistics[step.key] = LayerStatistics(_histogram(values), dead=dead)


def _histogram(values: Tensor) -> Histogram:
    """The range is that of all the values, and the counts are those of a sample."""
    values = values.detach()
    rows = values[:: max(1, values.numel() // (8 * _MOST_COUNTED))].flatten()
    some = torch.cat([rows[:: len(rows) // _MOST_COUNTED | 1], torch.stack([values.amin(), values.amax()])])
    # MPS has no float64, and cannot convert to it on the way out either.
    counts, edges = some.cpu().double().nan_to_num(0, _LARGEST, -_LARGEST).histogram(_BINS)
    return Histogram(tuple(counts.long().tolist()), edges[0].item(), edges[-1].item())
