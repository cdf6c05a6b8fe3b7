"""What the training loop asks of a task."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from explorer.core.arrays import Array
from explorer.data.dataset import Dataset, Split
from explorer.data.images.preprocessing import Preprocessing
from explorer.graph.plan import Plan
from explorer.runtime.module import Network, logit_keys
from explorer.training.checks import is_uploaded
from explorer.training.evaluation import Evaluation, Preview
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.registry import task_spec

Check = Callable[[], None]
"""Called between batches. It raises to interrupt."""
Metrics = dict[str, Tensor]
"""Means over a batch, by name. They are plotted, and the one called loss tells when a run has diverged."""
Forward = Callable[[], list[Tensor]]
Loss = Callable[[list[Tensor]], tuple[Tensor, Metrics]]
Optimize = Callable[[str, Forward, Loss], Metrics]
"""Steps the optimizer of that parameter group to lower `loss(forward())`. A search calls both several times."""
SplitName = Literal["validation", "test"]

ALL = "all"
"""The name of the parameter group, where there is only one."""

_EVALUATION_BYTES = 64_000_000
"""Activations per evaluation batch. Larger batches fall out of the processor's cache and run slower."""


class Batch(NamedTuple):
    """The samples of one training step."""

    inputs: tuple[Tensor, ...]
    targets: Tensor
    extras: tuple[Tensor, ...] = ()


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
        self.network = Network(plan, logit_keys(plan)).place(device)
        self.epoch_size = task_spec(hparams.task).epoch_size(plan, dataset)
        self.validation_size = dataset.validation.size
        self.evaluation_batch = int(np.clip(_EVALUATION_BYTES // plan.activation_bytes, 4, 1024))
        self.has_test = dataset.test is not None
        """Whether it can evaluate the test split."""
        self.progress = 0.0
        """Of the run, from 0 to 1. The loop keeps it and `hparams` up to date."""
        self.check: Check = lambda: None
        """For a step that takes long."""
        self.setup()

    def setup(self) -> None:
        """Prepares whatever else the task needs."""

    def parameter_groups(self) -> dict[str, list[Tensor]]:
        """The parameters that learn, by the name of their group. Each group has an optimizer of its own."""
        return {ALL: [each for each in self.network.parameters() if each.requires_grad]}

    def batch(self, seen: int, size: int) -> Batch:
        """The batch that follows `seen` samples. A resumed run must get the same."""
        raise NotImplementedError

    def training_step(self, batch: Batch, optimize: Optimize) -> Metrics:
        """Learns from one batch, by calling `optimize` for each group that is due."""
        return optimize(ALL, lambda: self.network(*batch.inputs), lambda outputs: self.loss(outputs, batch))

    def loss(self, outputs: list[Tensor], batch: Batch) -> tuple[Tensor, Metrics]:
        """What the usual training step lowers, and the batch's metrics."""
        raise NotImplementedError

    def evaluate(self, split: SplitName, check: Check) -> Evaluation:
        """The metrics on held-out data. Validation picks the best weights, and those alone are tested."""
        raise NotImplementedError

    def preview(self) -> Preview:
        """What the network does right now, for the Train page."""
        raise NotImplementedError

    def state(self) -> dict[str, Array]:
        """Whatever `batch` depends on besides its arguments, for going on after a stop."""
        return {}

    def restore(self, state: dict[str, Array]) -> None:
        """Called once the weights are in place. The state is empty for a new run."""

    def resident(self, split: Split) -> tuple[Tensor, Tensor]:
        """A split as tensors, on the device if it is small enough. On the CPU, nothing is copied."""
        place = self.device if is_uploaded(split) else torch.device("cpu")
        inputs, targets = (torch.from_numpy(np.require(each, requirements="W")).to(place) for each in split)
        return inputs, targets

    def rng(self, *occasion: int) -> np.random.Generator:
        """A generator that is the same whenever the seed and the `occasion` are."""
        return np.random.default_rng([self.hparams.seed, *occasion])


def task_for(
    plan: Plan, dataset: Dataset, preprocessing: Preprocessing | None, device: torch.device, hparams: Hyperparameters
) -> Task:
    """The task that the hyperparameters name, ready to train or score."""
    return task_spec(hparams.task).task.get()(plan, dataset, device, hparams, preprocessing)


class EpochTask(Task):
    """A task whose batches are the training samples, in a new order for each epoch."""

    def setup(self) -> None:
        self.input_shape = self.plan.input_shape
        self._train, self.validation = self.resident(self.dataset.train), self.resident(self.dataset.validation)
        self._shuffled: tuple[int, Tensor] | None = None

    def prepared(self, samples: Tensor, training: bool = False) -> Tensor:
        """Rows of the dataset as the network's input."""
        return samples

    def batch(self, seen: int, size: int) -> Batch:
        epoch, start = divmod(seen, self.epoch_size)
        # Batch normalisation cannot learn from one sample, so a last one left over joins the batch before it.
        leftover = size > 1 and self.epoch_size - start == size + 1
        chosen = self._order(epoch)[start : start + size + leftover]
        samples, targets = (each.index_select(0, chosen).to(self.device) for each in self._train)
        return Batch((self.prepared(samples, training=True),), targets)

    def _order(self, epoch: int) -> Tensor:
        if not self._shuffled or self._shuffled[0] != epoch:
            order = torch.from_numpy(self.rng(epoch).permutation(self.epoch_size))
            self._shuffled = epoch, order.to(self._train[0].device)
        return self._shuffled[1]
