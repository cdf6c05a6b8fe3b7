"""Learnt values, held apart from any module as arrays that nobody writes to."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from explorer.network.plan import Plan, Step


def _store(array: NDArray[Any], info: SerializationInfo[dict[int, tuple[str, NDArray[Any]]]]) -> str:
    return info.context.setdefault(id(array), (str(len(info.context)), array))[0]


def _load(name: Any, info: ValidationInfo[Mapping[str, NDArray[Any]]]) -> NDArray[Any]:
    if not isinstance(name, str) or name not in info.context:
        raise ValueError("refers to a tensor that is missing")
    return info.context[name]


Array = Annotated[np.ndarray[Any, Any], PlainValidator(_load), PlainSerializer(_store)]
"""In JSON it is a name in the tensor file beside it, which pydantic's context stands for."""

Weights = dict[str, dict[str, Array]]
"""By step key, then by torch's name for the tensor."""


def fits(step: Step, weights: Weights) -> bool:
    held = weights.get(step.key, {})
    return step.analysis is not None and step.analysis.tensors == {name: held[name].shape for name in held}


def untrained(plan: Plan, weights: Weights) -> list[Step]:
    """The layers in use that need weights and have none of the right shape."""
    return [step for step in plan.in_use if step.parameters and not fits(step, weights)]


def without_heads(plan: Plan, weights: Weights) -> Weights:
    """Drops the weights that stand for particular classes: all from each output back to its last products."""
    reached = {output.key for output in plan.outputs}
    for step in reversed(plan.layers):
        if step.key in reached and not step.macs:
            reached.update(step.sources)
    return {key: held for key, held in weights.items() if key not in reached}
