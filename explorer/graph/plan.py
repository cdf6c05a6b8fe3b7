"""Everything that can be known about a graph without running it: shapes, counts and problems."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.wording import listing, shape_text
from explorer.graph import receptive_field
from explorer.graph.model import Node, Trail
from explorer.layers.analysis import Analysis, DType, Shape
from explorer.layers.ends import Input, Output
from explorer.layers.foreign import Opaque
from explorer.layers.layer import Layer
from explorer.layers.normalisation import StopGradient

FLOAT_BYTES = 4


class DynamicAxis(NamedTuple):
    """An axis whose length may vary, counted from 0 without the batch. The shape has its usual length."""

    axis: int
    origin: str
    """The key of the input whose length it has."""


class TensorSpec(NamedTuple):
    """What is known of the tensor on a wire."""

    key: str
    """That of the step that computes it, followed for any output but the first by # and its number."""
    source: str
    """The key of that step."""
    shape: Shape
    dtype: DType
    dynamic: tuple[DynamicAxis, ...]
    field: receptive_field.Field
    depth: int
    """How many layers with weights lie on the longest path to here."""
    vocabulary: int = 0
    """How many different token ids it can hold, if it holds those."""
    embedding: str | None = None
    """The id of the node with the weight of the embedding that it descends from."""

    @property
    def text(self) -> str:
        """Its shape, and its dtype unless that is float32."""
        return shape_text(self.shape) + ("" if self.dtype == "float32" else f" {self.dtype}")


class Goal(NamedTuple):
    """What the data asks of a network's outputs."""

    widths: tuple[int, ...] = ()
    """For each of its targets, how many values predict it, or 0 if that is not known."""
    each_step: bool = False
    """Whether every step of a text gets a prediction: the next character."""
    in_order: bool = False
    """Whether the outputs take the targets in turn, whatever their own Target settings."""
    like_input: bool = False
    """Whether the output has the input's shape, as it has in a network that makes or mends samples."""


class Problem(NamedTuple):
    """What is wrong with one layer."""

    message: str
    insert: Layer | None = None
    """A layer that would help if put before this one."""
    slot: int = 0
    """The input at which to put it."""


class EntryPoint(NamedTuple):
    """A part of a network that can run by itself, as the keys of the tensors that it gives and takes."""

    wanted: list[str]
    given: list[str]


@dataclass(eq=False, slots=True)  # not frozen only because that slows the making of thousands on every edit
class Step:
    """One node, analysed. A node in a repeated block has a step for each repeat."""

    node: Node
    key: str
    """Names its weights. For the first repeat, it is the node's id."""
    path: str
    """Its name after those of the blocks around it, such as stage2.1.conv1."""
    trail: Trail
    frozen: bool
    inputs: tuple[TensorSpec | None, ...]
    outputs: tuple[TensorSpec | None, ...]
    analysis: Analysis | None = None
    problem: Problem | None = None
    repeats: tuple[tuple[Step, ...], ...] = ()
    """A block's steps."""
    parameters: int = 0
    macs: int = 0
    activation_bytes: int = 0
    tied_to: str | None = None
    """The key of the step whose parameters it uses."""
    shared: tuple[tuple[str, Shape], ...] = ()
    """The parameters that it takes from that step, which its analysis leaves out."""
    shares_all: bool = False
    """Whether it is that step's layer, run again."""

    @property
    def signal(self) -> TensorSpec | None:
        """What comes out, or for an output, what arrives."""
        return next(iter(self.outputs or self.inputs), None)

    @property
    def output(self) -> Output:
        """The settings of a step that is known to be an output."""
        assert isinstance(self.node.layer, Output)
        return self.node.layer

    @property
    def sources(self) -> list[str]:
        """The keys of the steps that feed it."""
        return [spec.source for spec in self.inputs if spec]

    @property
    def input_keys(self) -> list[str]:
        return [spec.key for spec in self.inputs if spec]

    @property
    def output_keys(self) -> list[str]:
        return [spec.key for spec in self.outputs if spec]

    def walk(self) -> Iterator[Step]:
        yield self
        for steps in self.repeats:
            for step in steps:
                yield from step.walk()


