"""Follows the steps of a text through a network, which must take any length and never see what it predicts."""

from typing import NamedTuple

from explorer.graph.plan import Plan, Problem, Step
from explorer.layers.attention import CrossAttention
from explorer.layers.convolution import Conv1d
from explorer.layers.merge import Concatenate
from explorer.layers.shaping import Permute

_CHEATS = "This layer could see the character that the network must predict."


class Track(NamedTuple):
    """Whose steps a signal has, and on which axis."""

    origin: Step
    axis: int


def objections(plan: Plan) -> list[tuple[Step, Problem]]:
    """The first one on each path from an input of characters."""
    return [(plan.by_key[key], found) for key, found in _walk(plan).items() if isinstance(found, Problem)]


def tracks(plan: Plan) -> dict[str, Track]:
    """By the key of each layer that still has a text's steps."""
    return {key: found for key, found in _walk(plan).items() if isinstance(found, Track)}


def _walk(plan: Plan) -> dict[str, Track | Problem | None]:
    written = plan.written if plan.goal.each_step else None
    found: dict[str, Track | Problem | None] = {}
    settled: set[str] = set()
    for step in plan.layers:
        arriving = [track if isinstance(track := found.get(source), Track) else None for source in step.sources]
        if settled.intersection(step.sources):
            settled.add(step.key)
        elif step.signal and step.signal.vocabulary:
            found[step.key] = Track(step, 0)
        elif any(arriving) and step.outputs:
            found[step.key] = _follow(step, arriving, written)
            settled.update([step.key] * isinstance(found[step.key], Problem))
        elif written and not step.outputs and not step.problem and arriving != [Track(written, 0)]:
            found[step.key] = Problem(f"Output needs a row of scores for each step of {written.path}, steps first.")
    return found


def _follow(step: Step, arriving: list[Track | None], written: Step | None) -> Track | Problem | None:
    layer, shapes = step.node.layer, [signal.shape for signal in step.inputs if signal]
    if isinstance(layer, CrossAttention):
        if (read := arriving.pop()) and read.origin is written:
            return Problem(f"{_CHEATS} It reads all of its second input. Use causal self-attention there.")
        if read and read.axis:
            return Problem("Cross-attention needs the steps of its second input first.")
    if not (track := next(filter(None, arriving), None)):
        return None
    stretches = not isinstance(layer, Concatenate)
    if not all(
        other == track or (not other and stretches and shape[track.axis] == 1)
        for other, shape in zip(arriving, shapes, strict=False)
    ):
        return Problem("Its inputs do not have the same steps, so their lengths will differ from text to text.")
    steps = layer.along(track.axis, shapes[0])
    if steps is None:
        if isinstance(layer, Conv1d) and not track.axis:
            return Problem("It would take the steps for channels. It needs features×steps.", Permute(order=(2, 1)))
        mixes = "It mixes all the steps, or needs a fixed number of them."
        return Problem(f"{_CHEATS} {mixes}" if track.origin is written else f"Sentences differ in length. {mixes}")
    if steps.looks_ahead and track.origin is written:
        return Problem(f"{_CHEATS} {steps.looks_ahead}")
    return None if steps.axis is None else Track(track.origin, steps.axis)
