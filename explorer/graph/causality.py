"""Follows the steps of a text through a network, which must take any length and never see what it predicts."""

from collections.abc import Iterator, Sequence

from explorer.graph.plan import DynamicAxis, Plan, Problem, Step, TensorSpec
from explorer.layers.attention import CrossAttention
from explorer.layers.convolution import Conv1d
from explorer.layers.layer import Layer
from explorer.layers.merge import Concatenate
from explorer.layers.shaping import Permute

_CHEATS = "This layer could see the character that the network must predict."


def dynamic_after(layer: Layer, inputs: Sequence[TensorSpec]) -> tuple[DynamicAxis, ...]:
    """The axes of the layer's output whose lengths still vary."""
    kept = []
    for dynamic, spec in _arriving(layer, inputs).items():
        moved = layer.along(dynamic.axis, spec.shape)
        if moved and moved.axis is not None and _all_have(dynamic, layer, inputs):
            kept.append(DynamicAxis(moved.axis, dynamic.origin))
    return tuple(kept)


def tracks(plan: Plan) -> dict[str, DynamicAxis]:
    """The axis with a text's steps, by the key of each layer that still has them."""
    return {step.key: spec.dynamic[0] for step in plan.layers for spec in step.outputs[:1] if spec and spec.dynamic}


def objections(plan: Plan) -> Iterator[tuple[Step, Problem]]:
    """What keeps the network from writing: the first problem on each path from an input of characters."""
    settled: set[str] = set()
    for step in plan.layers:
        if settled.intersection(step.sources):
            settled.add(step.key)
        elif problem := _objection(step, plan.written):
            settled.add(step.key)
            yield step, problem


def _arriving(layer: Layer, inputs: Sequence[TensorSpec]) -> dict[DynamicAxis, TensorSpec]:
    carriers = inputs[:1] if isinstance(layer, CrossAttention) else inputs
    return {dynamic: spec for spec in carriers for dynamic in spec.dynamic}


def _all_have(dynamic: DynamicAxis, layer: Layer, inputs: Sequence[TensorSpec]) -> bool:
    broadcasts = not isinstance(layer, Concatenate)
    return isinstance(layer, CrossAttention) or all(
        dynamic in spec.dynamic or (broadcasts and not spec.dynamic and spec.shape[dynamic.axis] == 1)
        for spec in inputs
    )


def _objection(step: Step, written: Step | None) -> Problem | None:
    layer, inputs, origin = step.node.layer, [spec for spec in step.inputs if spec], written and written.key
    if written and not step.outputs and not step.problem and inputs[0].dynamic != ((0, origin),):
        return Problem(f"Output needs a row of logits for each step of {written.path}, steps first.")
    for read in inputs[1].dynamic if isinstance(layer, CrossAttention) else ():
        if read.origin == origin:
            return Problem(f"{_CHEATS} It reads all of its second input. Use causal self-attention there.")
        if read.axis:
            return Problem("Cross-attention needs the steps of its second input first.")
    for dynamic, spec in _arriving(layer, inputs).items():
        if not _all_have(dynamic, layer, inputs):
            return Problem("Its inputs do not have the same steps, so their lengths will differ from text to text.")
        moved, is_written = layer.along(dynamic.axis, spec.shape), dynamic.origin == origin
        if not moved and isinstance(layer, Conv1d) and not dynamic.axis:
            return Problem("It would take the steps for channels. It needs features×steps.", Permute(order=(2, 1)))
        if not moved:
            mixes = "It mixes all the steps, or needs a fixed number of them."
            return Problem(f"{_CHEATS} {mixes}" if is_written else f"Sentences differ in length. {mixes}")
        if moved.looks_ahead and is_written:
            return Problem(f"{_CHEATS} {moved.looks_ahead}")
    return None
