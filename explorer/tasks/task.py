"""What the training loop asks of a task."""

from collections.abc import Callable
from typing import Protocol

from torch import Tensor

from explorer.network.module import Network
from explorer.tasks.results import Evaluation, Example


class Task(Protocol):
    network: Network
    epoch_size: int
    validation_size: int

    def loss(self, seen: int, batch_size: int) -> tuple[Tensor, dict[str, Tensor], int]:
        """For the batch that follows `seen` samples: the loss, metrics summed over it, and its size."""

    def validate(self, check: Callable[[], None]) -> Evaluation:
        """`check` is called between batches, and raises to interrupt."""

    def test(self, check: Callable[[], None]) -> Evaluation | None: ...

    def preview(self) -> tuple[Example, ...]: ...
