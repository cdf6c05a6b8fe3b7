"""A trained network's predictions for rows of numbers, in the units and classes of its target columns."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from explorer.core.wording import number_text
from explorer.data.columns import Column
from explorer.project.project import Project
from explorer.runtime.module import Network, detached, logit_keys
from explorer.training.checks import require_fed
from explorer.training.heads import Head
from explorer.training.outputs import heads_of

_BATCH = 4096


class Predicted(NamedTuple):
    """One target, for every row."""

    column: Column
    values: NDArray[np.float64] | NDArray[np.int64]
    probabilities: NDArray[np.float32] | None = None

    def texts(self) -> list[str]:
        if self.column.categories:
            return [self.column.categories[int(each)] for each in self.values.tolist()]
        return [number_text(each, self.column.std) for each in self.values.tolist()]


class RowNetwork:
    """A trained network with an output for each target column."""

    def __init__(self, project: Project) -> None:
        plan, self._data = project.plan, project.data
        self._network = Network.trained(plan, project.require_usable().weights, logit_keys(plan))
        require_fed(plan, project.data, project.hparams)
        self._heads = heads_of(plan, project.data)[: len(project.data.targets)]

    def predicted(self, samples: NDArray[np.float32]) -> list[Predicted]:
        """Each target's predictions for encoded samples."""
        with torch.inference_mode():
            batches = [self._network(batch) for batch in torch.split(torch.from_numpy(samples), _BATCH)]
            outputs = (torch.cat(each).flatten(1) for each in zip(*batches, strict=True))
            return list(map(_predicted, self._heads, outputs))


def _predicted(head: Head, logits: torch.Tensor) -> Predicted:
    probabilities = detached(head.probabilities(logits)) if head.column.categories else None
    return Predicted(head.column, detached(head.predictions(logits)), probabilities)
