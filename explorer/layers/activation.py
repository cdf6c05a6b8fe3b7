"""The non-linear functions between layers. Without them, any stack of layers acts like a single one."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from explorer.core.wording import shape_text
from explorer.layers.analysis import Analysis, Constructor, Expression, SequenceAxis, Shape
from explorer.layers.layer import Family, Layer, ShapeError


class Activation(Layer):
    """The base of the activation functions."""

    family, pointwise = Family.ACTIVATION, True
    formula: ClassVar[str]

    @property
    def code(self) -> Constructor | Expression:
        return Constructor(type(self).__name__)

    @property
    def rivals(self) -> int:
        """How many other values take part in each output. Its curve is drawn with those held at zero."""
        return 0

    def analyse(self, *shapes: Shape) -> Analysis:
        return Analysis(shapes[0], self.code)


class ReLU(Activation):
    """Passes positive values and sets the rest to zero. Cheap, and the usual first choice."""

    id, title, stem, formula = "relu", "ReLU", "relu", "max(0, x)"


class ReLU6(Activation):
    """ReLU capped at 6, which keeps values in a range that suits low-precision hardware."""

    id, title, stem, formula = "relu6", "ReLU6", "relu", "min(max(0, x), 6)"


class LeakyReLU(Activation):
    """ReLU with a gentle slope below zero, so that a unit can never stop learning altogether."""

    id, title, stem, formula = "leaky_relu", "Leaky ReLU", "relu", "x if x > 0, else slope·x"

    slope: float = Field(default=0.01, description="The slope below zero")

    @property
    def code(self) -> Constructor:
        return Constructor("LeakyReLU", self.slope)


class RReLU(Activation):
    """Leaky ReLU whose slope is drawn at random in training. Outside training it uses the mean slope."""

    id, title, stem, formula = "rrelu", "RReLU", "relu", "x if x > 0, else a·x, with a random"

    lower: float = Field(default=1 / 8, ge=0, description="The smallest slope")
    upper: float = Field(default=1 / 3, ge=0, description="The largest slope")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.lower > self.upper:
            raise ValueError("the lower slope cannot be above the upper one")
        return self

    @property
    def code(self) -> Constructor:
        return Constructor("RReLU").unless_default(lower=(self.lower, 1 / 8), upper=(self.upper, 1 / 3))


class ELU(Activation):
    """Like ReLU above zero; below, it levels off at −α, which keeps the mean activation near zero."""

    id, title, stem, formula = "elu", "ELU", "elu", "x if x > 0, else α·(eˣ − 1)"

    alpha: float = Field(default=1.0, ge=0, description="How far below zero it levels off")

    @property
    def code(self) -> Constructor:
        return Constructor("ELU").unless_default(alpha=(self.alpha, 1.0))


class GELU(Activation):
    """A smooth ReLU that weights each value by the normal distribution. The standard in transformers."""

    id, title, stem, formula = "gelu", "GELU", "gelu", "x·Φ(x)"


class SiLU(Activation):
    """A smooth ReLU in which each value gates itself. Also called swish."""

    id, title, stem, formula = "si_lu", "SiLU", "silu", "x·σ(x)"


class Hardswish(Activation):
    """SiLU approximated without an exponential, for phones."""

    id, title, stem, formula = "hardswish", "Hard swish", "swish", "x·min(max(0, x + 3), 6) / 6"


class Sigmoid(Activation):
    """Squeezes values between 0 and 1. Its slope is at most ¼, so gradients fade in a deep stack."""

    id, title, stem, formula = "sigmoid", "Sigmoid", "sigmoid", "1 / (1 + e⁻ˣ)"


class Hardsigmoid(Activation):
    """The sigmoid approximated by three straight lines."""

    id, title, stem, formula = "hardsigmoid", "Hard sigmoid", "sigmoid", "min(max(0, x + 3), 6) / 6"


class Tanh(Activation):
    """Squeezes values between −1 and 1. Centred on zero, it trains more easily than the sigmoid."""

    id, title, stem, formula = "tanh", "Tanh", "tanh", "(eˣ − e⁻ˣ) / (eˣ + e⁻ˣ)"


class Hardtanh(Activation):
    """Clips values to between −1 and 1: tanh as three straight lines."""

    id, title, stem, formula = "hardtanh", "Hard tanh", "tanh", "min(max(−1, x), 1)"


class RationalTanh(Activation):
    """A scaled tanh approximated by a ratio of polynomials, without an exponential."""

    id, title, stem = "rational_tanh", "Rational tanh", "tanh"
    formula = "1.7159·sgn(y)·(1 − 1/(1 + |y| + y² + 1.41645·y⁴)), y = 2x/3"

    @property
    def code(self) -> Expression:
        y = "({0} * 2 / 3)"
        return Expression(f"1.7159 * {{0}}.sign() * (1 - 1 / (1 + {y}.abs() + {y} ** 2 + 1.41645 * {y} ** 4))")


class Softmax(Activation):
    """Turns logits into probabilities that sum to 1. Before Output it is optional: the loss includes it,
    and it is never applied twice."""

    id, title, stem, formula = "softmax", "Softmax", "softmax", "exp(xᵢ) / Σ exp(xⱼ)"

    @property
    def rivals(self) -> int:
        return 1

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        return Analysis(shape, Constructor(type(self).__name__, dim=1 if len(shape) > 2 else -1))

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return None if axis == (0 if len(shape) > 2 else len(shape) - 1) else SequenceAxis(axis)


class LogSoftmax(Softmax):
    """The logarithm of a softmax, which many PyTorch models end in. The probabilities are the same with or
    without it."""

    id, title, stem, formula = "log_softmax", "Log softmax", "log_softmax", "xᵢ − ln Σ exp(xⱼ)"


class Softplus(Activation):
    """A smooth ReLU that is always positive."""

    id, title, stem, formula = "softplus", "Softplus", "softplus", "ln(1 + eˣ)"


class Softsign(Activation):
    """Like tanh, but it nears its limits more slowly, so its gradient fades later."""

    id, title, stem, formula = "softsign", "Softsign", "softsign", "x / (1 + |x|)"


class Maxout(Activation):
    """Keeps the largest of each group of channels, so the layer before it learns the activation's shape."""

    id, title, stem, formula = "maxout", "Maxout", "maxout", "max(x₁, …, xₖ)"

    pieces: int = Field(default=2, ge=2, le=1024, description="How many channels compete for each output")

    @property
    def caption(self) -> str:
        return f"of {self.pieces}"

    @property
    def rivals(self) -> int:
        return self.pieces - 1

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        if shape[0] % self.pieces:
            raise ShapeError(
                f"The {shape[0]} channels of {shape_text(shape)} do not split into groups of {self.pieces}."
            )
        code = Expression(f"{{0}}.unflatten(1, ({shape[0] // self.pieces}, {self.pieces})).amax(dim=2)")
        return Analysis((shape[0] // self.pieces, *shape[1:]), code)

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return SequenceAxis(axis) if axis else None


class Cube(Activation):
    """Cubes each value, which makes products of three inputs. It needs a small learning rate."""

    id, title, stem, formula = "cube", "Cube", "cube", "x³"

    @property
    def code(self) -> Expression:
        return Expression("{0} ** 3")


class Identity(Activation):
    """Changes nothing. Put it in place of an activation to see what the network can do without one."""

    id, title, stem, formula = "identity", "Identity", "identity", "x"
