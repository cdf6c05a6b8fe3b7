"""Weights, held apart from any module as arrays that nobody writes to."""

from collections.abc import Mapping, Sequence
from math import prod

import ml_dtypes
import numpy as np

from explorer.core.arrays import Array
from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.graph.plan import Plan, Step
from explorer.layers.analysis import Shape
from explorer.layers.layer import Family

Weights = dict[str, dict[str, Array]]
"""By step key, then by torch's name for the tensor. Each keeps the dtype that it came in."""

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)


def is_floating(array: Array) -> bool:
    """Whether the array holds floating-point numbers, bfloat16 included."""
    return bool(array.dtype.kind == "f" or array.dtype == BFLOAT16)


def as_float32(tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The tensors as networks compute with them. Counters stay whole numbers."""
    return {name: each.astype(np.float32, copy=False) if is_floating(each) else each for name, each in tensors.items()}


def fits(step: Step, weights: Weights) -> bool:
    """Whether the weights hold exactly the step's tensors, in the right shapes."""
    held = weights.get(step.key, {})
    return step.analysis is not None and step.analysis.tensors == {name: held[name].shape for name in held}


def untrained(plan: Plan, weights: Weights) -> list[Step]:
    """The layers in use that need weights and have none of the right shape."""
    return [step for step in plan.in_use if step.parameters and not fits(step, weights)]


def require_finite(plan: Plan, weights: Weights) -> None:
    """Refuses weights that hold NaN or infinity in a layer that is in use."""
    broken = [
        step.path
        for step in plan.in_use
        if not all(np.isfinite(array).all() for array in weights.get(step.key, {}).values())
    ]
    if broken:
        raise UserError(f"The weights of {listing(broken)} hold NaN or infinity, as after training that diverged.")


def head_keys(plan: Plan) -> set[str]:
    """The layers that stand for particular classes: all from each output back to its last products."""
    reached = {output.key for output in plan.outputs}
    for step in reversed(plan.layers):
        if step.key in reached and not step.macs:
            reached.update(step.sources)
    return reached


def reader_keys(plan: Plan) -> set[str]:
    """The layers that stand for particular characters or columns: all from each input on to its first weights."""
    reached = {step.key for step in plan.inputs}
    for step in plan.layers:
        if any(source in reached and not plan.by_key[source].parameters for source in step.sources):
            reached.add(step.key)
    return reached


def tensors_of(step: Step, weights: Weights) -> dict[str, Array]:
    """The tensors that a step runs with, in float32, those that it shares included."""
    if step.shares_all:
        return as_float32(weights[str(step.tied_to)])
    own = weights.get(step.key, {}) if step.parameters else {}
    return as_float32(own | {name: weights[str(step.tied_to)][name] for name, _ in step.shared})


def completed(plan: Plan, weights: Weights, wanted: Sequence[str]) -> Weights:
    """Weights for every layer that `wanted` needs: those that fit, and fresh ones for the rest.

    They come from a generator of their own, so a run on another thread stays reproducible.
    """
    generator = np.random.default_rng(0)

    def fresh(name: str, shape: Shape, is_table: bool) -> Array:
        if "weight" in name and is_table:
            return (generator.random(shape, np.float32) - 0.5) * np.float32(24 / prod(shape[1:])) ** 0.5
        return np.full(shape, name in ("weight", "running_var"), np.float32 if shape else np.int64)

    return {
        step.key: weights[step.key]
        if fits(step, weights)
        else {
            name: fresh(name, shape, step.node.layer.family is not Family.NORMALISATION)
            for name, shape in step.analysis.tensors.items()
        }
        for step in plan.needed_for(wanted)
        if step.analysis and step.parameters
    }
