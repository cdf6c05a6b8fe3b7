"""What a layer works out from the shapes that reach it, without allocating anything."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Literal, NamedTuple

Shape = tuple[int, ...]
"""Sizes without the batch: (features,), (channels, length), (steps, features) or (channels, height, width)."""
DType = Literal["float32", "int64"]


class Constructor:
    """A call of a class in torch.nn, or in runtime/parts."""

    def __init__(self, name: str, *arguments: object, **options: object) -> None:
        self.name = name
        self.arguments = arguments
        self.options = options
        self.defaults: dict[str, object] = {}
        self.call: Expression | None = None

    def called_as(self, template: str) -> Constructor:
        """For a module that is not simply called on its inputs. It is {layer} in the template."""
        self.call = Expression(template)
        return self

    def unless_default(self, **options: tuple[object, object]) -> Constructor:
        """Adds options as (value, torch's default), so that written code can leave out what a person would."""
        self.options |= {name: value for name, (value, _) in options.items()}
        self.defaults |= {name: default for name, (_, default) in options.items()}
        return self


class Expression(NamedTuple):
    """Tensor arithmetic without weights. {0}, {1}… are the inputs; it may use torch, F and self.training.

    A layer without inputs gets some tensor of the batch as {0}. One with several outputs gives a tuple.
    """

    template: str

    def on(self, *inputs: str, layer: str = "") -> str:
        return self.template.format(*inputs, layer=layer)


class SequenceAxis(NamedTuple):
    """What becomes of a sequence's steps in a layer that takes any number of them."""

    axis: int | None
    """Where they are in the output, unless they are summed up."""
    looks_ahead: str = ""
    """How a step's output depends on later steps, if it does, and what to do about it."""


class Window(NamedTuple):
    """Along one axis: how many input positions an output sees, and how far apart neighbours look."""

    span: float
    stride: float
    start: float = 0
    """Where the first output's view begins. Padding makes it negative."""


class Formula(NamedTuple):
    """One line of arithmetic for the inspector."""

    subject: str
    symbols: str
    numbers: str


@dataclass(frozen=True)
class Analysis:
    """What a layer gives, holds and costs for inputs of certain shapes, and the code that does it."""

    shape: Shape
    code: Constructor | Expression
    parameters: Mapping[str, Shape] = field(default_factory=dict)
    buffers: Mapping[str, Shape] = field(default_factory=dict)
    macs: int = 0
    formulas: tuple[Formula, ...] = ()
    windows: tuple[Window, ...] | None = ()
    """One per spatial axis. Empty if each output sees its own position only; None if positions are lost."""
    other_shapes: tuple[Shape, ...] = ()
    """Those of its outputs after the first."""
    dtype: DType = "float32"

    @cached_property
    def value_count(self) -> int:
        return sum(map(prod, (self.shape, *self.other_shapes)))

    @cached_property
    def parameter_count(self) -> int:
        return sum(prod(shape) for shape in self.parameters.values())

    @cached_property
    def tensors(self) -> Mapping[str, Shape]:
        """Everything that training leaves behind in this layer."""
        return {**self.parameters, **self.buffers}


def product_text(*factors: int) -> str:
    """A product written out, such as 3·3·64."""
    return "·".join(map(str, factors))
