"""Everything that can be known about a graph without allocating a weight. A half-built graph is normal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

from explorer.graph.model import Block, Graph, Node, Port, Trail, repeat_mark, repeated_id
from explorer.layers.analysis import Analysis, Shape
from explorer.layers.ends import BlockInput, BlockOutput, Input, Output
from explorer.layers.layer import Layer, ShapeError
from explorer.network import receptive
from explorer.wording import plural, shape_text

MOST_LAYERS = 20_000
"""With every repeat counted."""
FLOAT_BYTES = 4


class Signal(NamedTuple):
    """What travels on a wire."""

    source: str
    """The key of the step that computes it."""
    shape: Shape
    field: receptive.Field
    depth: int
    """How many layers with weights lie on the longest path to here."""


class Problem(NamedTuple):
    message: str
    insert: Layer | None = None
    """A layer that would help if put before this one."""


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """One node, analysed. A node in a repeated block has a step for each repeat."""

    node: Node
    key: str
    """Names its weights. For the first repeat, it is the node's id."""
    path: str
    """Its name after those of the blocks around it, such as stage2.1.conv1."""
    trail: Trail
    frozen: bool
    inputs: tuple[Signal | None, ...]
    outputs: tuple[Signal | None, ...]
    analysis: Analysis | None = None
    problem: Problem | None = None
    repeats: tuple[tuple[Step, ...], ...] = ()
    """A block's steps."""
    parameters: int = 0
    macs: int = 0
    activation_bytes: int = 0

    @property
    def signal(self) -> Signal | None:
        """What comes out, or for an output, what arrives."""
        return next(iter(self.outputs or self.inputs), None)

    @property
    def sources(self) -> list[str]:
        return [signal.source for signal in self.inputs if signal]

    def walk(self) -> Iterator[Step]:
        yield self
        for steps in self.repeats:
            for step in steps:
                yield from step.walk()


@dataclass(frozen=True, eq=False)
class Plan:
    steps: tuple[Step, ...]
    classes: int | None

    @cached_property
    def by_key(self) -> Mapping[str, Step]:
        return {step.key: step for top in self.steps for step in top.walk()}

    @cached_property
    def layers(self) -> tuple[Step, ...]:
        """The steps that could be analysed, in running order, with blocks opened up."""
        return tuple(step for step in self.by_key.values() if step.analysis)

    @cached_property
    def problems(self) -> tuple[Step, ...]:
        return tuple(step for step in self.by_key.values() if step.problem)

    @property
    def inputs(self) -> list[Step]:
        return self._ends(Input)

    @property
    def input_shape(self) -> Shape:
        signal = self.inputs[0].signal if self.inputs else None
        return signal.shape if signal else ()

    @property
    def outputs(self) -> list[Step]:
        """The one that gives the answer comes first, and auxiliary ones last."""
        return sorted(self._ends(Output), key=lambda step: getattr(step.node.layer, "auxiliary", False))

    def _ends(self, kind: type[Layer]) -> list[Step]:
        return [step for step in self.steps if isinstance(step.node.layer, kind)]

    @property
    def parameters(self) -> int:
        return sum(step.parameters for step in self.steps)

    @property
    def macs(self) -> int:
        return sum(step.macs for step in self.steps)

    @property
    def activation_bytes(self) -> int:
        return sum(step.activation_bytes for step in self.steps)

    def needed_for(self, keys: Iterable[str]) -> list[Step]:
        """The layers that must run to compute these, in order."""
        needed = set(keys)
        for step in reversed(self.layers):
            if step.key in needed:
                needed.update(step.sources)
        return [step for step in self.layers if step.key in needed]

    @cached_property
    def in_use(self) -> list[Step]:
        """The layers that lead to an output."""
        return self.needed_for(step.key for step in self.outputs)

    @cached_property
    def obstacle(self) -> str | None:
        """Why the network cannot run, if so. Trouble in a stray layer does not stop it."""
        if not self.inputs:
            return "The network needs an Input layer."
        if not self.outputs:
            return "The network needs an Output layer."
        for output in self.outputs:
            if output.problem or not output.signal:
                culprit = output if output.problem else self.problems[0]
                assert culprit.problem
                return f"{culprit.path}: {culprit.problem.message}"
        return None


def plan(graph: Graph, classes: int | None = None) -> Plan:
    """`classes` is how many scores each output must give, where that is known."""
    return Plan(_Planner(classes).steps(graph, _Scope(), ()), classes)


class _Scope(NamedTuple):
    trail: Trail = ()
    prefix: str = ""
    marks: tuple[str, ...] = ()
    frozen: bool = False


class _Planner:
    def __init__(self, classes: int | None) -> None:
        self._classes = classes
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
            return Step(*place, outputs=(), analysis=analysis, problem=self._misfit(analysis.shape))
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

    def _misfit(self, shape: Shape) -> Problem | None:
        if self._classes is None or shape == (self._classes,):
            return None
        return Problem(
            f"The data has {plural(self._classes, 'class')}, so Output needs a row of {self._classes} scores, "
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
