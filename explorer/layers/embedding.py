"""Layers that turn characters into vectors, and tell each step where it is."""

from typing import Literal

from pydantic import Field

from explorer.core.settings import Count
from explorer.core.wording import shape_text
from explorer.layers.analysis import Analysis, Constructor, Expression, Formula, SequenceAxis, Shape
from explorer.layers.layer import Family, Layer, ShapeError


def require_sequence(title: str, shape: Shape) -> None:
    """Raises a ShapeError unless the shape is steps × features."""
    if len(shape) != 2:
        raise ShapeError(f"{title} needs steps×features, but gets {shape_text(shape)}.")


class CharacterReader(Layer):
    """`analyse` gets the shape of its characters with the size of their vocabulary as a last axis."""

    family, input_dtype = Family.SEQUENCE, "int64"

    def along(self, axis: int, shape: Shape) -> SequenceAxis:
        return SequenceAxis(axis)


class Embedding(CharacterReader):
    """Looks up a learnt vector for each character. Characters that are used alike end up with similar vectors."""

    id, title, stem = "embedding", "Embedding", "embedding"
    width_setting = "width"

    width: Count = Field(default=64, description="How many values stand for each character")

    @property
    def caption(self) -> str:
        return f"{self.width} wide"

    def analyse(self, *shapes: Shape) -> Analysis:
        *steps, vocabulary = shapes[0]
        count = Formula("Parameters", "vocabulary·width", f"{vocabulary}·{self.width} = {vocabulary * self.width:,}")
        code, table = Constructor("Embedding", vocabulary, self.width), (vocabulary, self.width)
        return Analysis((*steps, self.width), code, {"weight": table}, formulas=(count,), windows=None)


class OneHot(CharacterReader):
    """Gives each character a row of zeros with a single 1, at that character's place in the vocabulary."""

    id, title, stem = "one_hot", "One-hot", "one_hot"

    def analyse(self, *shapes: Shape) -> Analysis:
        return Analysis(shapes[0], Expression(f"F.one_hot({{0}}, {shapes[0][-1]}).float()"), windows=None)


class PositionalEncoding(Layer):
    """Adds to each step a vector that stands for its position. Without one, attention cannot tell the order."""

    id, title, family, stem = "positional_encoding", "Positional encoding", Family.SEQUENCE, "position"

    vectors: Literal["learnt", "sinusoidal"] = Field(
        default="learnt", description="Learn a vector per position, or use waves of different lengths"
    )

    @property
    def caption(self) -> str:
        return self.vectors

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        require_sequence(self.title, shape)
        if self.vectors == "sinusoidal":
            return Analysis(shape, Constructor("Sinusoids"), windows=None)
        steps, width = shape
        count = Formula("Parameters", "steps·width", f"{steps}·{width} = {steps * width:,}")
        return Analysis(shape, Constructor("Positions", *shape), {"weight": shape}, formulas=(count,), windows=None)

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return None if axis else SequenceAxis(axis)
