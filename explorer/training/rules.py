"""How a loss changes one group of parameters: along its gradient, or by a search."""

from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import Tensor

from explorer.runtime.rng import rng_state, set_rng_state
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.objective import Objective
from explorer.training.searches import SEARCHES
from explorer.training.task import Forward, Loss, Metrics, Task
from explorer.training.updates import LeanAdam, OptimizerState, TorchUpdate

Measuring = AbstractContextManager[None] | None
"""Encloses one forward and backward pass."""


class GradientRule:
    """An optimizer that takes one step for one gradient."""

    def __init__(self, parameters: list[Tensor], hparams: Hyperparameters) -> None:
        self.parameters, self._clip = parameters, hparams.clip
        self._update = (LeanAdam if hparams.optimizer in ("adam", "adamw") else TorchUpdate)(parameters, hparams)
        self.state, self.restore = self._update.state, self._update.restore

    def step(self, forward: Forward, loss: Loss, rate: float, measuring: Measuring) -> Metrics:
        with measuring or nullcontext():
            value, metrics = loss(forward())
            _backward(value, self.parameters)
        if self._clip:
            torch.nn.utils.clip_grad_norm_(self.parameters, self._clip)
        self._update.step(rate)
        return metrics


class SearchRule:
    """An optimizer that goes through the batch several times, with the same dropout, and updates any buffers once.

    The learning rate is the share of the way to go, towards the point that was found.
    """

    def __init__(self, parameters: list[Tensor], hparams: Hyperparameters, task: Task, interruptible: bool) -> None:
        self.parameters, self._hparams, self._task = parameters, hparams, task
        self._interruptible = interruptible
        self._carried = 1.0

    def step(self, forward: Forward, loss: Loss, rate: float, measuring: Measuring) -> Metrics:
        """If it is cancelled half way, everything is as it was before."""
        device = self._task.device
        rng, buffers = rng_state(device), [(each, each.clone()) for each in self._task.network.buffers()]

        def rewind() -> None:
            set_rng_state(rng, device)
            for buffer, before in buffers:
                buffer.data.copy_(before)

        def trial() -> list[Tensor]:
            if self._interruptible:
                self._task.check()
            rewind()
            return forward()

        objective = Objective(self.parameters, trial, lambda outputs: loss(outputs)[0], self._hparams.weight_decay)
        try:
            found, self._carried = SEARCHES[self._hparams.optimizer](objective, self._carried)
        finally:
            objective.move_to(objective.start)
            rewind()
        with measuring or torch.no_grad():
            value, metrics = loss(forward())
            if measuring:
                _backward(value, self.parameters)
        objective.move_to(objective.start.lerp(found, rate))
        return metrics

    def state(self) -> OptimizerState:
        return {0: {"carried": np.array(self._carried)}}

    def restore(self, state: OptimizerState) -> None:
        self._carried = float(state[0]["carried"])


def _backward(loss: Tensor, parameters: list[Tensor]) -> None:
    for parameter in parameters:
        parameter.grad = None
    torch.autograd.backward(loss)
