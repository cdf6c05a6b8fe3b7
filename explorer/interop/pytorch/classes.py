"""Finds the classes that a person would write: blocks built alike share one, and what differs is its arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from explorer.core.naming import free_name
from explorer.graph.model import Block
from explorer.graph.names import identifiers, is_repeat_call
from explorer.graph.plan import Plan, Step
from explorer.layers.analysis import Constructor
from explorer.layers.ends import BlockOutput, Sink, Source

Slot = tuple[str, int, str]
"""A value that a class passes on: to which attribute, which repeat of it, and under what name."""

_POSITIONAL_NAMES = {
    "Conv": ("in_channels", "out_channels"),
    "Linear": ("in_features", "out_features"),
    "RBM": ("in_features", "units"),
    "Batch": ("channels",),
    "Embedding": ("vocabulary", "width"),
    "Positions": ("steps", "width"),
    "LearntTensor": ("shape",),
    "Attention": ("width",),
    **dict.fromkeys(("RNN", "LSTM", "GRU"), ("in_features", "units")),
}
_RESERVED = "Network Tensor F None True False Attention RBM Positions Sinusoids LearntTensor".split()  # noqa: SIM905


class Argument(NamedTuple):
    """A value that generated code passes to a constructor."""

    name: str
    value: object
    default: object = ...
    positional: bool = False


@dataclass(eq=False)
class Use:
    """The network itself, or one repeat of a block."""

    steps: list[Step]
    names: dict[str, str]
    inner: dict[str, list[Use]]
    """Each block's repeats, by key."""
    exits: list[Step]
    """A block's outputs, in the order of its ports."""
    kind: ModuleClass = field(init=False)

    @cached_property
    def passed(self) -> dict[Slot, Argument]:
        calls = ((self.names[step.key], *call) for step in self.steps for call in enumerate(self._calls(step)))
        return {(name, repeat, each.name): each for name, repeat, arguments in calls for each in arguments}

    def _calls(self, step: Step) -> Iterator[list[Argument]]:
        for use in self.inner.get(step.key, ()):
            yield use.kind.arguments(use)
        if step.analysis and isinstance(code := step.analysis.code, Constructor):
            known = (names for start, names in _POSITIONAL_NAMES.items() if code.name.startswith(start))
            names = next(known, ("value",))
            positional = [Argument(*pair, positional=True) for pair in zip(names, code.arguments, strict=False)]
            yield positional + [Argument(*pair, code.defaults.get(pair[0], ...)) for pair in code.options.items()]


@dataclass(eq=False)
class ModuleClass:
    """A class in generated code, and the blocks that use it."""

    name: str
    uses: list[Use] = field(default_factory=list)

    @cached_property
    def parameters(self) -> dict[Slot, str]:
        """The slots whose values differ between uses. Those that always agree share a parameter."""
        by_values: dict[tuple[str, ...], str] = {}
        parameters = {}
        for slot in self.uses[0].passed:
            values = tuple(repr(use.passed[slot].value) for use in self.uses)
            if len(set(values)) > 1:
                if values not in by_values:
                    by_values[values] = free_name(self._name_for(slot, [*by_values.values()]), by_values.values())
                parameters[slot] = by_values[values]
        return parameters

    def arguments(self, use: Use) -> list[Argument]:
        """What that use passes to the class. Those with a default come last."""
        first_slots = {name: slot for slot, name in reversed(self.parameters.items())}
        arguments = []
        for name in dict.fromkeys(self.parameters.values()):
            passed = [each.passed[first_slots[name]] for each in self.uses]
            defaults = {each.default for each in passed}
            is_usual = len(defaults) == 1 and any(each.value == each.default for each in passed)
            arguments.append(Argument(name, use.passed[first_slots[name]].value, defaults.pop() if is_usual else ...))
        arguments.sort(key=lambda each: each.default is not ...)
        widths = [each for each in arguments if each.default is ... and each.name.endswith(("channels", "features"))]
        leading = len(widths) if arguments[: len(widths)] == widths and len(widths) <= 3 else 0
        return [each._replace(positional=index < leading) for index, each in enumerate(arguments)]

    def _name_for(self, slot: Slot, taken: Sequence[str]) -> str:
        attribute, _, name = slot
        if name.startswith("out_") and not all(use.passed[slot].value == _width_out(use) for use in self.uses):
            return f"{attribute}_{name.removeprefix('out_')}"
        return f"{attribute}_{name}" if name in taken or name == "value" else name


def find_classes(plan: Plan) -> list[ModuleClass]:
    """The classes of the generated code, each after those that it uses, so the network's own is the last."""
    classes: dict[object, ModuleClass] = {}

    def visit(steps: Sequence[Step], block: Block | None) -> Use:
        names, live = identifiers(steps), live_steps(steps)
        names |= {step.key: names[str(step.tied_to)] for step in steps if is_repeat_call(plan, step)}
        inner = {
            step.key: [visit(repeat, step.node.layer) for repeat in step.repeats]
            for step in live
            if isinstance(step.node.layer, Block)
        }
        by_id = {step.node.id: step for step in live}
        use = Use(live, names, inner, [by_id[node.id] for node in block.graph.of_kind(BlockOutput)] if block else [])
        title = block.kind if block else None
        signature = (title, *_structure(use), *map(live.index, use.exits))
        if signature not in classes:
            classes[signature] = ModuleClass(_class_name(title, [each.name for each in classes.values()]))
        use.kind = classes[signature]
        use.kind.uses.append(use)
        return use

    visit(plan.steps, None)
    return list(classes.values())


def live_steps(steps: Sequence[Step]) -> list[Step]:
    """The steps of one graph that lead to its outputs, and its inputs."""
    needed = {step.node.id for step in steps if isinstance(step.node.layer, Source | Sink)}
    for step in reversed(steps):
        if step.node.id in needed:
            needed.update(source.node for source in step.node.inputs if source)
    return [step for step in steps if step.node.id in needed]


def _structure(use: Use) -> Iterator[object]:
    position = {step.node.id: index for index, step in enumerate(use.steps)}
    for step in use.steps:
        code = step.analysis and step.analysis.code
        kinds = tuple(each.kind for each in use.inner.get(step.key, ()))
        does = (code.name, code.call) if isinstance(code, Constructor) else code, kinds
        yield use.names[step.key], does, tuple(port and (position[port.node], port.slot) for port in step.node.inputs)


def _class_name(title: str | None, taken: list[str]) -> str:
    if title is None:
        return "Network"
    name = "".join(word[0].upper() + word[1:] for word in re.findall("[0-9A-Za-z]+", title))
    name = name if name[:1].isalpha() and name not in _RESERVED else f"Block{name}"
    return free_name(f"{name}2", taken) if name in taken else name


def _width_out(use: Use) -> int | None:
    signal = use.exits[0].signal if use.exits else None
    return signal.shape[0] if signal else None
