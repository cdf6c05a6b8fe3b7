"""One batch's loss as a function of all the weights in a row, for optimizers that try several points in a step."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

_NUDGE = 1e-3


class Objective:
    """A loss as a function of a point: all the parameters in a row. `forward` must give repeatable outputs."""

    def __init__(
        self,
        parameters: Sequence[Tensor],
        forward: Callable[[], list[Tensor]],
        loss: Callable[[list[Tensor]], Tensor],
        weight_decay: float = 0,
    ) -> None:
        self._parameters, self._forward, self._loss, self._decay = parameters, forward, loss, weight_decay
        self.start = _joined([each.detach() for each in parameters])

    def move_to(self, point: Tensor) -> None:
        for parameter, values in zip(self._parameters, self.shaped(point), strict=True):
            parameter.data.copy_(values)

    def shaped(self, row: Tensor) -> list[Tensor]:
        pieces = torch.split(row, [each.numel() for each in self._parameters])
        return [piece.view(each.shape) for piece, each in zip(pieces, self._parameters, strict=True)]

    def value(self, point: Tensor) -> float:
        with torch.no_grad():
            return self._loss(self._outputs_at(point)).item() + self._penalty(point)

    def value_and_gradient(self, point: Tensor) -> tuple[float, Tensor]:
        with torch.enable_grad():
            loss = self._loss(self._outputs_at(point))
        gradient = _joined(torch.autograd.grad(loss, self._parameters, materialize_grads=True))
        return loss.item() + self._penalty(point), gradient.add_(point, alpha=self._decay)

    def curvature(self, point: Tensor) -> Callable[[Tensor], Tensor]:
        """Multiplies by the Gauss-Newton matrix there, which unlike the Hessian never curves downwards.

        The outputs' response comes from a small nudge, since fast attention and LSTM kernels have no second derivative.
        """
        outputs = self._outputs_at(point)
        ends = [each.detach().requires_grad_() for each in outputs]
        errors = torch.autograd.grad(self._loss(ends), ends, create_graph=True)
        reach = _NUDGE * max(1.0, point.norm().item())

        def times(direction: Tensor) -> Tensor:
            nudge = reach / direction.norm().clamp(min=1e-20)
            with torch.no_grad():
                nudged = self._outputs_at(point + nudge * direction)
                response = [(after - before) / nudge for after, before in zip(nudged, ends, strict=True)]
            self.move_to(point)
            pull = torch.autograd.grad(errors, ends, response, retain_graph=True, materialize_grads=True)
            back = torch.autograd.grad(outputs, self._parameters, pull, retain_graph=True, materialize_grads=True)
            return _joined(back).add_(direction, alpha=self._decay)

        return times

    def _outputs_at(self, point: Tensor) -> list[Tensor]:
        self.move_to(point)
        return self._forward()

    def _penalty(self, point: Tensor) -> float:
        return self._decay / 2 * point.dot(point).item() if self._decay else 0


def _joined(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([each.flatten() for each in tensors])
