"""A run's record. The same immutable value describes a run that is about to start, under way or over."""

from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Array
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.seen import Seen
from explorer.graph.weights import Weights
from explorer.training.diagnostics import Finding, LayerStatistics
from explorer.training.evaluation import Evaluation, Preview
from explorer.training.experiment import Experiment

State = Literal["running", "finished", "stopped", "diverged"]


class Clock(NamedTuple):
    """How much training has been done."""

    steps: int = 0
    samples: int = 0
    seconds: float = 0.0


@dataclass(frozen=True, eq=False)
class Best:
    """The weights that validated best so far."""

    step: int
    weights: Weights
    validation: Evaluation | None
    """None if the run was stopped before there was time to validate."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """What a run needs to go on exactly as if it had not stopped."""

    weights: Weights
    optimizers: dict[str, dict[int, dict[str, Array]]] = field(default_factory=dict)
    """By the parameter group, then by the parameter's place in it."""
    rng: dict[str, Array] = field(default_factory=dict)
    """The generators' states, by kind of device."""
    task: dict[str, Array] = field(default_factory=dict)
    phase: int = 0
    """Which one the optimizers' state belongs to, counted back from the last."""


@dataclass(frozen=True, eq=False)
class Run(Experiment):
    """The record of one training run."""

    number: int = 0
    preprocessing: Preprocessing | None = None
    """Before the start, that of the weights which it starts from, if any."""
    first_rate: float | None = None
    """The hyperparameters hold the latest one."""
    state: State = "running"
    device: str = ""
    clock: Clock = field(default_factory=Clock)
    started_at: Clock = field(default_factory=Clock)
    """Where the run's length counts from. Continuing a finished run moves it up."""
    curves: dict[str, Array] = field(default_factory=dict)
    """Rows of step and value, by names such as 'training loss' and 'validation accuracy'."""
    best: Best | None = None
    test: Evaluation | None = None
    preview: Preview = field(default_factory=Preview)
    checkpoint: Checkpoint | None = None
    pretrains: bool = False
    """Whether any RBMs first learn on their own."""
    statistics: dict[str, LayerStatistics] = field(default_factory=dict)
    """By the layer's key. Like the checkpoint, they are kept for the latest run only."""
    findings: tuple[Finding, ...] = ()
    network: str | None = None
    """The catalog network that its graph began as."""
    note: str = ""
    """What sets it apart in a sweep."""
    title: str = ""
    """The name that the user gave it."""
    seen: Seen | None = None
    """What its weights have been trained on, before this run too. None in projects of format 1."""
    caveat: str = ""
    """What a reader of its scores must know."""
    validation_key: int = 0
    """A hash of the validation targets and keys, which tells whether the data has changed since."""

    @property
    def name(self) -> str:
        return self.title or f"Run {self.number}"

    @property
    def samples_per_second(self) -> float:
        return self.clock.samples / self.clock.seconds if self.clock.seconds else 0.0

    @property
    def best_score(self) -> float:
        """The validation score of the best weights, which compares runs."""
        return self.best.validation.score if self.best and self.best.validation else -inf

    @property
    def held_out(self) -> Evaluation | None:
        """The score of the best weights: on the test split if that was scored, else on validation."""
        return self.test or (self.best.validation if self.best else None)

    @property
    def scores(self) -> tuple[Evaluation | None, Evaluation | None]:
        """Of the best weights, on the validation and test splits."""
        if self.test and self.test.split == "validation":
            return self.test, None
        return self.best.validation if self.best else None, self.test

    @property
    def divergence(self) -> str:
        kept = f"The weights of step {self.best.step:,} are kept" if self.best else "Earlier weights are untouched"
        return (
            f"Training diverged: the loss blew up by step {self.clock.steps:,}. {kept}. "
            f"Try a learning rate below {self.hparams.learning_rate:g}."
        )


class Curves:
    """A run's metrics by step. Rows are only ever appended, so another thread can be handed views instead of copies."""

    def __init__(self, earlier: dict[str, NDArray[np.float64]]) -> None:
        self._buffers = dict(earlier)
        self._lengths = {name: len(rows) for name, rows in earlier.items()}

    def add(self, part: str, step: int, metrics: dict[str, float]) -> None:
        for metric, value in metrics.items():
            name = f"{part} {metric}"
            rows, length = self._buffers.get(name, np.empty((0, 2))), self._lengths.get(name, 0)
            if length == len(rows):
                rows = self._buffers[name] = np.concatenate([rows, np.empty((max(64, length), 2))])
            rows[length] = step, value
            self._lengths[name] = length + 1

    def so_far(self) -> dict[str, NDArray[np.float64]]:
        return {name: rows[: self._lengths[name]] for name, rows in self._buffers.items()}
