"""Inception modules. A tuple of widths is a branch: its 1×1 bottleneck first."""

from typing import Literal

from explorer.graph.blocks.units import Kernel, conv_unit, side_by_side
from explorer.graph.model import Block
from explorer.layers.activation import ReLU
from explorer.layers.convolution import Conv2d
from explorer.layers.layer import Layer
from explorer.layers.pooling import AveragePool, MaxPool

_ROW, _COLUMN = (1, 7), (7, 1)
MAX_AROUND, MEAN_AROUND = (kind(kernel=3, stride=1, padding=1) for kind in (MaxPool, AveragePool))
HALVE = MaxPool(kernel=3, stride=2)


def unit(filters: int, kernel: Kernel = 1, stride: int = 1, padding: int | Literal["same"] = "same") -> Block:
    """A convolution, batch normalisation and ReLU, with the epsilon that Inception networks use."""
    return conv_unit(filters, kernel, stride, padding, epsilon=0.001)


def naive_inception(ones: int, threes: int, fives: int) -> Block:
    """An Inception block with no 1×1 convolutions to narrow its branches."""
    branches = ([Conv2d(filters=width, kernel=size), ReLU()] for width, size in ((ones, 1), (threes, 3), (fives, 5)))
    return side_by_side("Naive inception", *branches, [MAX_AROUND])


def inception(ones: int, threes: tuple[int, int], wide: tuple[int, int], pooled: int, wide_kernel: int = 5) -> Block:
    """GoogLeNet's block: 1×1, 3×3 and wide convolutions beside a max pooling."""
    return side_by_side(
        "Inception",
        [unit(ones)],
        [unit(threes[0]), unit(threes[1], 3)],
        [unit(wide[0]), unit(wide[1], wide_kernel)],
        [MAX_AROUND, unit(pooled)],
    )


def double_inception(ones: int, threes: tuple[int, int], doubles: tuple[int, int], pool: Layer, pooled: int) -> Block:
    """The block of Inception version 2, in which two 3×3 convolutions stand in for the 5×5."""
    return side_by_side(
        "Inception",
        [unit(ones)],
        [unit(threes[0]), unit(threes[1], 3)],
        [unit(doubles[0]), unit(doubles[1], 3), unit(doubles[1], 3)],
        [pool, unit(pooled)],
    )


def double_reduction(threes: tuple[int, int], doubles: tuple[int, int]) -> Block:
    """The block of Inception version 2 that halves the height and width."""
    return side_by_side(
        "Reduction",
        [unit(threes[0]), unit(threes[1], 3, stride=2)],
        [unit(doubles[0]), unit(doubles[1], 3), unit(doubles[1], 3, stride=2)],
        [MaxPool(kernel=3, stride=2, padding=1)],
    )


def inception_a(pooled: int) -> Block:
    """The first block of Inception version 3, with a 5×5 branch and a double 3×3 one."""
    doubles = [unit(64), unit(96, 3), unit(96, 3)]
    return side_by_side("Inception A", [unit(64)], [unit(48), unit(64, 5)], doubles, [MEAN_AROUND, unit(pooled)])


def reduction_a() -> Block:
    """The block of Inception version 3 that halves the height and width after the A blocks."""
    doubles = [unit(64), unit(96, 3), unit(96, 3, stride=2, padding=0)]
    return side_by_side("Reduction A", [unit(384, 3, stride=2, padding=0)], doubles, [HALVE])


def inception_b(narrow: int) -> Block:
    """The second block of Inception version 3, whose wide kernels are factorised into rows and columns."""
    return side_by_side(
        "Inception B",
        [unit(192)],
        [unit(narrow), unit(narrow, _ROW), unit(192, _COLUMN)],
        [unit(narrow), unit(narrow, _COLUMN), unit(narrow, _ROW), unit(narrow, _COLUMN), unit(192, _ROW)],
        [MEAN_AROUND, unit(192)],
    )


def reduction_b() -> Block:
    """The block of Inception version 3 that halves the height and width after the B blocks."""
    return side_by_side(
        "Reduction B",
        [unit(192), unit(320, 3, stride=2, padding=0)],
        [unit(192), unit(192, _ROW), unit(192, _COLUMN), unit(192, 3, stride=2, padding=0)],
        [HALVE],
    )


def inception_c() -> Block:
    """The last block of Inception version 3, whose branches fork into 1×3 and 3×1 convolutions."""
    fork = side_by_side("Row and column", [unit(384, (1, 3))], [unit(384, (3, 1))])
    doubles = [unit(448), unit(384, 3), fork]
    return side_by_side("Inception C", [unit(320)], [unit(384), fork], doubles, [MEAN_AROUND, unit(192)])
