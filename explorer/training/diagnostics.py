"""What each layer looked like in one training step, and what that says about the run."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from explorer.core.arrays import Array
from explorer.graph.plan import Plan, Step

_VANISHING, _EXPLODING, _HUGE = 1000, 300, 1000
_MOSTLY_DEAD = 0.7


class Histogram(NamedTuple):
    """Counts in equal bins, from the least value to the most."""

    counts: tuple[int, ...]
    least: float
    most: float


class LayerStatistics(NamedTuple):
    """A summary of one layer in one training step."""

    values: Histogram
    weights: Histogram | None = None
    gradient_norm: float | None = None
    """Of its parameters."""
    dead: float | None = None
    """For a ReLU, the share of its units that gave zero for the whole batch."""


class Finding(NamedTuple):
    """Something that is wrong with a run, and what to do about it."""

    title: str
    advice: str
    key: str | None = None
    """Of the layer that shows it most."""


def findings(plan: Plan, statistics: Mapping[str, LayerStatistics], curves: Mapping[str, Array]) -> tuple[Finding, ...]:
    """The troubles that the layer statistics and the curves show."""
    return (*_gradients(plan, statistics), *_dead_units(plan, statistics), *_overfitting(curves))


def _gradients(plan: Plan, statistics: Mapping[str, LayerStatistics]) -> Iterator[Finding]:
    norms = [(step, norm) for step, norm in _gradient_norms(plan.in_use, statistics) if step.macs]
    if not norms:
        return
    (first, early), (last, late), (loudest, largest) = norms[0], norms[-1], max(norms, key=lambda pair: pair[1])
    if largest > _HUGE or largest > max(1, _EXPLODING * late):
        yield Finding(
            "Exploding gradients",
            f"The gradient norm is {largest:,.3g} at {loudest.path}, against {late:.2g} at {last.path}. "
            "Lower the learning rate, set Clip to 1, or add skip connections.",
            loudest.key,
        )
    elif late > _VANISHING * early:
        yield Finding(
            "Vanishing gradients",
            f"The gradient norm is {early:.1g} at {first.path}, against {late:.2g} at {last.path}, so early layers "
            "hardly learn. Use ReLU instead of sigmoid or tanh, or add batch normalisation or skip connections.",
            first.key,
        )


def _dead_units(plan: Plan, statistics: Mapping[str, LayerStatistics]) -> Iterator[Finding]:
    share, key = max(((each.dead or 0, key) for key, each in statistics.items()), default=(0, ""))
    if share > _MOSTLY_DEAD:
        yield Finding(
            "Dead units",
            f"{share:.0%} of the units of {plan.by_key[key].path} gave zero for a whole batch, and get no gradient. "
            "Start again with a lower learning rate, or use Leaky ReLU.",
            key,
        )


def _overfitting(curves: Mapping[str, Array]) -> Iterator[Finding]:
    if len(curves.get("validation loss", ())) < 6 or "training loss" not in curves:
        return
    steps, losses = curves["validation loss"].T
    trained = curves["training loss"]
    lately, lowest = losses[-3:].min(), losses.argmin()
    if lately > 1.2 * losses[lowest] + 0.03 and trained[trained[:, 0] >= steps[-3], 1].mean() < 0.6 * lately:
        yield Finding(
            "Overfitting",
            f"Validation loss has risen from {losses[lowest]:.2f} at step {steps[lowest]:,.0f} to {lately:.2f}, while "
            "training loss fell. Add data, dropout, augmentation or weight decay, or set Patience to stop sooner.",
        )


def gradient_of(step: Step, statistics: Mapping[str, LayerStatistics]) -> float | None:
    """A layer's gradient norm. A block has that of its weakest layer, which any sum or mean would hide."""
    if not statistics:
        return None
    norms = _gradient_norms(step.walk(), statistics)
    # A normalisation's few weights count only where there are no others.
    return min([norm for inner, norm in norms if inner.macs] or [norm for _, norm in norms], default=None)


def _gradient_norms(steps: Iterable[Step], statistics: Mapping[str, LayerStatistics]) -> list[tuple[Step, float]]:
    measured = ((step, statistics[step.key].gradient_norm) for step in steps if step.key in statistics)
    return [(step, norm) for step, norm in measured if norm is not None]
