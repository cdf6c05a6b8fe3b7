"""One position of a convolution's or pooling's window, worked out number by number."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from explorer.core.arrays import Array
from explorer.layers.convolution import Filtering
from explorer.layers.pooling import AveragePool, MaxPool, Pool
from explorer.layers.sliding import Slide

_NUMPY_MODES: dict[str, Literal["constant", "reflect", "edge", "wrap"]] = {
    "zeros": "constant",
    "reflect": "reflect",
    "replicate": "edge",
    "circular": "wrap",
}


class Position(NamedTuple):
    """The arithmetic at one position of a window."""

    rows: list[int]
    columns: list[int]
    """Which places of the padded input the window reads."""
    terms: Array
    """The products, or for a pooling the values read."""
    here: float
    """Their sum, largest or mean."""
    other_channels: float
    bias: float

    @property
    def result(self) -> float:
        return self.here + self.other_channels + self.bias


@dataclass(frozen=True, eq=False)
class Sliding:
    """A layer, its weights and its input: channels × height × width."""

    layer: Filtering | Pool
    tensors: dict[str, Array]
    arriving: Array

    @property
    def slides(self) -> list[Slide]:
        return self.layer.slides(self.arriving.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.layer.analyse(self.arriving.shape).shape

    def channels_read(self, output_channel: int) -> range:
        if isinstance(self.layer, Pool):
            return range(output_channel, output_channel + 1)
        filters, depth = self.tensors["weight"].shape[:2]
        group = output_channel // (filters * depth // len(self.arriving))
        return range(group * depth, (group + 1) * depth)

    def padded(self, channels: range) -> Array:
        """Padding that a pooling ignores is NaN."""
        margins = [(0, 0), *((slide.padding // 2, slide.padding - slide.padding // 2) for slide in self.slides)]
        planes = self.arriving[channels.start : channels.stop]
        if isinstance(self.layer, Filtering):
            return np.pad(planes, margins, _NUMPY_MODES[self.layer.padding_mode])
        counted = isinstance(self.layer, AveragePool) and self.layer.count_padding
        return np.pad(planes, margins, constant_values=0 if counted else np.nan)

    def at(self, output_channel: int, nth_input: int, row: int, column: int) -> Position:
        """`nth_input` picks, among the channels that this output reads, the one to spell out."""
        planes = self.padded(self.channels_read(output_channel))
        rows, columns = (
            [at for at in range(index * slide.stride, index * slide.stride + slide.span, slide.dilation) if at < size]
            for index, slide, size in zip((row, column), self.slides, planes.shape[1:], strict=True)
        )
        read = planes[:, rows][:, :, columns]
        if isinstance(self.layer, Pool):
            pooled = np.nanmax(read) if isinstance(self.layer, MaxPool) else np.nanmean(read)
            return Position(rows, columns, read[0], float(pooled), 0, 0)
        products = read * self.tensors["weight"][output_channel]
        here, bias = float(products[nth_input].sum()), self.tensors["bias"][output_channel] if self.layer.bias else 0
        return Position(rows, columns, products[nth_input], here, float(products.sum()) - here, float(bias))
