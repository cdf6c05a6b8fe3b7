"""What a task reports, as plain values that can cross threads and be saved."""

from dataclasses import dataclass
from typing import NamedTuple

from explorer.network.weights import Array


@dataclass(frozen=True, eq=False)
class Evaluation:
    metrics: dict[str, float]
    merit: float
    """Higher is better. It picks the best weights."""
    confusion: Array
    """Counts by true class, then by answer."""
    labels: tuple[str, ...]


class Example(NamedTuple):
    """A picture, and what the network makes of it."""

    pixels: Array
    answer: str
    confidence: float
    truth: str
