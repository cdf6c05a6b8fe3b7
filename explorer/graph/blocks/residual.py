"""ResNet's blocks. The skip needs a projection wherever the block changes the shape."""

from collections.abc import Sequence

from explorer.graph.blocks.units import normalised, with_skip
from explorer.graph.model import Block
from explorer.graph.sketch import chain_block
from explorer.layers.activation import ReLU
from explorer.layers.layer import Layer


def residual(filters: int, stride: int = 1, project: bool = False) -> Block:
    """ResNet's basic block: two 3×3 convolutions and a skip, which `project` gives a 1×1 convolution."""
    main = [*normalised(filters, 3, stride), ReLU(), *normalised(filters, 3)]
    return _around("Residual", main, normalised(filters, 1, stride) if project else ())


def plain(filters: int, stride: int = 1, project: bool = False) -> Block:
    """A residual block without its skip, so it has nothing to project."""
    return chain_block("Plain", *normalised(filters, 3, stride), ReLU(), *normalised(filters, 3), ReLU())


def bottleneck(filters: int, narrow: int, stride: int = 1, project: bool = False) -> Block:
    """ResNet's bottleneck block: 1×1, 3×3 and 1×1 convolutions, and a skip."""
    main = [*normalised(narrow, 1), ReLU(), *normalised(narrow, 3, stride), ReLU(), *normalised(filters, 1)]
    return _around("Bottleneck", main, normalised(filters, 1, stride) if project else ())


def _around(kind: str, main: Sequence[Layer], projection: Sequence[Layer]) -> Block:
    return with_skip(f"Projected {kind.lower()}" if projection else kind, main, projection, after=[ReLU()])
