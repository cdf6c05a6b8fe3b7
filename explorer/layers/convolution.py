"""Layers that slide learnt filters over their input, and those that enlarge it."""

from math import ceil, prod
from typing import ClassVar, Literal

from pydantic import Field

from explorer.core.settings import Count, Extent, Margin, Padding, setting_text
from explorer.core.wording import shape_text
from explorer.layers import sliding
from explorer.layers.analysis import Analysis, Constructor, Formula, SequenceAxis, Shape, Window, product_text
from explorer.layers.layer import Family, Layer, ShapeError
from explorer.layers.sliding import Slide, compact, per_axis, require_spatial


def _filter_formulas(kernel: Shape, depth: int, filters: int, bias: bool, positions: Shape) -> tuple[Formula, Formula]:
    weights = prod(kernel) * depth
    area = "kernel" if len(kernel) == 1 else "kernel²" if kernel[0] == kernel[1] else "kernel height·kernel width"
    formula, numbers = f"{area}·channels", product_text(*kernel, depth)
    if bias:
        formula, numbers = f"({formula} + 1)", f"({numbers} + 1)"
    macs = f"{product_text(*kernel, depth, filters, *positions)} = {weights * filters * prod(positions):,}"
    return (
        Formula("Parameters", f"{formula}·filters", f"{numbers}·{filters} = {(weights + bias) * filters:,}"),
        Formula("Multiply-adds", f"{area}·channels·filters·positions", macs),
    )


def _require_groups(groups: int, shape: Shape, filters: int) -> None:
    if shape[0] % groups or filters % groups:
        raise ShapeError(
            f"{groups} groups must divide both the {shape[0]} channels of {shape_text(shape)} "
            f"and the {filters} filters."
        )


