"""Layers that rearrange values. Axes count from 1; the batch is axis 0 and is never touched."""

from math import prod

from pydantic import Field

from explorer.core.settings import Axes, Axis, OpenSizes, setting_text
from explorer.core.wording import listing, shape_text
from explorer.layers.analysis import Analysis, Constructor, Expression, Formula, SequenceAxis, Shape, product_text
from explorer.layers.layer import Family, Layer, ShapeError


def require_axis(axis: int, shape: Shape) -> None:
    """Raises a ShapeError unless the shape has this axis, counted from 1."""
    if axis > len(shape):
        raise ShapeError(f"There is no axis {axis} in {shape_text(shape)}, whose last is axis {len(shape)}.")


class Flatten(Layer):
    """Lays all values out in one long row, so that a dense layer can read a picture."""

    id, title, family, stem = "flatten", "Flatten", Family.SHAPING, "flatten"

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        size = Formula("Output size", "product of the input's sizes", f"{product_text(*shape)} = {prod(shape):,}")
        return Analysis((prod(shape),), Constructor("Flatten"), formulas=(size,), windows=None)


class Reshape(Layer):
    """Gives the same values, in the same order, another shape."""

    id, title, family, stem = "reshape", "Reshape", Family.SHAPING, "reshape"

    shape: OpenSizes = Field(default=(1, -1), description="The new shape; one size may be -1, for 'the rest'")

    @property
    def caption(self) -> str:
        return shape_text(self.shape)

    def analyse(self, *shapes: Shape) -> Analysis:
        (given,) = shapes
        rest = prod(given) // max(1, prod(size for size in self.shape if size != -1))
        shape = tuple(rest if size == -1 else size for size in self.shape)
        if self.shape.count(-1) > 1 or prod(shape) != prod(given):
            raise ShapeError(
                f"{shape_text(given)} holds {prod(given):,} values, which do not fill {self.caption} exactly."
            )
        return Analysis(shape, Expression(f"{{0}}.reshape(-1, {', '.join(map(str, shape))})"), windows=None)


class Permute(Layer):
    """Puts the axes in another order, such as channels last."""

    id, title, family, stem = "permute", "Permute", Family.SHAPING, "permute"

    order: Axes = Field(default=(2, 3, 1), description="The input's axes, counted from 1, in their new order")

    @property
    def caption(self) -> str:
        return ", ".join(map(str, self.order))

    def analyse(self, *shapes: Shape) -> Analysis:
        (given,) = shapes
        axes = list(range(1, len(given) + 1))
        if sorted(self.order) != axes:
            raise ShapeError(
                f"The order {self.caption} must name each axis of {shape_text(given)} once: "
                f"{listing(list(map(str, axes)), most=5)}."
            )
        shape = tuple(given[axis - 1] for axis in self.order)
        return Analysis(shape, Expression(f"{{0}}.permute(0, {self.caption})"), windows=None)

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return SequenceAxis(self.order.index(axis + 1))


class Split(Layer):
    """Cuts its input into parts along one axis, and gives each from a port of its own. It undoes Concatenate."""

    id, title, family, stem = "split", "Split", Family.SHAPING, "split"

    sizes: OpenSizes = Field(default=(-1, -1), description="Each part's size; those that are -1 share the rest equally")
    axis: Axis = Field(default=1, description="The axis to cut along; 1 is the channels")

    @property
    def output_count(self) -> int:
        return len(self.sizes)

    def analyse(self, *shapes: Shape) -> Analysis:
        (given,) = shapes
        require_axis(self.axis, given)
        total = given[self.axis - 1]
        share = (total - sum(size for size in self.sizes if size != -1)) // max(1, self.sizes.count(-1))
        sizes = [share if size == -1 else size for size in self.sizes]
        if len(sizes) < 2 or min(sizes) < 1 or sum(sizes) != total:
            raise ShapeError(f"Split needs two or more sizes that add up to {total}, the size of axis {self.axis}.")
        first, *others = ((*given[: self.axis - 1], size, *given[self.axis :]) for size in sizes)
        code = Expression(f"{{0}}.split({sizes}, dim={self.axis})")
        return Analysis(first, code, windows=() if self.axis == 1 else None, other_shapes=tuple(others))

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return None if axis == self.axis - 1 else SequenceAxis(axis)


class Mean(Layer):
    """Averages over one or more axes, which disappear from the shape."""

    id, title, family, stem = "mean", "Mean", Family.SHAPING, "mean"

    axes: Axes = Field(default=(2, 3), description="The axes to average over, counted from 1")
    keep_axes: bool = Field(default=False, description="Leave the averaged axes in the shape, with size 1")

    @property
    def caption(self) -> str:
        return f"over {setting_text(self.axes).replace('×', ', ')}"

    def analyse(self, *shapes: Shape) -> Analysis:
        (given,) = shapes
        axes = tuple(sorted(set(self.axes)))
        require_axis(axes[-1], given)
        sizes = [(1 if axis in axes else size, axis) for axis, size in enumerate(given, 1)]
        shape = tuple(size for size, axis in sizes if self.keep_axes or axis not in axes)
        if not shape:
            raise ShapeError(f"Averaging over every axis of {shape_text(given)} leaves no shape. Keep the axes.")
        keep = ", keepdim=True" if self.keep_axes else ""
        code = Expression(f"{{0}}.mean(dim={axes if len(axes) > 1 else axes[0]}{keep})")
        return Analysis(shape, code, windows=() if axes == (1,) and self.keep_axes else None)

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        if axis + 1 in self.axes:
            return SequenceAxis(None, "It averages over all the steps.")
        return SequenceAxis(axis if self.keep_axes else axis - sum(each <= axis for each in set(self.axes)))
