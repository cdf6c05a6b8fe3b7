"""Works out a graph's plan. It allocates no weights, and a half-built graph is normal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from math import prod
from typing import NamedTuple

from explorer.core.wording import plural, shape_text
from explorer.graph import causality, receptive_field
from explorer.graph.model import Block, Graph, Node, Port, Trail, repeat_mark, repeated_id
from explorer.graph.plan import FLOAT_BYTES, Goal, Plan, Problem, Signal, Step
from explorer.layers.analysis import Analysis, Shape, Sum
from explorer.layers.embedding import CharacterReader, Embedding
from explorer.layers.ends import BlockInput, BlockOutput, Input, Output
from explorer.layers.layer import Layer, ShapeError

MOST_LAYERS = 20_000
"""With every repeat counted."""


def plan(graph: Graph, goal: Goal | None = None) -> Plan:
    planned = Plan(_Planner().steps(graph, _Scope(), ()), goal or Goal())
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
        self._tables: dict[str, Shape] = {}
        self._first_calls: dict[object, Step] = {}
        self._layers_left = MOST_LAYERS

    def steps(self, graph: Graph, scope: _Scope, arriving: Sequence[Signal | None]) -> tuple[Step, ...]:
        entering = dict(zip((node.id for node in graph.of_kind(BlockInput)), arriving, strict=False))
        signals: dict[Port | None, Signal | None] = {}
        steps = []
        for node in graph.ordered:
            inputs = tuple(map(signals.get, node.inputs))
            step = self._step(node, scope, inputs, entering.get(node.id))
            if node.imported_as and not scope.marks:
                self._share(step)
            for slot, signal in enumerate(step.outputs):
                signals[Port(node.id, slot)] = signal
            steps.append(step)
        self._layers_left -= len(steps)
        return tuple(steps)

    def _step(self, node: Node, scope: _Scope, inputs: tuple[Signal | None, ...], entering: Signal | None) -> Step:
        layer, key = node.layer, repeated_id(node.id, scope.marks)
        place = (node, key, scope.prefix + node.name, scope.trail, scope.frozen or node.frozen, inputs)
        if isinstance(layer, BlockInput):
            return Step(*place, outputs=(entering,))
        problem = _unwired(node)
        if isinstance(layer, Block):
            repeats, outputs = self._repeats(node, layer, scope, inputs)
            if len(repeats) < layer.repeat:
                problem = Problem(f"With its repeats, the network has over {MOST_LAYERS:,} layers, the limit.")
            inner = [step for steps in repeats for step in steps]
            return Step(
                *place,
                outputs=(None,) * layer.output_count if problem else outputs,
                problem=problem,
                repeats=repeats,
                parameters=sum(step.parameters for step in inner),
                macs=sum(step.macs for step in inner),
                activation_bytes=sum(step.activation_bytes for step in inner),
            )

        known = [signal for signal in inputs if signal]
        if len(known) < len(inputs) or isinstance(layer, BlockOutput):
            return Step(*place, outputs=(None,) * layer.output_count, problem=problem)
        embedding = known[0].embedding if known else None
        analysis = _analyse(layer, tuple(signal.shape for signal in known), max([0, *(s.vocabulary for s in known)]))
        if isinstance(analysis, Analysis) and analysis.borrows:
            analysis = self._tie(layer, analysis.borrows, embedding) or analysis
        if isinstance(analysis, Problem):
            return Step(*place, outputs=(None,) * layer.output_count, problem=analysis)
        if isinstance(layer, Output):
            return Step(*place, outputs=(), analysis=analysis)
        field = receptive_field.after(analysis, [signal.field for signal in known])
        depth = max((signal.depth for signal in known), default=0) + (analysis.macs > 0)
        if isinstance(layer, Embedding):
            embedding, self._tables[key] = key, analysis.parameters["weight"]
        vocabulary = layer.vocabulary if isinstance(layer, Input) else 0
        return Step(
            *place,
            outputs=(Signal(key, analysis.shape, field, depth, vocabulary, embedding),),
            tied_to=embedding if analysis.borrows else None,
            analysis=analysis,
            parameters=analysis.parameter_count,
            macs=analysis.macs,
            activation_bytes=prod(analysis.shape) * FLOAT_BYTES,
        )

    def _repeats(
        self, node: Node, block: Block, scope: _Scope, flowing: tuple[Signal | None, ...]
    ) -> tuple[tuple[tuple[Step, ...], ...], tuple[Signal | None, ...]]:
        exits = [each.id for each in block.graph.of_kind(BlockOutput)]
        repeats = []
        for repeat in range(block.repeat):
            if repeat and self._layers_left < 0:
                break
            inner = _Scope(
                (*scope.trail, node.id),
                f"{scope.prefix}{node.name}." + (f"{repeat}." if block.repeat > 1 else ""),
                scope.marks + repeat_mark(node.id, repeat),
                scope.frozen or node.frozen,
            )
            repeats.append(self.steps(block.graph, inner, flowing))
            by_id = {step.node.id: step for step in repeats[-1]}
            flowing = tuple(by_id[each].signal for each in exits)
        return tuple(repeats), flowing

    def _share(self, step: Step) -> None:
        """Ties the step to the first one from its module, unless an edit has made them differ."""
        if not step.analysis or step.tied_to:
            return
        module = (step.node.imported_as, step.node.layer, *step.analysis.tensors.items())
        first = self._first_calls.setdefault(module, step)
        if first is not step:
            sums = [each for each in step.analysis.sums if each.subject != "Parameters"]
            counted = Sum("Parameters", f"shared with {first.path}, and counted there", "0")
            step.analysis = replace(step.analysis, parameters={}, buffers={}, sums=(counted, *sums))
            step.tied_to, step.parameters, step.frozen = first.key, 0, first.frozen

    def _tie(self, layer: Layer, wanted: Shape, embedding: str | None) -> Problem | None:
        if not embedding:
            return Problem(f"{layer.heading} is tied, but there is no embedding before it.")
        if (table := self._tables[embedding]) != wanted:
            return Problem(
                f"Tied to a {shape_text(table)} embedding, it needs {table[0]} units and {table[1]} inputs, "
                f"but has {wanted[0]} and {wanted[1]}."
            )
        return None


def _misfit(planned: Plan, output: Step) -> Problem | None:
    wanted = planned.wanted_shape(output)
    if not wanted or not output.signal or output.signal.shape == wanted:
        return None
    width, given = wanted[-1], shape_text(output.signal.shape)
    if planned.goal.each_step:
        return Problem(
            f"The text has {width} different characters, so Output needs {shape_text(wanted)} scores, but gets {given}."
        )
    if width == 1:
        why = "It answers yes or no" if output.output.loss == "binary cross-entropy" else "The target is a number"
        return Problem(f"{why}, so Output needs a single value, but gets {given}.")
    classes = plural(width, "class" if planned.goal.in_order else output.output.target)
    return Problem(f"The data has {classes}, so Output needs a row of {width} scores, but gets {given}.")


def _unwired(node: Node) -> Problem | None:
    if None not in node.inputs:
        return None
    if any(node.inputs):
        return Problem(f"{node.layer.heading} needs another input. Drag a wire to its free port.")
    return Problem("Nothing is wired into this layer. Drag a wire to the port on top of it.")


@lru_cache(maxsize=8192)
def _analyse(layer: Layer, shapes: tuple[Shape, ...], vocabulary: int) -> Analysis | Problem:
    if vocabulary and not isinstance(layer, CharacterReader):
        return Problem(f"{layer.heading} gets characters, which must become vectors first.", Embedding())
    if isinstance(layer, CharacterReader) and not vocabulary:
        return Problem(f"{layer.heading} needs characters, straight from an Input. Choose a text as the data.")
    try:
        return layer.analyse((*shapes[0], vocabulary)) if vocabulary else layer.analyse(*shapes)
    except ShapeError as error:
        return Problem(str(error), error.insert)
