"""What every layer declares."""

from __future__ import annotations

from enum import StrEnum
from inspect import cleandoc
from typing import ClassVar

from explorer.core.settings import Settings
from explorer.layers.analysis import Analysis, DType, SequenceAxis, Shape


class Family(StrEnum):
    """A group of layers in the palette."""

    ENDS = "Input and output"
    DENSE = "Dense"
    CONVOLUTION = "Convolution"
    POOLING = "Pooling"
    SEQUENCE = "Sequence"
    ACTIVATION = "Activation"
    NORMALISATION = "Normalisation and dropout"
    MERGE = "Merge"
    SHAPING = "Shape"
    TENSORS = "Parameters and constants"
    BLOCK = "Blocks"
    FOREIGN = "Not editable"

    @property
    def color(self) -> str:
        """The same on the canvas and in exported diagrams."""
        return _COLORS[self]


_COLORS = {
    Family.ENDS: "#8592a6",
    Family.DENSE: "#8d72d6",
    Family.CONVOLUTION: "#4a8bdc",
    Family.POOLING: "#35a8a0",
    Family.SEQUENCE: "#d4694f",
    Family.ACTIVATION: "#df9c3c",
    Family.NORMALISATION: "#78ad55",
    Family.MERGE: "#d86f97",
    Family.SHAPING: "#ab8c6c",
    Family.TENSORS: "#b06fc4",
    Family.BLOCK: "#6674d8",
    Family.FOREIGN: "#8c8c8c",
}


LAYERS: dict[str, type[Layer]] = {}
"""Every kind of layer, by its id."""


class Layer(Settings):
    """The declaration of one kind of layer. Its fields are its settings, and its docstring is its help."""

    id: ClassVar[str]
    """What files call it. This and the settings' names change only with a migration. A base class has none."""
    family: ClassVar[Family]
    stem: ClassVar[str]
    """New nodes are named after it: conv1, conv2…"""
    width_setting: ClassVar[str | None] = None
    """The setting that decides how many channels or features come out, if there is one."""
    input_dtype: ClassVar[DType] = "float32"
    variadic: ClassVar[bool] = False
    """Whether it takes more inputs than `input_count`."""
    pointwise: ClassVar[bool] = False
    """Whether each value that comes out depends only on those at the same place."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "id" in vars(cls):
            LAYERS[cls.id] = cls

    @property
    def input_count(self) -> int:
        return 1

    @property
    def output_count(self) -> int:
        return 1

    @property
    def heading(self) -> str:
        return self.title

    @property
    def caption(self) -> str:
        """The key setting, for the node on the canvas."""
        return ""

    @classmethod
    def names(cls) -> list[str]:
        return sorted(super().names(), key=lambda name: name != cls.width_setting)

    @classmethod
    def explanation(cls) -> str:
        return " ".join(cleandoc(cls.__doc__ or "").split())

    def analyse(self, *shapes: Shape) -> Analysis:
        """Raises ShapeError if the layer cannot take these inputs."""
        raise NotImplementedError

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        """For an input with a sequence's steps on that axis, counted from 0. None if it needs a fixed length."""
        return SequenceAxis(axis) if self.pointwise else None


class ShapeError(Exception):
    """Says in plain words why a layer cannot take its input, and which layer put before it would help."""

    def __init__(self, message: str, insert: Layer | None = None) -> None:
        super().__init__(message)
        self.insert = insert
