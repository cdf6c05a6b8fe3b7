"""Predicting columns of a table from its others."""

import numpy as np
import torch
from torch import Tensor

from explorer.data.tables.points import REACH, is_planar
from explorer.graph.plan import Step
from explorer.layers.layer import Family
from explorer.runtime.module import detached
from explorer.training.evaluation import Panel, Plane, Preview
from explorer.training.supervised import Supervised

_MOST_POINTS = 600
_GRID, _LINE, _MOST_UNITS, _MOST_LAYERS = 72, 240, 16, 4


class PredictRows(Supervised):
    """Classification or regression on the rows of a table."""

    def preview(self) -> Preview:
        if is_planar(self.dataset.schema):
            return Preview(plane=self._plane())
        return super().preview()

    def _plane(self) -> Plane:
        head, is_line = self.heads[0], self.input_shape == (1,)
        across = torch.linspace(-REACH, REACH, _LINE if is_line else _GRID, device=self.device)
        places = across[:, None] if is_line else torch.cartesian_prod(-across, across).flip(1)
        shape = (1, _LINE) if is_line else (_GRID, _GRID)

        def shaded(step: Step, values: Tensor) -> Panel:
            shown = values[:, :_MOST_UNITS].T.nan_to_num()
            shades = 127.5 + 127.5 * shown / shown.abs().amax(dim=1, keepdim=True).clamp(min=1e-6)
            return Panel(step.path, detached(shades.byte()).reshape(-1, 1, *shape))

        activations = (step for step in self.network.steps if step.node.layer.family is Family.ACTIVATION)
        rows = (step.key for step in activations if step.signal and len(step.signal.shape) == 1)
        hidden = [key for key in rows if key not in self.plan.outputs[0].sources][:_MOST_LAYERS]
        with self.network.tap(hidden, shaded) as tap, self.network.inferring():
            logits = self.network(places)[0].flatten(1).nan_to_num()
        answers = head.probabilities(logits) if head.column.categories else logits
        samples, targets = self.dataset.train.part(slice(_MOST_POINTS))
        points = np.column_stack([samples, targets[:, head.target]])
        return Plane(detached(answers).reshape(*shape, -1), points, tuple(tap.values.values()))
