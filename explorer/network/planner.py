"""Works out a graph's plan. It allocates no weights, and a half-built graph is normal."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple

from explorer.graph.model import Block, Graph, Node, Port, Trail, repeat_mark, repeated_id
from explorer.layers.analysis import Analysis, Shape
from explorer.layers.ends import BlockInput, BlockOutput, Output
from explorer.layers.layer import Layer, ShapeError
from explorer.network import receptive
from explorer.network.plan import FLOAT_BYTES, Plan, Problem, Signal, Step
from explorer.wording import plural, shape_text

MOST_LAYERS = 20_000
"""With every repeat counted."""


def plan(graph: Graph, classes: int | None = None, groups: int | None = None) -> Plan:
    widths = {target: width for target, width in {"class": classes, "group": groups}.items() if width}
    return Plan(_Planner(widths).steps(graph, _Scope(), ()), widths)


class _Scope(NamedTuple):
    trail: Trail = ()
    prefix: str = ""
    marks: tuple[str, ...] = ()
    frozen: bool = False


class _Planner:
    def __init__(self, widths: Mapping[str, int]) -> None:
        self._widths = widths
        self._layers_left = MOST_LAYERS

    def steps(self, graph: Graph, scope: _Scope, arriving: Sequence[Signal | None]) -> tuple[Step, ...]:
        entering = dict(zip((node.id for node in graph.of_kind(BlockInput)), arriving, strict=False))
        signals: dict[Port | None, Signal | None] = {}
        steps = []
        for node in graph.ordered:
            inputs = tuple(map(signals.get, node.inputs))
            step = self._step(node, scope, inputs, entering.get(node.id))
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
        analysis = _analyse(layer, tuple(signal.shape for signal in known))
        if isinstance(analysis, Problem):
            return Step(*place, outputs=(None,) * layer.output_count, problem=analysis)
        if isinstance(layer, Output):
            return Step(*place, outputs=(), analysis=analysis, problem=self._misfit(layer, analysis.shape))
        field = receptive.after(analysis, [signal.field for signal in known])
        depth = max((signal.depth for signal in known), default=0) + (analysis.macs > 0)
        return Step(
            *place,
            outputs=(Signal(key, analysis.shape, field, depth),),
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

    def _misfit(self, output: Output, shape: Shape) -> Problem | None:
        width = self._widths.get(output.target)
        if width is None or shape == (width,):
            return None
        return Problem(
            f"The data has {plural(width, output.target)}, so Output needs a row of {width} scores, "
            f"but gets {shape_text(shape)}."
        )


def _unwired(node: Node) -> Problem | None:
    if None not in node.inputs:
        return None
    if any(node.inputs):
        return Problem(f"{node.layer.heading} needs another input. Drag a wire to its free port.")
    return Problem("Nothing is wired into this layer. Drag a wire to the port on top of it.")


@lru_cache(maxsize=8192)
def _analyse(layer: Layer, shapes: tuple[Shape, ...]) -> Analysis | Problem:
    try:
        return layer.analyse(*shapes)
    except ShapeError as error:
        return Problem(str(error), error.insert)
