"""The pieces that the other blocks are made of."""

from collections.abc import Sequence
from typing import Literal

from explorer.graph.model import Block
from explorer.graph.sketch import Sketch, chain_block
from explorer.layers.activation import Activation, ReLU
from explorer.layers.convolution import Conv2d
from explorer.layers.ends import BlockInput, BlockOutput
from explorer.layers.layer import Layer
from explorer.layers.merge import Add, Concatenate
from explorer.layers.normalisation import BatchNorm

Kernel = int | tuple[int, int]
Margin = int | Literal["same"]


def normalised(
    filters: int, kernel: Kernel = 3, stride: int = 1, padding: Margin = "same", epsilon: float = 1e-5
) -> tuple[Conv2d, BatchNorm]:
    """A convolution and a batch normalisation, whose shift does the job of the convolution's bias."""
    convolution = Conv2d(filters=filters, kernel=kernel, stride=stride, padding=padding, bias=False)
    return convolution, BatchNorm(epsilon=epsilon)


def conv_unit(
    filters: int,
    kernel: Kernel = 3,
    stride: int = 1,
    padding: Margin = "same",
    epsilon: float = 1e-5,
    activation: type[Activation] = ReLU,
) -> Block:
    """A block of a convolution, a batch normalisation and an activation."""
    return chain_block("Conv unit", *normalised(filters, kernel, stride, padding, epsilon), activation())


def side_by_side(kind: str, *branches: Sequence[Layer], before: Sequence[Layer] = ()) -> Block:
    """Branches that read the same input, stacked along the channels."""
    sketch = Sketch()
    x = sketch.chain(sketch.add(BlockInput()), *before)
    sketch.chain(sketch.add(Concatenate(), *(sketch.chain(x, *branch) for branch in branches)), BlockOutput())
    return Block(kind=kind, graph=sketch.graph())


def with_skip(kind: str, main: Sequence[Layer], skip: Sequence[Layer] = (), after: Sequence[Layer] = ()) -> Block:
    """A block that adds its `main` and `skip` paths, and then runs `after`."""
    sketch = Sketch()
    x = sketch.add(BlockInput())
    sketch.chain(sketch.add(Add(), sketch.chain(x, *main), sketch.chain(x, *skip)), *after, BlockOutput())
    return Block(kind=kind, graph=sketch.graph())


def repeated(block: Block, times: int) -> list[Block]:
    """A list of the block, set to repeat so many times. It is empty for 0 times."""
    return [block.changed(repeat=times)] if times else []