class Filtering(Layer):
    """The base of the layers that slide filters over their input."""

    family, stem = Family.CONVOLUTION, "conv"
    rare = ("dilation", "groups", "padding_mode", "bias")
    axes: ClassVar[int] = 2

    kernel: Extent = Field(default=3, description="The size of each filter, such as 3 or 1×7")
    stride: Extent = Field(default=1, description="How far the filter moves at a time")
    padding: Padding = Field(
        default="same",
        description="A number, 'same' to keep the size at stride 1 or, in 1-D, 'causal' to read only earlier steps",
    )
    dilation: Extent = Field(default=1, description="The distance between the filter's taps")
    padding_mode: Literal["zeros", "reflect", "replicate", "circular"] = Field(
        default="zeros", description="What the border is filled with"
    )
    bias: bool = Field(default=True, description="Add a learnt constant to each filter")

    @property
    def window_text(self) -> str:
        kernel = (self.kernel,) * self.axes if isinstance(self.kernel, int) else self.kernel
        return shape_text(kernel) + ("" if self.stride == 1 else f" /{setting_text(self.stride)}")

    def convolve(self, shape: Shape, filters: int, groups: int) -> Analysis:
        require_spatial(self.title, shape, self.axes)
        _require_groups(groups, shape, filters)
        slides = self.slides(shape)
        sizes = sliding.output_sizes(slides)
        kernel, depth = per_axis(self.kernel, self.axes), shape[0] // groups
        uneven = any(slide.padding % 2 for slide in slides)
        padding = "same" if uneven else compact(tuple(slide.padding // 2 for slide in slides))
        code = Constructor(f"Conv{self.axes}d", shape[0], filters, kernel_size=self.kernel).unless_default(
            stride=(self.stride, 1),
            padding=(0 if self.padding == "causal" else padding, 0),
            dilation=(self.dilation, 1),
            groups=(groups, 1),
            bias=(self.bias, True),
            padding_mode=(self.padding_mode, "zeros"),
        )
        if self.padding == "causal":
            code.called_as(f"{{layer}}(F.pad({{0}}, ({slides[0].padding}, 0)))")
        weight = (filters, depth, *kernel)
        parameters = {"weight": weight} | ({"bias": (filters,)} if self.bias else {})
        formulas = (*sliding.size_formulas(slides), *_filter_formulas(kernel, depth, filters, self.bias, sizes))
        macs, windows = prod(weight) * prod(sizes), sliding.windows(slides)
        return Analysis((filters, *sizes), code, parameters, macs=macs, formulas=formulas, windows=windows)

    def slides(self, shape: Shape) -> list[Slide]:
        kernel, stride, dilation = (per_axis(v, self.axes) for v in (self.kernel, self.stride, self.dilation))
        if self.padding == "causal" and (self.axes, self.stride, self.padding_mode) != (1, 1, "zeros"):
            raise ShapeError("Causal padding is for a 1-D convolution with a stride of 1, padded with zeros.")
        if isinstance(self.padding, str):
            padding = [d * (k - 1) for k, d in zip(kernel, dilation, strict=True)]
        else:
            padding = [2 * each for each in per_axis(self.padding, self.axes)]
        if self.stride != 1 and any(each % 2 for each in padding):
            raise ShapeError("An even kernel with a stride has no 'same' padding. Give the padding as a number.")
        spare = {"reflect": 1, "circular": 0}.get(self.padding_mode)
        if spare is not None and any(ceil(p / 2) > n - spare for p, n in zip(padding, shape[1:], strict=True)):
            raise ShapeError(f"{shape_text(shape)} is too small for this much {self.padding_mode} padding.")
        return [Slide(*axis) for axis in zip(shape[1:], kernel, stride, padding, dilation, strict=True)]


class Convolution(Filtering):
    """The base of the convolutions with a chosen number of filters."""

    width_setting = "filters"

    filters: Count = Field(default=32, description="How many patterns to look for; one output channel each")
    groups: Count = Field(default=1, description="Split the channels into groups that do not see each other")

    @property
    def caption(self) -> str:
        return f"{self.filters} @ {self.window_text}"

    def analyse(self, *shapes: Shape) -> Analysis:
        return self.convolve(shapes[0], self.filters, self.groups)


class Conv2d(Convolution):
    """Slides small learnt filters over a picture. Each filter finds one pattern wherever it occurs,
    so it takes far fewer weights than a dense layer."""

    id, title = "conv2d", "Convolution"


class Conv1d(Convolution):
    """Slides small learnt filters along a sequence, such as a sound or a series of readings."""

    id, title, axes = "conv1d", "Convolution 1-D", 1

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        if not axis or self.stride != 1:
            return None
        if self.padding == "causal" or (self.kernel == 1 and self.padding in ("same", 0)):
            return SequenceAxis(axis)
        is_centred = self.padding == "same" and self.padding_mode in ("zeros", "replicate")
        looks_ahead = "Its filters are centred on each step. Set its padding to causal."
        return SequenceAxis(axis, looks_ahead) if is_centred else None


class DepthwiseConv2d(Filtering):
    """Filters each channel on its own. With a 1×1 convolution after it to mix the channels, it does
    a full convolution's job at a fraction of the cost."""

    id, title, stem = "depthwise_conv2d", "Depthwise convolution", "depthwise"

    multiplier: Count = Field(default=1, description="Filters per input channel")

    @property
    def caption(self) -> str:
        return self.window_text

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        return self.convolve(shape, shape[0] * self.multiplier, groups=shape[0])


class TransposedConv2d(Layer):
    """A convolution run backwards: each input value stamps a learnt pattern onto a larger picture."""

    id, title, family, stem = "transposed_conv2d", "Transposed convolution", Family.CONVOLUTION, "deconv"
    rare = ("output_padding", "groups", "bias")
    width_setting = "filters"

    filters: Count = Field(default=32, description="How many channels come out")
    kernel: Extent = Field(default=2, description="The size of each stamp")
    stride: Extent = Field(default=2, description="How far apart the stamps land")
    padding: Margin = Field(default=0, description="How much is trimmed from each edge")
    output_padding: Margin = Field(default=0, description="Extra rows and columns at the far edges")
    groups: Count = Field(default=1, description="Split the channels into groups that do not see each other")
    bias: bool = Field(default=True, description="Add a learnt constant to each filter")

    @property
    def caption(self) -> str:
        return f"{self.filters} @ {shape_text(per_axis(self.kernel, 2))}"

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        require_spatial(self.title, shape, 2)
        _require_groups(self.groups, shape, self.filters)
        kernel, stride = per_axis(self.kernel, 2), per_axis(self.stride, 2)
        trim, extra = per_axis(self.padding, 2), per_axis(self.output_padding, 2)
        axes = list(zip(shape[1:], stride, trim, kernel, extra, strict=True))
        sizes = [(n - 1) * s - 2 * p + k + e for n, s, p, k, e in axes]
        if min(sizes) < 1:
            raise ShapeError(f"The padding trims away everything that {shape_text(shape)} would give.")
        if any(e >= s for e, s in zip(extra, stride, strict=True)):
            raise ShapeError("The output padding must be smaller than the stride.")
        formula = "(size − 1)·stride − 2·padding + kernel + output padding"
        size_formulas = [
            Formula("Output size", formula, f"({n} − 1)·{s} − 2·{p} + {k} + {e} = {size}")
            for (n, s, p, k, e), size in zip(axes, sizes, strict=True)
        ]
        depth = shape[0] // self.groups
        code = Constructor("ConvTranspose2d", shape[0], self.filters, kernel_size=self.kernel).unless_default(
            stride=(self.stride, 1),
            padding=(self.padding, 0),
            output_padding=(self.output_padding, 0),
            groups=(self.groups, 1),
            bias=(self.bias, True),
        )
        weight = (shape[0], self.filters // self.groups, *kernel)
        parameters = {"weight": weight} | ({"bias": (self.filters,)} if self.bias else {})
        formulas = sliding.size_subjects(size_formulas)
        formulas += _filter_formulas(kernel, depth, self.filters, self.bias, shape[1:])
        windows = tuple(Window(ceil(k / s), 1 / s) for k, s in zip(kernel, stride, strict=True))
        macs = prod(weight) * prod(shape[1:])
        return Analysis((self.filters, *sizes), code, parameters, macs=macs, formulas=formulas, windows=windows)


class Upsample(Layer):
    """Enlarges a picture or sequence by repeating or blending its values. It learns nothing."""

    id, title, family, stem = "upsample", "Upsample", Family.CONVOLUTION, "upsample"

    scale: int = Field(default=2, ge=1, le=1024, description="How many times larger")
    mode: Literal["nearest", "linear"] = Field(default="nearest", description="Repeat values, or blend neighbours")

    @property
    def caption(self) -> str:
        return f"×{self.scale}"

    def analyse(self, *shapes: Shape) -> Analysis:
        (shape,) = shapes
        axes = require_spatial(self.title, shape, 2, 1)
        mode = "bilinear" if self.mode == "linear" and axes == 2 else self.mode
        formulas = [Formula("Output size", "size·scale", f"{n}·{self.scale} = {n * self.scale}") for n in shape[1:]]
        enlarged = (shape[0], *(size * self.scale for size in shape[1:]))
        code = Constructor("Upsample", scale_factor=self.scale).unless_default(mode=(mode, "nearest"))
        windows = (Window(1 if self.mode == "nearest" else 2, 1 / self.scale),) * axes
        return Analysis(enlarged, code, formulas=sliding.size_subjects(formulas), windows=windows)
