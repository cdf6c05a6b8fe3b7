"""Layers that join branches."""

from typing import ClassVar

from pydantic import Field

from explorer.core.settings import Axis
from explorer.core.wording import listing, shape_text
from explorer.layers.analysis import Analysis, Expression, Formula, SequenceAxis, Shape
from explorer.layers.layer import Family, Layer, ShapeError
from explorer.layers.shaping import require_axis


def _placeholders(shapes: tuple[Shape, ...]) -> list[str]:
    return [f"{{{index}}}" for index in range(len(shapes))]


def _listed(shapes: tuple[Shape, ...]) -> str:
    return listing(list(map(shape_text, shapes)))


class Merge(Layer):
    """The base of the layers that join two or more inputs."""

    family, variadic = Family.MERGE, True

    @property
    def input_count(self) -> int:
        return 2


class Elementwise(Merge):
    """The base of the merges that work value by value."""

    pointwise = True
    operator: ClassVar[str]

    def analyse(self, *shapes: Shape) -> Analysis:
        same_rank = len({len(shape) for shape in shapes}) == 1
        if not same_rank or any(len(set(sizes) - {1}) > 1 for sizes in zip(*shapes, strict=True)):
            raise ShapeError(f"{self.title} needs inputs of the same shape, but gets {_listed(shapes)}.")
        shape = tuple(map(max, zip(*shapes, strict=True)))
        return Analysis(shape, Expression(f" {self.operator} ".join(_placeholders(shapes))))


class Add(Elementwise):
    """Adds its inputs value by value. Adding a block's input to its output makes a skip connection,
    through which gradients reach early layers. An axis of size 1 is repeated to match."""

    id, title, stem, operator = "add", "Add", "add", "+"


class Multiply(Elementwise):
    """Multiplies its inputs value by value, so that one branch can gate another. An axis of size 1
    is repeated to match."""

    id, title, stem, operator = "multiply", "Multiply", "multiply", "*"


class Concatenate(Merge):
    """Stacks its inputs along one axis, usually the channels, so that the next layer sees them all."""

    id, title, stem = "concatenate", "Concatenate", "concat"

    axis: Axis = Field(default=1, description="The axis to stack along; 1 is the channels")

    def analyse(self, *shapes: Shape) -> Analysis:
        require_axis(self.axis, min(shapes, key=len))
        before, after = slice(self.axis - 1), slice(self.axis, None)
        if len({(shape[before], shape[after]) for shape in shapes}) > 1:
            raise ShapeError(f"The inputs may differ only along axis {self.axis}, but they are {_listed(shapes)}.")
        sizes = [shape[self.axis - 1] for shape in shapes]
        total = Formula("Output size", "sum of the inputs' sizes", f"{' + '.join(map(str, sizes))} = {sum(sizes)}")
        code = Expression(f"torch.cat([{', '.join(_placeholders(shapes))}], dim={self.axis})")
        return Analysis((*shapes[0][before], sum(sizes), *shapes[0][after]), code, formulas=(total,))

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return None if axis == self.axis - 1 else SequenceAxis(axis)
