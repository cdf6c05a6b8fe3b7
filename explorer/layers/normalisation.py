"""Layers that keep values in a useful range, and those that drop some to prevent overfitting."""

from math import prod

from pydantic import Field

from explorer.core.settings import Count, Probability
from explorer.core.wording import shape_text
from explorer.layers.analysis import Analysis, Constructor, Expression, Formula, SequenceAxis, Shape
from explorer.layers.layer import Family, Layer, ShapeError
from explorer.layers.sliding import require_spatial


def _scale_and_shift(what: str, count: int) -> tuple[Formula]:
    return (Formula("Parameters", f"a scale and a shift per {what}", f"2·{count} = {2 * count:,}"),)


class BatchNorm(Layer):
    """Rescales each channel to mean 0 and std 1 over the batch, then by a learnt scale and shift.
    Deep networks learn faster with it. Outside training it uses the averages that it has gathered."""

    id, title, family, stem = "batch_norm", "Batch normalisation", Family.NORMALISATION, "norm"

    epsilon: float = Field(default=1e-5, gt=0, description="Added to the variance, to avoid dividing by zero")
    momentum: float = Field(default=0.1, ge=0, le=1, description="How fast the gathered averages follow each batch")

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        if len(shape) > 4:
            raise ShapeError(f"{self.title} takes up to four axes, but gets {shape_text(shape)}.")
        code = Constructor(f"BatchNorm{max(1, len(shape) - 1)}d", shape[0])
        code.unless_default(eps=(self.epsilon, 1e-5), momentum=(self.momentum, 0.1))
        parameters = {"weight": shape[:1], "bias": shape[:1]}
        buffers = {"running_mean": shape[:1], "running_var": shape[:1], "num_batches_tracked": ()}
        return Analysis(shape, code, parameters, buffers, formulas=_scale_and_shift("channel", shape[0]))

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        looks_ahead = "In training, its averages include later steps. Use layer normalisation."
        return SequenceAxis(axis, looks_ahead) if axis else None


class LayerNorm(Layer):
    """Rescales each sample on its own to mean 0 and std 1, so the batch size does not matter.
    A picture is normalised as a whole; a sequence, step by step."""

    id, title, family, stem = "layer_norm", "Layer normalisation", Family.NORMALISATION, "norm"

    epsilon: float = Field(default=1e-5, gt=0, description="Added to the variance, to avoid dividing by zero")

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        over = shape if len(shape) > 2 else shape[-1:]
        code = Constructor("LayerNorm", over if len(over) > 1 else over[0]).unless_default(eps=(self.epsilon, 1e-5))
        return Analysis(shape, code, {"weight": over, "bias": over}, formulas=_scale_and_shift("value", prod(over)))

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return SequenceAxis(axis) if (axis, len(shape)) == (0, 2) else None


class LocalResponseNorm(Layer):
    """Damps a value when neighbouring channels are strong at the same place. AlexNet used it;
    batch normalisation has replaced it."""

    id, title, family, stem = "local_response_norm", "Local response normalisation", Family.NORMALISATION, "norm"
    rare = ("alpha", "beta", "k")

    size: Count = Field(default=5, description="How many neighbouring channels compete")
    alpha: float = Field(default=1e-4, ge=0, description="The weight of their mean square")
    beta: float = Field(default=0.75, ge=0, description="The exponent of the divisor")
    k: float = Field(default=1.0, gt=0, description="Added to the divisor")

    def analyse(self, *shapes: Shape) -> Analysis:
        require_spatial(self.title, shapes[0], 2, 1)
        code = Constructor("LocalResponseNorm", self.size)
        options = {"alpha": (self.alpha, 1e-4), "beta": (self.beta, 0.75), "k": (self.k, 1.0)}
        return Analysis(shapes[0], code.unless_default(**options))


class Dropout(Layer):
    """In training, sets a random share of the values to zero, so that no unit can rely on another.
    That fights overfitting. Outside training it does nothing."""

    id, title, family, stem = "dropout", "Dropout", Family.NORMALISATION, "dropout"
    pointwise = True

    rate: Probability = Field(default=0.25, description="The share of values dropped")

    @property
    def caption(self) -> str:
        return f"{self.rate:.0%}"

    def analyse(self, *shapes: Shape) -> Analysis:
        return Analysis(shapes[0], Constructor("Dropout", self.rate))


class StochasticDepth(Layer):
    """In training, drops a whole branch for a random share of the samples. Put it just before the Add
    of a skip connection."""

    id, title, family, stem = "stochastic_depth", "Stochastic depth", Family.NORMALISATION, "drop_path"
    pointwise = True

    rate: Probability = Field(default=0.1, description="The share of samples for which the branch is dropped")

    @property
    def caption(self) -> str:
        return f"{self.rate:.0%}"

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        one_per_sample = f"{{0}}.new_ones({{0}}.size(0){', 1' * len(shape)})"
        return Analysis(shape, Expression(f"{{0}} * F.dropout({one_per_sample}, {self.rate}, self.training)"))


class StopGradient(Layer):
    """Passes values on unchanged, but lets no gradient flow back. The layers before it learn nothing by this path."""

    id, title, family, stem = "stop_gradient", "Stop gradient", Family.NORMALISATION, "detach"
    pointwise = True

    def analyse(self, *shapes: Shape) -> Analysis:
        return Analysis(shapes[0], Expression("{0}.detach()"))
