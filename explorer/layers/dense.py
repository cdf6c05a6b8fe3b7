"""The fully connected layer."""

from math import prod

from pydantic import Field

from explorer.layers.analysis import Analysis, Constructor, Shape, Sum, product_text
from explorer.layers.layer import Family, Layer, ShapeError
from explorer.layers.settings import Count
from explorer.layers.shaping import Flatten
from explorer.wording import plural, shape_text


class Dense(Layer):
    """Each unit is a weighted sum of all the inputs. Also called linear or fully connected."""

    title, family, stem = "Dense", Family.DENSE, "dense"
    width_setting = "units"

    units: Count = Field(default=128, description="How many values come out")
    bias: bool = Field(default=True, description="Add a learnt constant to each unit")

    @property
    def caption(self) -> str:
        return plural(self.units, "unit")

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        if len(shape) > 2:
            raise ShapeError(f"Dense needs a flat row, such as {prod(shape)}, but gets {shape_text(shape)}.", Flatten())
        *steps, width = shape
        macs = prod(shape) * self.units
        count = (width + self.bias) * self.units
        per_unit, numbers = ("(inputs + 1)", f"({width} + 1)") if self.bias else ("inputs", width)
        return Analysis(
            (*steps, self.units),
            Constructor("Linear", width, self.units).unless_default(bias=(self.bias, True)),
            parameters={"weight": (self.units, width)} | ({"bias": (self.units,)} if self.bias else {}),
            macs=macs,
            sums=(
                Sum("Parameters", f"{per_unit}·units", f"{numbers}·{self.units} = {count:,}"),
                Sum("Multiply-adds", "inputs·units", f"{product_text(*shape, self.units)} = {macs:,}"),
            ),
            windows=None,
        )
