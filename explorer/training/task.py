"""What the training loop asks of a task."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from explorer.core.arrays import Array
from explorer.data.dataset import Dataset, Split
from explorer.data.images.preprocessing import Preprocessing
from explorer.graph.plan import Plan
from explorer.runtime.module import Network, score_keys
from explorer.training.evaluation import Evaluation, Preview
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.memory import is_uploaded
from explorer.training.registry import task_spec

Check = Callable[[], None]
"""Called between batches. It raises to interrupt."""

_EVALUATION_BYTES = 64_000_000
"""Activations per evaluation batch. Larger batches fall out of the processor's cache and run slower."""


class Batch(NamedTuple):
    inputs: tuple[Tensor, ...]
    targets: Tensor
    extras: tuple[Tensor, ...] = ()


class Phase(NamedTuple):
    """A stretch of a run, with weights and a loss of its own."""

    title: str
    parameters: list[Tensor]
    forward: Callable[[Batch], list[Tensor]]
    loss: Callable[[list[Tensor], Batch], tuple[Tensor, dict[str, Tensor]]]
    preview: Callable[[], Preview]


class Task:
    """What the training loop asks of a task. `preprocessing` is given for pictures."""

    epoch_size: int
    validation_size: int
    validation_interval: int | None = None
    """In steps, where the size says nothing of the cost."""

    def __init__(
        self,
        plan: Plan,
        dataset: Dataset,
        device: torch.device,
        hparams: Hyperparameters,
        preprocessing: Preprocessing | None,
    ) -> None:
        self.plan, self.dataset, self.device, self.hparams = plan, dataset, device, hparams
        self.preprocessing = preprocessing
        self.network = Network(plan, score_keys(plan)).place(device)
        self.epoch_size, self.validation_size = (
            task_spec(hparams.task).epoch_size(plan, dataset),
            dataset.validation.size,
        )
        self.evaluation_batch = int(np.clip(_EVALUATION_BYTES // plan.activation_bytes, 4, 1024))
        self.progress = 0.0
        """Of the run, from 0 to 1. The loop keeps it and `hparams` up to date."""
        self.check: Check = lambda: None
        """For a step that takes long."""
        self.setup()

    def setup(self) -> None:
        """Prepares whatever else the task needs."""

    def main_phase(self) -> Phase:
        learning: list[Tensor] = [each for each in self.network.parameters() if each.requires_grad]
        return Phase("", learning, lambda batch: self.network(*batch.inputs), self.loss, self.preview)

    def batch(self, seen: int, size: int) -> Batch:
        """The one that follows `seen` samples. A resumed run must get the same."""
        raise NotImplementedError

    def loss(self, outputs: list[Tensor], batch: Batch) -> tuple[Tensor, dict[str, Tensor]]:
        """What to lower, and the batch's metrics as means."""
        raise NotImplementedError

    def validate(self, check: Check) -> Evaluation:
        raise NotImplementedError

    def test(self, check: Check) -> Evaluation | None:
        """The last word on the best weights."""
        raise NotImplementedError

    def preview(self) -> Preview:
        raise NotImplementedError

    def after_step(self) -> None:
        """Called once the weights have changed."""

    def state(self) -> dict[str, Array]:
        """Whatever `batch` depends on besides its arguments, for going on after a stop."""
        return {}

    def restore(self, state: dict[str, Array]) -> None:
        """Called once the weights are in place. The state is empty for a new run."""

    def resident(self, split: Split) -> tuple[Tensor, Tensor]:
        """On the device if it is small enough. On the CPU, nothing is copied."""
        place = self.device if is_uploaded(split) else torch.device("cpu")
        inputs, targets = (torch.from_numpy(np.require(each, requirements="W")).to(place) for each in split)
        return inputs, targets

    def rng(self, *occasion: int) -> np.random.Generator:
        return np.random.default_rng([self.hparams.seed, *occasion])


def task_for(
    plan: Plan, dataset: Dataset, preprocessing: Preprocessing | None, device: torch.device, hparams: Hyperparameters
) -> Task:
    """The task that the hyperparameters name, ready to train or score."""
    return task_spec(hparams.task).task.get()(plan, dataset, device, hparams, preprocessing)
