"""Optimizers that look for a low point of one batch's loss. Each gives the point that it found.

What one batch teaches of the curvature misleads on the next, so all that they carry over is one number.
"""

from collections.abc import Callable
from math import isfinite

import torch
from torch import Tensor

from explorer.training.objective import Objective

Search = Callable[[Objective, float], tuple[Tensor, float]]
"""Takes and gives what it carries over, which starts as 1."""

_ENOUGH_DESCENT = 1e-4
_MOST_TRIALS = 20


def line_search(objective: Objective, step_size: float) -> tuple[Tensor, float]:
    """Gradient descent, with the step size that lowers the loss most."""
    return conjugate_gradient(objective, step_size, directions=1)


def conjugate_gradient(objective: Objective, step_size: float, directions: int = 4) -> tuple[Tensor, float]:
    """Polak and Ribière's nonlinear conjugate gradients. Each direction avoids undoing what the one before gained."""
    point = objective.start
    value, gradient = objective.value_and_gradient(point)
    direction = -gradient
    for remaining in reversed(range(directions)):
        if not (found := _lowest_along(objective, point, direction, value, gradient.dot(direction).item(), step_size)):
            break
        point, step_size, earlier = point + found * direction, found, gradient
        if remaining:
            value, gradient = objective.value_and_gradient(point)
            direction = (gradient.dot(gradient - earlier) / earlier.dot(earlier)).clamp(min=0) * direction - gradient
    return point, step_size


def lbfgs(objective: Objective, carried: float, iterations: int = 6) -> tuple[Tensor, float]:
    """Limited-memory BFGS, with a strong Wolfe line search."""
    point = objective.start.clone()

    def closure() -> float:
        value, point.grad = objective.value_and_gradient(point)
        return value

    search = torch.optim.LBFGS([point], max_iter=iterations, max_eval=2 * iterations, line_search_fn="strong_wolfe")
    search.step(closure)  # type: ignore[no-untyped-call]
    return point, carried


def hessian_free(objective: Objective, damping: float, iterations: int = 8) -> tuple[Tensor, float]:
    """Martens's Hessian-free method: Newton's step, without forming the matrix, damped as far as it is mistrusted."""
    point = objective.start
    value, gradient = objective.value_and_gradient(point)
    curvature = objective.curvature(point)
    step = _solved(lambda direction: curvature(direction) + damping * direction, -gradient, iterations)
    promised = -gradient.dot(step).item() / 2
    if not promised > 0:
        return point, damping
    kept = (value - objective.value(point + step)) / promised
    damping = min(1e6, max(1e-4, damping * (2 / 3 if kept > 0.75 else 1 if kept > 0.25 else 3 / 2)))
    return point + (1 if kept > 0 else _lowest_along(objective, point, step, value, -2 * promised, 0.5)) * step, damping


def _solved(times: Callable[[Tensor], Tensor], wanted: Tensor, iterations: int) -> Tensor:
    """The x for which times(x) comes nearest to `wanted`, by linear conjugate gradients."""
    x, residual, direction = torch.zeros_like(wanted), wanted, wanted
    for _ in range(iterations):
        image, size = times(direction), residual.dot(residual)
        if not (bend := direction.dot(image)) > 0:
            break
        x, residual = x + size / bend * direction, residual - size / bend * image
        direction = residual + residual.dot(residual) / size * direction
    return x


def _lowest_along(
    objective: Objective, point: Tensor, direction: Tensor, value: float, descent: float, step_size: float
) -> float:
    """How far to go, or 0 if that way is not downhill. Each trial fits a parabola, whose lowest point is the next."""
    best, lowest = 0.0, value
    for trial in range(_MOST_TRIALS if descent < 0 else 0):
        reached = objective.value(point + step_size * direction)
        if reached < min(lowest, value + _ENOUGH_DESCENT * step_size * descent):
            best, lowest = step_size, reached
        if best and trial:
            break
        bend = reached - value - descent * step_size if isfinite(reached) else 1e30
        step_size *= min(10, max(0.1, -descent * step_size / (2 * bend))) if bend > 0 else 10
    return best


SEARCHES: dict[str, Search] = {
    "line-search": line_search,
    "conjugate-gradient": conjugate_gradient,
    "lbfgs": lbfgs,
    "hessian-free": hessian_free,
}
