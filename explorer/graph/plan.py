"""Everything that can be known about a graph without running it: shapes, counts and problems."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.graph import receptive_field
from explorer.graph.model import Node, Trail
from explorer.layers.analysis import Analysis, Shape
from explorer.layers.ends import Input, Output
from explorer.layers.foreign import Opaque
from explorer.layers.layer import Layer
from explorer.layers.normalisation import StopGradient

FLOAT_BYTES = 4


class Signal(NamedTuple):
    """What travels on a wire."""

    source: str
    """The key of the step that computes it."""
    shape: Shape
    field: receptive_field.Field
    depth: int
    """How many layers with weights lie on the longest path to here."""
    vocabulary: int = 0
    """How many different characters, if it carries those and not values."""
    embedding: str | None = None
    """The key of the embedding that it descends from."""


class Goal(NamedTuple):
    """What the data asks of a network's outputs."""

    widths: tuple[int, ...] = ()
    """For each of its targets, how many values answer it, or 0 if that is not known."""
    each_step: bool = False
    """Whether every step of a text gets an answer: the next character."""
    in_order: bool = False
    """Whether the outputs take the targets in turn, whatever their own Target settings."""


class Problem(NamedTuple):
    message: str
    insert: Layer | None = None
    """A layer that would help if put before this one."""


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
    inputs: tuple[Signal | None, ...]
    outputs: tuple[Signal | None, ...]
    analysis: Analysis | None = None
    problem: Problem | None = None
    repeats: tuple[tuple[Step, ...], ...] = ()
    """A block's steps."""
    parameters: int = 0
    macs: int = 0
    activation_bytes: int = 0
    tied_to: str | None = None
    """The key of the earlier step whose weights it uses."""

    @property
    def shares_all(self) -> bool:
        """Whether it is the layer that it is tied to, run again. A tied dense layer only borrows a weight."""
        return bool(self.tied_to and self.analysis and not self.analysis.borrows)

    @property
    def signal(self) -> Signal | None:
        """What comes out, or for an output, what arrives."""
        return next(iter(self.outputs or self.inputs), None)

    @property
    def output(self) -> Output:
        """The settings of a step that is known to be an output."""
        assert isinstance(self.node.layer, Output)
        return self.node.layer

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
        """The one that gives the answer comes first, and auxiliary ones last."""
        return sorted(self._ends(Output), key=lambda step: (step.output.auxiliary, step.output.target))

    def target_of(self, output: Step) -> int:
        """Which of the data's targets that output learns."""
        if self.goal.in_order:
            return 0 if output.output.auxiliary else self.outputs.index(output)
        return int(output.output.target == "group")

    def wanted_shape(self, output: Step) -> Shape | None:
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

    def needed_for(self, keys: Iterable[str]) -> list[Step]:
        """The layers that must run to compute these, in order."""
        needed = set(keys)
        for step in reversed(self.layers):
            if step.key in needed:
                needed.update(step.sources)
                if step.tied_to:
                    needed.add(step.tied_to)
        return [step for step in self.layers if step.key in needed]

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
        if foreign := [step.node.layer.heading for step in self.in_use if isinstance(step.node.layer, Opaque)]:
            names = listing(list(dict.fromkeys(foreign)))
            raise UserError(f"The network can be inspected but not run: NN Explorer has no layer for {names}.")
