"""The one way to see what happens inside a running network."""

from collections.abc import Callable, Iterable

from torch import Tensor

from explorer.graph.plan import Step


class Tap[T]:
    """A subscription to some steps, made by `Network.tap`. It keeps a summary of the latest tensor of each.

    The tensors are those of the graph as drawn. With `gradients`, a backward pass leaves a summary of theirs too, even
    if the weights need none.
    """

    def __init__(self, keys: Iterable[str], summarize: Callable[[Step, Tensor], T], gradients: bool = False) -> None:
        self.keys, self.wants_gradients, self._summarize = set(keys), gradients, summarize
        self.values: dict[str, T] = {}
        self.gradients: dict[str, T] = {}

    def record(self, step: Step, tensor: Tensor) -> None:
        def record_gradient(gradient: Tensor) -> None:
            self.gradients[step.key] = self._summarize(step, gradient)

        if step.key in self.keys:
            self.values[step.key] = self._summarize(step, tensor.detach())
            if self.wants_gradients:
                tensor.requires_grad_().register_hook(record_gradient)  # type: ignore[no-untyped-call]


def first_sample(_: Step, batch: Tensor) -> Tensor:
    """The summary for a view that shows one input."""
    return batch[0]
