"""Predicting the next value of a series."""

from math import sqrt

from torch import Tensor

from explorer.training.evaluation import Evaluation
from explorer.training.supervised import Supervised
from explorer.training.task import Check


class Forecast(Supervised):
    """Forecasting: the network reads a window of changes and predicts the next.

    A trend thus never carries it outside what it has seen.
    """

    def _evaluate(self, samples: Tensor, targets: Tensor, check: Check) -> Evaluation:
        scored, column = super()._evaluate(samples, targets, check), self.heads[0].column
        changes = targets[:, 0] * column.std + column.mean
        scored.metrics["rmse of repeating the last value"] = sqrt(changes.square().mean().item())
        return scored
