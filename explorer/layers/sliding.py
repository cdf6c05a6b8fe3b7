"""The geometry that convolution and pooling share: a window that slides over a padded input."""

from dataclasses import dataclass

from explorer.core.wording import shape_text
from explorer.layers.analysis import Formula, Shape, Window
from explorer.layers.layer import ShapeError

_LAYOUTS = {1: "channels×length", 2: "channels×height×width"}


def require_spatial(title: str, shape: Shape, *axis_counts: int) -> int:
    """How many spatial axes the shape has, which must be one of the given counts."""
    if len(shape) - 1 not in axis_counts:
        layouts = " or ".join(_LAYOUTS[count] for count in axis_counts)
        flat = "a flat row of " if len(shape) == 1 else ""
        raise ShapeError(f"{title} needs {layouts}, but gets {flat}{shape_text(shape)}.")
    return len(shape) - 1


def per_axis(value: int | tuple[int, ...], axes: int) -> tuple[int, ...]:
    """A setting as one value for each spatial axis."""
    if isinstance(value, int):
        return (value,) * axes
    if len(value) != axes:
        raise ShapeError(f"The setting {shape_text(value)} is for two axes, but the input has one.")
    return value


def compact(values: tuple[int, ...]) -> int | tuple[int, ...]:
    """The values as one number if they are all equal, and otherwise as they are."""
    return values[0] if len(set(values)) == 1 else values


@dataclass(frozen=True)
class Slide:
    """A window's path along one axis."""

    size: int
    kernel: int
    stride: int
    padding: int
    """Both ends together."""
    dilation: int = 1
    ceil: bool = False

    @property
    def span(self) -> int:
        return self.dilation * (self.kernel - 1) + 1

    @property
    def positions(self) -> int:
        room = self.size + self.padding - self.span
        if not self.ceil:
            return room // self.stride + 1
        moves = -(-room // self.stride)
        return moves if self._starts_in_padding(moves) else moves + 1

    def _starts_in_padding(self, moves: int) -> bool:
        return moves * self.stride >= self.size + self.padding // 2

    def explain(self, subject: str) -> Formula:
        left, right = "⌈⌉" if self.ceil else "⌊⌋"
        kernel, span = "kernel", str(self.kernel)
        if self.dilation > 1:
            kernel, span = "dilation·(kernel − 1) − 1", f"{self.dilation}·({self.kernel} − 1) − 1"
        last = " + 1"
        if self.ceil and self._starts_in_padding(-(-(self.size + self.padding - self.span) // self.stride)):
            last = ""  # torch drops a last window that would hold nothing but padding
        return Formula(
            subject,
            f"{left}(size + 2·padding − {kernel}) / stride{right}{last}",
            f"{left}({self.size} + 2·{self.padding / 2:g} − {span}) / {self.stride}{right}{last} = {self.positions}",
        )


def output_sizes(slides: list[Slide]) -> Shape:
    """The output's size along each axis. It raises a ShapeError if the window does not fit."""
    if any(slide.positions < 1 for slide in slides):
        raise ShapeError(
            f"The {shape_text([slide.span for slide in slides])} window does not fit in the "
            f"{shape_text([slide.size for slide in slides])} that is left. "
            "Use a smaller kernel, more padding, or less pooling before it."
        )
    return tuple(slide.positions for slide in slides)


def size_subjects(formulas: list[Formula]) -> tuple[Formula, ...]:
    """One line if all axes work out alike, else one for the height and one for the width."""
    if len(set(formulas)) == 1:
        return (formulas[0],)
    return formulas[0]._replace(subject="Output height"), formulas[1]._replace(subject="Output width")


def size_formulas(slides: list[Slide]) -> tuple[Formula, ...]:
    """The inspector's formulas for the output's size."""
    return size_subjects([slide.explain("Output size") for slide in slides])


def windows(slides: list[Slide]) -> tuple[Window, ...]:
    """The window of each axis, from which the receptive field is worked out."""
    return tuple(Window(slide.span, slide.stride, -(slide.padding // 2)) for slide in slides)
