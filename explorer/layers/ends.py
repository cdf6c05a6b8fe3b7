"""Where data enters and leaves a network or a block."""

from typing import Literal

from pydantic import Field

from explorer.layers.analysis import Analysis, Expression, Shape
from explorer.layers.layer import Family, Layer
from explorer.layers.settings import Sizes
from explorer.wording import shape_text


class Source(Layer):
    @property
    def input_count(self) -> int:
        return 0


class Sink(Layer):
    @property
    def output_count(self) -> int:
        return 0

    def analyse(self, *shapes: Shape) -> Analysis:
        return Analysis(shapes[0], Expression("{0}"))


class Input(Source):
    """Where each sample enters the network. Pictures are resized to this shape."""

    title, family, stem = "Input", Family.ENDS, "input"

    shape: Sizes = Field(default=(1, 28, 28), description="Channels×height×width, without the batch")

    @property
    def caption(self) -> str:
        return shape_text(self.shape)

    def analyse(self, *shapes: Shape) -> Analysis:
        return Analysis(self.shape, Expression("{0}"))


class Output(Sink):
    """The network's answer: one score per class. Training compares it with the right answer."""

    title, family, stem = "Output", Family.ENDS, "output"

    target: Literal["class", "group"] = Field(
        default="class", description="The data's class, or its coarser group, such as even or odd"
    )
    loss_weight: float = Field(default=1.0, ge=0, description="How much this output counts in the loss")
    auxiliary: bool = Field(default=False, description="Adds to the loss in training, but gives no answer")

    @property
    def caption(self) -> str:
        return "auxiliary" if self.auxiliary else "group" if self.target == "group" else ""


class BlockInput(Source):
    """Passes on whatever is wired to this block from outside."""

    title, family, stem = "Block input", Family.BLOCK, "in"


class BlockOutput(Sink):
    """What arrives here leaves the block."""

    title, family, stem = "Block output", Family.BLOCK, "out"
