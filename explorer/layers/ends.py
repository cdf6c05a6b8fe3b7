"""Where data enters and leaves a network or a block."""

from typing import Literal

from pydantic import Field

from explorer.core.settings import Sizes
from explorer.core.wording import shape_text
from explorer.layers.analysis import Analysis, Expression, Shape
from explorer.layers.layer import Family, Layer, ShapeError

Loss = Literal["auto", "cross-entropy", "binary cross-entropy", "mean squared error", "huber"]


class Source(Layer):
    """The base of the layers that take no input."""

    @property
    def input_count(self) -> int:
        return 0


class Sink(Layer):
    """The base of the layers that give no output."""

    pointwise = True

    @property
    def output_count(self) -> int:
        return 0

    def analyse(self, *shapes: Shape) -> Analysis:
        return Analysis(shapes[0], Expression("{0}"))


class Input(Source):
    """Where each sample enters the network. Choosing data fits it; pictures are resized to its shape."""

    id, title, family, stem = "input", "Input", Family.ENDS, "input"
    rare = ("vocabulary", "decoder")

    shape: Sizes = Field(default=(1, 28, 28), description="Channels×height×width or, for text, how many characters")
    vocabulary: int = Field(
        default=0, ge=0, le=1_000_000, description="For text, how many different characters. Else 0"
    )
    decoder: bool = Field(default=False, description="In translation, it takes the output so far, not the sentence")

    @property
    def caption(self) -> str:
        return shape_text(self.shape) + " characters" * bool(self.vocabulary)

    def analyse(self, *shapes: Shape) -> Analysis:
        if self.vocabulary and len(self.shape) > 1:
            raise ShapeError("For text, the shape is one number: how many characters are read at once.")
        return Analysis(self.shape, Expression("{0}"), dtype="int64" if self.vocabulary else "float32")


class Output(Sink):
    """The network's prediction: a number, or a logit for each class. Training compares it with the target."""

    id, title, family, stem = "output", "Output", Family.ENDS, "output"

    target: Literal["class", "group"] = Field(
        default="class", description="The data's class, or its coarser group, such as even or odd"
    )
    loss: Loss = Field(
        default="auto", description="Auto is cross-entropy for classes, and mean squared error for a number"
    )
    loss_weight: float = Field(default=1.0, ge=0, description="How much this output counts in the loss")
    auxiliary: bool = Field(default=False, description="Adds to the loss in training, but gives no prediction")

    @property
    def caption(self) -> str:
        return "auxiliary" if self.auxiliary else "group" if self.target == "group" else ""


class BlockInput(Source):
    """Passes on whatever is wired to this block from outside."""

    id, title, family, stem = "block_input", "Block input", Family.BLOCK, "in"


class BlockOutput(Sink):
    """What arrives here leaves the block."""

    id, title, family, stem = "block_output", "Block output", Family.BLOCK, "out"
