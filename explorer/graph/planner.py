"""Works out a graph's plan. It allocates no weights, and a half-built graph is normal."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from explorer.core.wording import plural, shape_text
from explorer.graph import causality, receptive_field, sharing
from explorer.graph.model import Block, Graph, Node, Port, Trail, repeat_mark, repeated_id
from explorer.graph.plan import FLOAT_BYTES, DynamicAxis, Goal, Plan, Problem, Step, TensorSpec
from explorer.layers.analysis import Analysis, DType, Shape
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding
from explorer.layers.ends import BlockInput, BlockOutput, Input, Output
from explorer.layers.layer import Layer, ShapeError

MOST_LAYERS = 20_000
"""With every repeat counted."""


def plan(graph: Graph, goal: Goal | None = None) -> Plan:
    """The analysis of a graph, with its outputs held to the `goal`."""
    planner = _Planner()
    planned = Plan(planner.steps(graph, _Scope(), ()), goal or Goal())
    sharing.tie(planned, planner.requests)
    for block in reversed([step for step in planned.by_key.values() if step.repeats]):
        inner = [step for steps in block.repeats for step in steps]
        block.parameters = sum(step.parameters for step in inner)
        block.macs = sum(step.macs for step in inner)
        block.activation_bytes = sum(step.activation_bytes for step in inner)
    for output in planned.outputs:
        output.problem = output.problem or _misfit(planned, output)
    if planned.goal.each_step:
        for step, problem in causality.objections(planned):
            step.problem = problem
    return planned


class _Scope(NamedTuple):
    trail: Trail = ()
    prefix: str = ""
    marks: tuple[str, ...] = ()
    frozen: bool = False


class _Planner:
    def __init__(self) -> None:
        self.requests: list[sharing.Request] = []
        self._layers_left = MOST_LAYERS

    def steps(self, graph: Graph, scope: _Scope, arriving: Sequence[TensorSpec | None]) -> tuple[Step, ...]:
        entering = dict(zip((node.id for node in graph.of_kind(BlockInput)), arriving, strict=False))
        signals: dict[Port | None, TensorSpec | None] = {}
        steps = []
        for node in graph.ordered:
            inputs = tuple(map(signals.get, node.inputs))
            step = self._step(node, scope, inputs, entering.get(node.id))
            for slot, signal in enumerate(step.outputs):
                signals[Port(node.id, slot)] = signal
            steps.append(step)
        self._layers_left -= len(steps)
        return tuple(steps)

    def _step(
        self, node: Node, scope: _Scope, inputs: tuple[TensorSpec | None, ...], entering: TensorSpec | None
    ) -> Step:
        layer, key = node.layer, repeated_id(node.id, scope.marks)
        place = (node, key, scope.prefix + node.name, scope.trail, scope.frozen or node.frozen, inputs)
        if isinstance(layer, BlockInput):
            return Step(*place, outputs=(entering,))
        problem = _unwired(node)
        if isinstance(layer, Block):
            repeats, outputs = self._repeats(node, layer, scope, inputs)
            if len(repeats) < layer.repeat:
                problem = Problem(f"With its repeats, the network has over {MOST_LAYERS:,} layers, the limit.")
            return Step(*place, (None,) * layer.output_count if problem else outputs, problem=problem, repeats=repeats)

        known = [spec for spec in inputs if spec]
        if len(known) < len(inputs) or isinstance(layer, BlockOutput):
            return Step(*place, outputs=(None,) * layer.output_count, problem=problem)
        analysis = _analyse(layer, *[(spec.shape, spec.dtype, spec.vocabulary) for spec in known])
        if isinstance(analysis, Problem):
            return Step(*place, outputs=(None,) * layer.output_count, problem=analysis)
        if isinstance(layer, Output):
            return Step(*place, outputs=(), analysis=analysis)
        outputs, size = _outputs(node, key, analysis, known), analysis.value_count * FLOAT_BYTES
        step = Step(*place, outputs, analysis, None, (), analysis.parameter_count, analysis.macs, size)
        if node.shares or (isinstance(layer, Dense) and layer.tied):
            self.requests.append(sharing.Request(step, node.shares or known[0].embedding, scope.marks))
        return step

    def _repeats(
        self, node: Node, block: Block, scope: _Scope, flowing: tuple[TensorSpec | None, ...]
    ) -> tuple[tuple[tuple[Step, ...], ...], tuple[TensorSpec | None, ...]]:
        exits = [each.id for each in block.graph.of_kind(BlockOutput)]
        repeats = []
        for repeat in range(block.repeat):
            if repeat and self._layers_left < 0:
                break
            prefix = f"{scope.prefix}{node.name}." + (f"{repeat}." if block.repeat > 1 else "")
            marks = scope.marks + repeat_mark(node.id, repeat)
            inner = _Scope((*scope.trail, node.id), prefix, marks, scope.frozen or node.frozen)
            repeats.append(self.steps(block.graph, inner, flowing))
            by_id = {step.node.id: step for step in repeats[-1]}
            flowing = tuple(by_id[each].signal for each in exits)
        return tuple(repeats), flowing


def _outputs(node: Node, key: str, analysis: Analysis, inputs: list[TensorSpec]) -> tuple[TensorSpec, ...]:
    layer, depth, embedding, varies = node.layer, 0, None, False
    for spec in inputs:
        depth, embedding, varies = max(depth, spec.depth), embedding or spec.embedding, varies or bool(spec.dynamic)
    dynamic, vocabulary = causality.dynamic_after(layer, inputs) if varies else (), 0
    if isinstance(layer, Embedding):
        embedding = node.shares or node.id
    elif isinstance(layer, Input) and layer.vocabulary:
        dynamic, vocabulary = (DynamicAxis(0, key),), layer.vocabulary
    field, depth = receptive_field.after(analysis, [spec.field for spec in inputs]), depth + (analysis.macs > 0)
    first = TensorSpec(key, key, analysis.shape, analysis.dtype, dynamic, field, depth, vocabulary, embedding)
    others = enumerate(analysis.other_shapes, 1)
    return first, *[first._replace(key=f"{key}#{slot}", shape=shape) for slot, shape in others]


def _misfit(planned: Plan, output: Step) -> Problem | None:
    wanted = planned.wanted_shape(output)
    if not wanted or not output.signal or output.signal.shape == wanted:
        return None
    width, given = wanted[-1], shape_text(output.signal.shape)
    if planned.goal.like_input:
        return Problem(f"Output needs the input's shape, {shape_text(wanted)}, but gets {given}.")
    if planned.goal.each_step:
        return Problem(
            f"The text has {width} different characters, so Output needs {shape_text(wanted)} logits, but gets {given}."
        )
    if width == 1:
        why = "It predicts yes or no" if output.output.loss == "binary cross-entropy" else "The target is a number"
        return Problem(f"{why}, so Output needs a single value, but gets {given}.")
    classes = plural(width, "class" if planned.goal.in_order else output.output.target)
    return Problem(f"The data has {classes}, so Output needs a row of {width} logits, but gets {given}.")


def _unwired(node: Node) -> Problem | None:
    if not node.inputs and isinstance(node.layer, Block):
        return Problem("A block needs an input. Ungroup it, and group its layers with one that they feed.")
    if None not in node.inputs:
        return None
    if any(node.inputs):
        return Problem(f"{node.layer.heading} needs another input. Drag a wire to its free port.")
    return Problem("Nothing is wired into this layer. Drag a wire to the port on top of it.")


@lru_cache(maxsize=8192)
def _analyse(layer: Layer, *inputs: tuple[Shape, DType, int]) -> Analysis | Problem:
    for slot, (_, dtype, vocabulary) in enumerate(inputs):
        if dtype != layer.input_dtype:
            misfit = f"{layer.heading} takes {layer.input_dtype}, but gets {dtype}."
            if vocabulary:
                return Problem(f"{misfit} Characters must become vectors first.", Embedding(), slot)
            return Problem(f"{misfit} It needs characters, straight from an Input. Choose a text as the data.")
    try:
        return layer.analyse(*((*shape, vocabulary) if vocabulary else shape for shape, _, vocabulary in inputs))
    except ShapeError as error:
        return Problem(str(error), error.insert)
