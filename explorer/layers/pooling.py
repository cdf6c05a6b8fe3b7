"""Layers that shrink a picture or sequence by summarising neighbourhoods."""

from math import ceil
from typing import ClassVar

from pydantic import Field

from explorer.core.settings import Extent, Margin, setting_text
from explorer.core.wording import shape_text
from explorer.layers import sliding
from explorer.layers.analysis import Analysis, Constructor, Expression, SequenceAxis, Shape, Window
from explorer.layers.layer import Family, Layer, ShapeError
from explorer.layers.sliding import Slide, per_axis, require_spatial


class Pool(Layer):
    """The base of the poolings with a sliding window."""

    family, stem = Family.POOLING, "pool"
    rare = ("ceil_mode", "count_padding")

    kernel: Extent = Field(default=2, description="The size of each neighbourhood")
    stride: Extent = Field(default=2, description="How far the window moves at a time")
    padding: Margin = Field(default=0, description="The border added to each edge")
    ceil_mode: bool = Field(default=False, description="Keep a last window that overhangs the edge")

    @property
    def caption(self) -> str:
        return f"{shape_text(per_axis(self.kernel, 2))} /{setting_text(self.stride)}"

    def slides(self, shape: Shape) -> list[Slide]:
        settings = (per_axis(value, len(shape) - 1) for value in (self.kernel, self.stride, self.padding))
        return [Slide(n, k, s, 2 * p, ceil=self.ceil_mode) for n, k, s, p in zip(shape[1:], *settings, strict=True)]

    def pool(self, shape: Shape, torch_name: str, **options: tuple[object, object]) -> Analysis:
        axes = require_spatial(self.title, shape, 2, 1)
        slides = self.slides(shape)
        if any(slide.padding > slide.kernel for slide in slides):
            raise ShapeError("The padding can be at most half of the kernel.")
        code = Constructor(f"{torch_name}{axes}d", kernel_size=self.kernel).unless_default(
            stride=(self.stride, self.kernel), padding=(self.padding, 0), ceil_mode=(self.ceil_mode, False), **options
        )
        pooled = (shape[0], *sliding.output_sizes(slides))
        return Analysis(pooled, code, formulas=sliding.size_formulas(slides), windows=sliding.windows(slides))


class MaxPool(Pool):
    """Keeps the largest value of each neighbourhood. The picture shrinks, and small shifts stop mattering."""

    id, title = "max_pool", "Max pooling"

    def analyse(self, *shapes: Shape) -> Analysis:
        return self.pool(shapes[0], "MaxPool")


class AveragePool(Pool):
    """Replaces each neighbourhood by its mean, which shrinks and smooths the picture."""

    id, title = "average_pool", "Average pooling"

    count_padding: bool = Field(default=True, description="Count the padding's zeros in the mean")

    def analyse(self, *shapes: Shape) -> Analysis:
        return self.pool(shapes[0], "AvgPool", count_include_pad=(self.count_padding, True))


class AdaptivePool(Layer):
    """The base of the poolings whose output has a chosen size."""

    family, stem = Family.POOLING, "pool"
    torch_name: ClassVar[str]

    size: Extent = Field(default=4, description="The size that comes out, whatever goes in")

    @property
    def caption(self) -> str:
        return f"to {shape_text(per_axis(self.size, 2))}"

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        axes = require_spatial(self.title, shape, 2, 1)
        sizes = per_axis(self.size, axes)
        windows = tuple(Window(ceil(n / m), n / m) for n, m in zip(shape[1:], sizes, strict=True))
        code = Constructor(f"{self.torch_name}{axes}d", self.size)
        return Analysis((shape[0], *sizes), code, windows=windows if max(sizes) > 1 else None)


class AdaptiveAveragePool(AdaptivePool):
    """Averages over as many regions as you ask for, so the layers after it work with any input size."""

    id, title, torch_name = "adaptive_average_pool", "Adaptive average pooling", "AdaptiveAvgPool"


class AdaptiveMaxPool(AdaptivePool):
    """Keeps the largest value in each of as many regions as you ask for, whatever the input size."""

    id, title, torch_name = "adaptive_max_pool", "Adaptive max pooling", "AdaptiveMaxPool"


class GlobalPool(Layer):
    """The base of the poolings that leave one value for each channel."""

    family, stem = Family.POOLING, "pool"
    reduction: ClassVar[str]

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        axes = (2, 3) if require_spatial(self.title, shape, 2, 1) == 2 else 2
        return Analysis(shape[:1], Expression(f"{{0}}.{self.reduction}(dim={axes})"), windows=None)

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return SequenceAxis(None, "It pools over all the steps.") if axis else None


class GlobalAveragePool(GlobalPool):
    """Reduces each channel to its mean. In place of Flatten, it saves most of a dense head's weights."""

    id, title, reduction = "global_average_pool", "Global average pooling", "mean"


class GlobalMaxPool(GlobalPool):
    """Reduces each channel to its largest value: was the pattern found anywhere?"""

    id, title, reduction = "global_max_pool", "Global max pooling", "amax"
