"""The fully connected layer."""

from math import prod

from pydantic import Field

from explorer.core.settings import Count
from explorer.core.wording import plural, shape_text
from explorer.layers.analysis import Analysis, Constructor, Formula, SequenceAxis, Shape, product_text
from explorer.layers.layer import Family, Layer, ShapeError
from explorer.layers.shaping import Flatten


class Dense(Layer):
    """Each unit is a weighted sum of all the inputs. Also called linear or fully connected."""

    id, title, family, stem = "dense", "Dense", Family.DENSE, "dense"
    width_setting = "units"
    rare = ("tied",)

    units: Count = Field(default=128, description="How many values come out")
    bias: bool = Field(default=True, description="Add a learnt constant to each unit")
    tied: bool = Field(default=False, description="Share the weight of the embedding before it")

    @property
    def caption(self) -> str:
        return plural(self.units, "unit") + ", tied" * self.tied

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        if len(shape) > 2:
            raise ShapeError(f"Dense needs a flat row, such as {prod(shape)}, but gets {shape_text(shape)}.", Flatten())
        *steps, width = shape
        macs = prod(shape) * self.units
        count = (width + self.bias) * self.units
        per_unit, numbers = ("(inputs + 1)", f"({width} + 1)") if self.bias else ("inputs", width)
        code = Constructor("Linear", width, self.units).unless_default(bias=(self.bias, True))
        parameters: dict[str, Shape] = {"weight": (self.units, width)} | ({"bias": (self.units,)} if self.bias else {})
        formulas = (
            Formula("Parameters", f"{per_unit}·units", f"{numbers}·{self.units} = {count:,}"),
            Formula("Multiply-adds", "inputs·units", f"{product_text(*shape, self.units)} = {macs:,}"),
        )
        return Analysis((*steps, self.units), code, parameters, macs=macs, formulas=formulas, windows=None)

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return SequenceAxis(axis) if axis < len(shape) - 1 else None


class RBM(Layer):
    """A restricted Boltzmann machine: a dense layer with a sigmoid, which can also run backwards. A run first trains
    each one to reconstruct its input, without labels, and only then the whole network."""

    id, title, family, stem = "rbm", "RBM", Family.DENSE, "rbm"
    width_setting = "units"

    units: Count = Field(default=256, description="How many hidden units")

    @property
    def caption(self) -> str:
        return plural(self.units, "unit")

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        if len(shape) > 1:
            raise ShapeError(f"RBM needs a flat row, such as {prod(shape)}, but gets {shape_text(shape)}.", Flatten())
        (width,), units, macs = shape, self.units, shape[0] * self.units
        count = f"({width} + 1)·{units} + {width} = {macs + units + width:,}"
        code = Constructor("RBM", width, units)
        parameters = {"weight": (units, width), "bias": (units,), "visible_bias": shape}
        formulas = (
            Formula("Parameters", "(inputs + 1)·units + a bias per input", count),
            Formula("Multiply-adds", "inputs·units", f"{width}·{units} = {macs:,}"),
        )
        return Analysis((units,), code, parameters, macs=macs, formulas=formulas, windows=None)
