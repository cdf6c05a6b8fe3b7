"""The evident remedies for shape problems, and fitting a network's head to its classes."""

from collections.abc import Callable
from dataclasses import replace
from math import prod
from typing import NamedTuple

from explorer.core.wording import plural
from explorer.graph import edits
from explorer.graph.model import Graph, Port
from explorer.graph.plan import Goal, Plan, Step
from explorer.graph.planner import plan
from explorer.layers.convolution import Conv1d, Conv2d
from explorer.layers.dense import Dense
from explorer.layers.ends import Output
from explorer.layers.layer import Family, Layer
from explorer.layers.merge import Elementwise
from explorer.layers.shaping import Flatten, Reshape


class Fix(NamedTuple):
    """An edit that removes a problem."""

    label: str
    apply: Callable[[Graph], Graph]
    """Takes and gives the whole network."""


def fix_for(plan: Plan, step: Step) -> Fix | None:
    """The edit that removes a step's problem, if one is known."""
    if not step.problem or None in step.inputs:
        return None
    if step.problem.insert:
        return _insertion(f"Insert {step.problem.insert.title}", step, step.problem.insert, step.problem.slot)
    if isinstance(step.node.layer, Output):
        return (_like_input if plan.goal.like_input else _class_count)(plan, step)
    if isinstance(step.node.layer, Elementwise):
        return _projection(step)
    return None


def head(plan: Plan, output: Step) -> Step | None:
    """The layer that decides how many logits this output gets: one unit or filter for each."""
    axis = slice(-1, None) if plan.goal.each_step else slice(1)
    step, width = output, output.signal and output.signal.shape[axis]
    while len(step.sources) == 1:
        step = plan.by_key[step.sources[0]]
        if not step.signal or step.signal.shape[axis] != width:
            return None
        if step.node.layer.width_setting:
            return step if isinstance(step.node.layer, Dense) or step.node.layer.family is Family.CONVOLUTION else None
    return None


def fit_heads(graph: Graph, goal: Goal) -> Graph:
    """Gives every head one logit per class. It adds no layer."""
    current = plan(graph, goal)
    for output in current.outputs:
        if output.problem and (fix := (_like_input if goal.like_input else _resize_head)(current, output)):
            graph = fix.apply(graph)
    return graph


def _class_count(plan: Plan, output: Step) -> Fix | None:
    wanted = plan.wanted_shape(output)
    if not wanted or not output.signal or output.signal.shape == wanted:
        return None
    if output.signal.shape[:-1] != wanted[:-1]:
        return None if plan.goal.each_step else _insertion("Insert Flatten", output, Flatten())
    added = _insertion(f"Add Dense with {plural(wanted[-1], 'unit')}", output, Dense(units=wanted[-1]))
    return _resize_head(plan, output) or added


def _resize_head(plan: Plan, output: Step) -> Fix | None:
    found, wanted = head(plan, output), plan.wanted_shape(output)
    # Resizing a layer in a repeated block would resize all its copies.
    if not found or found.key != found.node.id or not wanted or not output.signal:
        return None
    if output.signal.shape[:-1] != wanted[:-1]:
        return None
    setting = {str(found.node.layer.width_setting): wanted[-1]}
    return Fix(
        "Match the class count" if wanted[-1] > 1 else "Give it one unit",
        lambda graph: graph.edited_inside(found.trail, lambda g: edits.configure(g, found.node.id, **setting)),
    )


def _like_input(plan: Plan, output: Step) -> Fix | None:
    """Resizes the last dense layer or convolution, and puts a dense layer's values into the input's shape."""
    wanted = plan.input_shape
    last = plan.by_key[output.sources[0]] if output.sources else output
    reshape = last if isinstance(last.node.layer, Reshape) else None
    if not (found := head(plan, replace(reshape, outputs=()) if reshape else output)) or not found.signal:
        return None
    is_dense = isinstance(found.node.layer, Dense)
    if found.key != found.node.id or not (is_dense or found.signal.shape[1:] == wanted[1:]):
        return None
    width = {str(found.node.layer.width_setting): prod(wanted) if is_dense else wanted[0]}

    def apply(graph: Graph) -> Graph:
        graph = graph.edited_inside(found.trail, lambda g: edits.configure(g, found.node.id, **width))
        if reshape:
            return graph.edited_inside(reshape.trail, lambda g: edits.configure(g, reshape.node.id, shape=wanted))
        return _insertion("", output, Reshape(shape=wanted)).apply(graph) if is_dense and wanted[1:] else graph

    return Fix("Match the input's shape", apply)


def _projection(merge: Step) -> Fix | None:
    """Brings the shorter of two branches to the shape of the longer."""
    signals = [signal for signal in merge.inputs if signal]
    if len(signals) != 2 or len(signals[0].shape) != len(signals[1].shape) or len(signals[0].shape) > 3:
        return None
    slot = min((0, 1), key=lambda each: signals[each].depth)
    skip, wanted = signals[slot].shape, signals[1 - slot].shape
    if len(skip) == 1:
        return _insertion("Add a dense projection to the skip", merge, Dense(units=wanted[0]), slot)
    stride = tuple(-(-size // goal) for size, goal in zip(skip[1:], wanted[1:], strict=True))
    layer = (Conv2d if len(skip) == 3 else Conv1d)(filters=wanted[0], kernel=1, stride=stride)
    fits = layer.analyse(skip).shape == wanted
    return _insertion("Add a 1×1 projection to the skip", merge, layer, slot) if fits else None


def _insertion(label: str, step: Step, layer: Layer, slot: int = 0) -> Fix:
    target = Port(step.node.id, slot)
    return Fix(label, lambda graph: graph.edited_inside(step.trail, lambda g: edits.insert_before(g, target, layer)))