@dataclass(frozen=True, eq=False)
class Plan:
    """A graph with every node analysed."""

    steps: tuple[Step, ...]
    goal: Goal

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
        """The one that gives the prediction comes first, and auxiliary ones last."""
        return sorted(self._ends(Output), key=lambda step: (step.output.auxiliary, step.output.target))

    def target_of(self, output: Step) -> int:
        """Which of the data's targets that output learns."""
        if self.goal.in_order:
            return 0 if output.output.auxiliary else self.outputs.index(output)
        return int(output.output.target == "group")

    def wanted_shape(self, output: Step) -> Shape | None:
        if self.goal.like_input:
            return self.input_shape
        widths = self.goal.widths[self.target_of(output) :]
        if not widths or not widths[0]:
            return None
        steps = self.written.signal.shape if self.goal.each_step and self.written and self.written.signal else ()
        is_yes_or_no = widths[0] == 2 and output.output.loss == "binary cross-entropy"
        return (*steps, 1 if is_yes_or_no else widths[0])

    @cached_property
    def written(self) -> Step | None:
        """In a text network, the input whose characters it goes on from: the only one, or the decoder's."""
        texts = [
            (step, layer) for step in self.steps if isinstance(layer := step.node.layer, Input) and layer.vocabulary
        ]
        return next((step for step, layer in texts if layer.decoder or len(texts) == 1), None)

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

    @property
    def depth(self) -> int:
        return max((step.signal.depth for step in self.layers if step.signal), default=0)

    @property
    def peak_activation_bytes(self) -> int:
        """The most that inference holds at once for one sample, if each value is freed after its last use."""
        last_reader = {source: step.key for step in self.layers for source in step.sources}
        held = peak = 0
        for step in self.layers:
            held += step.activation_bytes
            peak = max(peak, held)
            held -= sum(self.by_key[key].activation_bytes for key in set(step.sources) if last_reader[key] == step.key)
        return peak

    def upstream(self, keys: Iterable[str], given: Collection[str] = ()) -> list[Step]:
        """The layers that must run, in order, to compute the tensors with these keys from those that are `given`."""
        needed = {key.partition("#")[0] for key in keys if key not in given}
        for step in reversed(self.layers):
            if step.key in needed:
                needed.update(spec.source for spec in step.inputs if spec and spec.key not in given)
        return [step for step in self.layers if step.key in needed]

    def needed_for(self, keys: Iterable[str]) -> list[Step]:
        """The layers upstream of these tensors, and those whose parameters they use."""
        steps = self.upstream(keys)
        found = {step.key for step in steps}
        owners = {step.tied_to for step in steps if step.tied_to} - found
        return self.needed_for(found | owners) if owners else steps

    def entry_point(self, first: str, last: str | None = None) -> EntryPoint:
        """The part from the layer or block with one path, such as decoder, to that with another, or to its own end."""
        steps = {step.path: step for step in self.by_key.values()}
        if missing := [name for name in (first, last or first) if name not in steps]:
            raise UserError(f"The network has no layer or block called {missing[0]}.")
        start, end = steps[first], steps[last or first]
        return EntryPoint(end.output_keys or [end.key], start.input_keys or [start.key])

    @cached_property
    def in_use(self) -> list[Step]:
        """The layers that lead to an output."""
        return self.needed_for(step.key for step in self.outputs)

    @cached_property
    def trainable(self) -> list[Step]:
        """The layers whose weights are free to change, and which a gradient reaches from an output."""
        reached = {step.key for step in self.outputs}
        for step in reversed(self.layers):
            if step.key in reached and not isinstance(step.node.layer, StopGradient):
                reached.update(step.sources)
        reached |= {step.tied_to for step in self.layers if step.key in reached and step.tied_to}
        return [step for step in self.layers if step.key in reached and step.parameters and not step.frozen]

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
        return next((f"{step.path}: {step.problem.message}" for step in self.in_use if step.problem), None)

    def require_runnable(self) -> None:
        if self.obstacle:
            raise UserError(self.obstacle)
        if foreign := [step.node.layer for step in self.in_use if isinstance(step.node.layer, Opaque)]:
            # One whose input has an unknown shape may be opaque only because of an earlier one.
            culprits = [layer for layer in foreign if all(layer.takes)] or foreign
            names = listing(list(dict.fromkeys(layer.heading for layer in culprits)))
            raise UserError(f"The network can be inspected but not run: NN Explorer has no layer for {names}.")
