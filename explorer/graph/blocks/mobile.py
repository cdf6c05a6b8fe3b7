"""Blocks that save parameters or arithmetic."""

from explorer.graph.blocks.units import normalised, side_by_side, with_skip
from explorer.graph.model import Block
from explorer.graph.sketch import chain_block
from explorer.layers.activation import ReLU, ReLU6
from explorer.layers.convolution import Conv2d, DepthwiseConv2d
from explorer.layers.layer import Layer
from explorer.layers.normalisation import BatchNorm


def fire(squeeze: int, expand: int) -> Block:
    """SqueezeNet's block: a 1×1 convolution that squeezes, then 1×1 and 3×3 ones side by side."""
    branches = ([Conv2d(filters=expand, kernel=kernel), ReLU()] for kernel in (1, 3))
    return side_by_side("Fire", *branches, before=[Conv2d(filters=squeeze, kernel=1), ReLU()])


def _depthwise(stride: int) -> list[Layer]:
    return [DepthwiseConv2d(stride=stride, bias=False), BatchNorm(), ReLU6()]


def separable(filters: int, stride: int = 1) -> Block:
    """MobileNet's block: a depthwise convolution, then a 1×1 one that mixes the channels."""
    return chain_block("Depthwise-separable", *_depthwise(stride), *normalised(filters, 1), ReLU6())


def inverted_residual(channels: int, filters: int, stride: int = 1, expansion: int = 6) -> Block:
    """MobileNetV2's block, which widens, filters and narrows. It has a skip only where the shape stays the same."""
    widen = [*normalised(channels * expansion, 1), ReLU6()] if expansion > 1 else []
    main = [*widen, *_depthwise(stride), *normalised(filters, 1)]
    if stride == 1 and channels == filters:
        return with_skip("Inverted residual", main)
    return chain_block("Inverted bottleneck", *main)
