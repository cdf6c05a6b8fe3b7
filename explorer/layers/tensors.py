"""Tensors that are the same for every sample."""

from pydantic import Field

from explorer.core.settings import Sizes
from explorer.layers.analysis import Analysis, Constructor, Expression, Shape, Window
from explorer.layers.layer import Family, Layer


class FixedTensor(Layer):
    """The base of the layers that give the same tensor for every sample."""

    family = Family.TENSORS

    shape: Sizes = Field(default=(1, 32), description="Its shape, without the batch")

    @property
    def input_count(self) -> int:
        return 0

    @property
    def windows(self) -> tuple[Window, ...]:
        """It depends on no pixel of the input."""
        return (Window(0, 0),) * (len(self.shape) - 1)


class Parameter(FixedTensor):
    """A learnt tensor. Concatenate it to a sequence as a class token, or add it as a bias."""

    id, title, stem = "parameter", "Parameter", "parameter"

    def analyse(self, *shapes: Shape) -> Analysis:
        code = Constructor("LearntTensor", self.shape)
        return Analysis(self.shape, code, {"weight": self.shape}, windows=self.windows)


class Constant(FixedTensor):
    """A tensor filled with one number, which training leaves alone. Multiply by it to scale a branch."""

    id, title, stem = "constant", "Constant", "constant"

    value: float = Field(default=1.0, ge=-1e38, le=1e38, description="The number that fills it")

    @property
    def caption(self) -> str:
        return f"{self.value:g}"

    def analyse(self, *shapes: Shape) -> Analysis:
        sizes = ", ".join(map(str, self.shape))
        code = Expression(f"torch.full(({{0}}.size(0), {sizes}), {self.value}, device={{0}}.device)")
        return Analysis(self.shape, code, windows=self.windows)
