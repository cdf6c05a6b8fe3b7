"""What stands in for an imported operation that has no layer of ours."""

from typing import Annotated, Literal

from pydantic import Field

from explorer.core.wording import listing, shape_text
from explorer.layers.analysis import Analysis, Expression, Shape
from explorer.layers.layer import Family, Layer, ShapeError

_Recorded = tuple[Annotated[int, Field(ge=0)], ...]
"""Empty where the file does not tell."""
Quantity = Literal["parameters", "macs"]


class Opaque(Layer):
    """An imported operation that NN Explorer has no layer for. Its shapes are those in the file. The network
    can be inspected, but not run until this is replaced."""

    id, title, family, stem = "opaque", "Opaque", Family.FOREIGN, "opaque"

    operation: str = "Unknown"
    takes: tuple[_Recorded, ...] = ((),)
    gives: _Recorded = ()
    weight_count: int = Field(default=0, ge=0)
    macs: int = Field(default=0, ge=0)
    uncounted: tuple[Quantity, ...] = ("macs",)
    """The counts that may be too low."""

    @property
    def input_count(self) -> int:
        return len(self.takes)

    @property
    def heading(self) -> str:
        return self.operation

    @property
    def caption(self) -> str:
        return "opaque"

    def analyse(self, *shapes: Shape) -> Analysis:
        if shapes != self.takes:
            given, known = (listing(list(map(shape_text, side))) for side in (shapes, self.takes))
            raise ShapeError(f"What {self.operation} makes of {given} is unknown: in the file it gets {known}.")
        parameters = {"weight": (self.weight_count,)} if self.weight_count else {}
        return Analysis(self.gives, Expression("NotImplemented"), parameters, macs=self.macs, windows=None)
