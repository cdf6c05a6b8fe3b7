"""How a batch changes the weights."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from explorer.runtime.rng import random_state, set_random_state
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.objective import Objective
from explorer.training.searches import SEARCHES
from explorer.training.task import Batch, Phase, Task
from explorer.training.updates import Following, RuleState


def rule_for(task: Task, phase: Phase, hparams: Hyperparameters) -> "Following | Searching":
    if hparams.optimizer in SEARCHES:
        return Searching(task, phase, hparams)
    return Following(phase, hparams)


class Searching:
    """Goes through the batch several times, always with the same dropout, and updates any statistics only once.

    The learning rate is the share of the way to go, towards the point that was found.
    """

    def __init__(self, task: Task, phase: Phase, hparams: Hyperparameters) -> None:
        self._task, self._phase, self._hparams = task, phase, hparams
        self._carried = 1.0

    def step(self, batch: Batch, rate: float, inspect: Callable[[], None] | None = None) -> dict[str, Tensor]:
        """If it is cancelled half way, everything is as it was before."""
        phase, device = self._phase, self._task.device
        rng, statistics = random_state(device), [(each, each.clone()) for each in self._task.network.buffers()]

        def rewind() -> None:
            set_random_state(rng, device)
            for buffer, before in statistics:
                buffer.data.copy_(before)

        def forward() -> list[Tensor]:
            self._task.check()
            rewind()
            return phase.forward(batch)

        objective = Objective(
            phase.parameters, forward, lambda out: phase.loss(out, batch)[0], self._hparams.weight_decay
        )
        try:
            found, self._carried = SEARCHES[self._hparams.optimizer](objective, self._carried)
        finally:
            objective.move_to(objective.start)
            rewind()
        with torch.set_grad_enabled(bool(inspect)):
            loss, metrics = phase.loss(phase.forward(batch), batch)
        if inspect:
            self._task.network.zero_grad()
            torch.autograd.backward(loss)
            inspect()
        objective.move_to(objective.start.lerp(found, rate))
        return metrics

    def state(self) -> RuleState:
        return {0: {"carried": np.array(self._carried)}}

    def restore(self, state: RuleState) -> None:
        self._carried = float(state[0]["carried"])
