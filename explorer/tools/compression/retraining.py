"""Scoring weights that were pruned or shared, and letting them recover in that form."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil

import torch
from torch import Tensor

from explorer.core.arrays import Array
from explorer.data.dataset import Dataset
from explorer.data.seen import Seen
from explorer.graph.weights import Weights
from explorer.runtime.device import choose_device
from explorer.runtime.module import Network
from explorer.tools.compression.pruning import matrices
from explorer.training.evaluation import Evaluation
from explorer.training.hyperparameters import OPTIMIZERS, Hyperparameters
from explorer.training.run import Checkpoint, Run
from explorer.training.task import Check, task_for
from explorer.training.trainer import Trainer

_SHARE_OF_A_RUN, _FEWEST_STEPS, _MOST_STEPS = 1 / 3, 1000, 4000
_SHARING_EFFORT = 0.3
_LEAST_DECAY = 0.3
"""It shrinks the weights that do nothing, so that the next pruning finds them."""
Hold = Callable[[Tensor], object]
Holder = Callable[[Tensor], Hold]
"""Given a matrix as it starts, it makes what puts that matrix back in form."""


class Retraining:
    """The training and scoring of a network while it is compressed.

    `run` is the one that made the weights or, if they came from elsewhere, one that has not started.
    """

    def __init__(self, run: Run, dataset: Dataset, check: Check, steps: int | None = None) -> None:
        self._plan = run.plan
        self._device = choose_device(run.hparams.device, self._plan)
        self._dataset, self._check = dataset, check
        steps = steps or _steps_like(run, run.task.epoch_size(self._plan, dataset))
        hparams = _recovering(run.hparams, steps)
        self._run = Run(run.graph, run.data, hparams, run.number, run.preprocessing, seen=Seen())
        self._scorer = task_for(self._plan, dataset, run.preprocessing, self._device.torch, run.hparams)

    def validate(self, weights: Weights) -> Evaluation:
        self._scorer.network.load(weights)
        return self._scorer.evaluate("validation", self._check)

    def test(self, weights: Weights) -> Evaluation | None:
        self._scorer.network.load(weights)
        is_apart = self._dataset.test or not self._run.task.has_epochs
        return self._scorer.evaluate("test", self._check) if is_apart else None

    def retrain(
        self, weights: Weights, is_shared: bool, progress: Callable[[float], None]
    ) -> tuple[Weights, Evaluation]:
        """The weights that validate best, from those given on, and their score. Zeros stay zero."""
        hparams, holder = self._run.hparams, equals_stay if is_shared else zeros_stay
        if is_shared:
            length, rate = ceil(hparams.length * _SHARING_EFFORT), hparams.learning_rate * _SHARING_EFFORT
            hparams = hparams.changed(length=length, learning_rate=rate, weight_decay=0)
        run = replace(self._run, hparams=hparams, checkpoint=Checkpoint(weights))
        constrain = constraint(matrices(self._plan, weights), holder, self._device.torch)
        dataset = replace(self._dataset, test=None, can_validate=True)
        trainer = Trainer(run, dataset, self._device, self._check, constrain)
        while not trainer.done:
            progress(trainer.progress)
            trainer.step()
        candidates = [weights, best.weights] if (best := trainer.report().best) else [weights]
        if not trainer.diverged:
            candidates.append(trainer.task.network.snapshot())
        return max(((each, self.validate(each)) for each in candidates), key=lambda pair: pair[1].score)


def _steps_like(run: Run, epoch_size: int) -> int:
    hparams = run.hparams
    planned = {"steps": hparams.length, "epochs": hparams.length * ceil(epoch_size / hparams.batch_size)}
    whole = run.clock.steps or planned.get(hparams.unit, _FEWEST_STEPS)
    return ceil(min(whole, _MOST_STEPS, max(_FEWEST_STEPS, whole * _SHARE_OF_A_RUN)))


def _recovering(hparams: Hyperparameters, steps: int) -> Hyperparameters:
    """Always AdamW: a search would count on weights that are then put back to zero."""
    rate = hparams.learning_rate if hparams.optimizer in ("adam", "adamw") else OPTIMIZERS["adamw"].learning_rate
    decay = max(_LEAST_DECAY, hparams.weight_decay)
    hparams = hparams.changed(optimizer="adamw", learning_rate=rate, weight_decay=decay)
    return hparams.changed(schedule="linear", patience=0, length=steps, unit="steps")


def zeros_stay(start: Tensor) -> Hold:
    """A hold that keeps the weights that are zero in `start` at zero."""
    mask = (start != 0).to(start.dtype)
    return lambda weight: weight.mul_(mask)


def equals_stay(start: Tensor) -> Hold:
    """A hold under which zeros stay, and weights that share a value all move by the mean of their steps."""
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
    """A function that applies, to each of these matrices in a network, the hold that `holder` makes of it."""
    holds = {place: holder(torch.tensor(array, device=device)) for place, array in matrices.items()}

    def constrain(network: Network) -> None:
        layers = {step.key: layer for step, layer in network.pairs()}
        for (key, name), hold in holds.items():
            hold(layers[key].get_parameter(name).data)

    return constrain
