"""What a task reports, as plain values that can cross threads and be saved."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Array

_LEAST_ENTROPY = 0.1
"""A small validation set may hold only one class."""
_SHARES = ("accuracy", "exact_match", "precision", "recall", "exploration", "balls_returned")
_TITLES = {"rmse": "RMSE", "mse": "MSE", "chrf": "chrF", "mean_q": "mean Q"}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The metrics of some weights on one split."""

    metrics: dict[str, float]
    score: float
    """Higher is better. It compares runs."""
    confusion: Array | None = None
    """Counts by true class, then by answer."""
    labels: tuple[str, ...] = ()
    cells: Array | None = None
    """For each sample, its place in the confusion matrix, counted along the rows."""
    split: str = "validation"

    @property
    def monitored(self) -> float:
        """The value whose highest picks a run's best weights.

        An overfitted classifier can be accurate while its probabilities are worse than always answering the class
        shares. So its loss counts too, and the more the nearer it comes to the loss of that constant answer.
        """
        if self.confusion is None:
            return self.score
        counts = self.confusion.sum(axis=1)
        shares = counts[counts > 0] / counts.sum()
        entropy = max(_LEAST_ENTROPY, -float(shares @ np.log(shares)))
        return self.metrics["accuracy"] - (self.metrics["loss"] / entropy) ** 2


class Example(NamedTuple):
    """A picture, and what the network makes of it."""

    pixels: Array
    answer: str
    confidence: float
    truth: str


class Passage(NamedTuple):
    """Something that the network read, and what it wrote."""

    given: str
    answer: str
    truth: str | None = None


class Panel(NamedTuple):
    """Equal pictures side by side: pictures × channels × height × width bytes."""

    title: str
    pictures: Array


class Plane(NamedTuple):
    """The network's answer all over the range of its one or two inputs."""

    answers: Array
    """Rows × columns × each class's probability, or the scaled number. One input gives one row."""
    points: Array
    """Some training samples: their scaled inputs, then their target."""
    units: tuple[Panel, ...]
    """What each hidden unit gives there, layer by layer."""


@dataclass(frozen=True, eq=False)
class Preview:
    """What the network does right now, in the few forms that views can draw."""

    examples: tuple[Example, ...] = ()
    passages: tuple[Passage, ...] = ()
    panels: tuple[Panel, ...] = ()
    plane: Plane | None = None
    pairs: Array | None = None
    """Rows of a true number and the predicted one."""


def is_share(metric: str) -> bool:
    """Whether the metric is a share, which is shown as a percentage."""
    return metric.startswith(_SHARES)


def metric_title(metric: str) -> str:
    """A metric's name as the user sees it."""
    name, space, rest = metric.partition(" ")
    return _TITLES.get(name, name.replace("_", " ")) + space + rest


def metric_text(metric: str, value: float, digits: int = 1) -> str:
    """A metric's value as text, in percent if it is a share."""
    if is_share(metric):
        return f"{value:.{digits}%}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{digits + 2}g}"


def score_text(evaluation: Evaluation | None, metric: str) -> str:
    """One metric of an evaluation as text, which is empty if there is no evaluation."""
    return metric_text(metric, evaluation.metrics[metric]) if evaluation else ""
