"""Pruned or shared weights in few bytes, without loss: the gaps between them, and codes for their values."""

import zlib
from io import BytesIO
from math import ceil, prod
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt

from explorer.core.arrays import Array
from explorer.graph.plan import FLOAT_BYTES

MOST_SHARED = 256
MOST_EXPANSION = 500
"""A hundredth of the weights, at one bit each, unpacks to some 350 times its size."""
_SAMPLED = 4096
_ENTRY_BYTES = 50
"""Roughly what describing a packed tensor costs, over a plain one."""
_FLOAT = np.dtype("<f4")

Symbols = NDArray[np.uint8]


class Stream(NamedTuple):
    """Small numbers in a row."""

    symbols: NonNegativeInt
    bits: Annotated[int, Field(ge=1, le=8)]
    huffman: bool
    size: NonNegativeInt


class Layout(NamedTuple):
    """How a packed tensor is stored. Its bytes are its values, its gaps and its codes, in that order."""

    shape: Annotated[tuple[PositiveInt, ...], Field(max_length=8)]
    values: NonNegativeInt
    gaps: Stream | None
    """How many zeros come before each weight. The largest symbol is that many zeros and no weight. None if dense."""
    codes: Stream | None
    """Which value each weight has. None if each has its own."""

    @property
    def unpacked_size(self) -> int:
        return FLOAT_BYTES * prod(self.shape)


Packed = tuple[Layout, bytes]


def pack(array: Array, huffman: bool) -> Packed | None:
    """The layout and bytes of a pruned or quantized tensor, or None if it is better left as it is."""
    if array.dtype != _FLOAT or array.ndim < 2:
        return None
    sample = array.flat[:: array.size // _SAMPLED | 1]
    if len(np.unique(sample)) > 0.9 * len(sample):
        return None
    places = np.flatnonzero(array)
    values, gaps, codes = array.ravel()[places], None, None
    if len(places) < array.size:
        gaps = _gaps(np.diff(places, prepend=-1) - 1, huffman)
    if 0 < len(book := np.unique(values)) <= min(MOST_SHARED, len(values) * 3 / 4):
        values, codes = book, _coded(book.searchsorted(values).astype(np.uint8), _bits(len(book)), huffman)
    content = values.tobytes() + b"".join(each[1] for each in (gaps, codes) if each)
    if not len(content) + _ENTRY_BYTES < array.nbytes <= MOST_EXPANSION * len(content):
        return None
    return Layout(array.shape, len(values), gaps[0] if gaps else None, codes[0] if codes else None), content


def unpack(layout: Layout, source: BytesIO) -> Array:
    """Reads one packed tensor from `source`.

    Raises ValueError, IndexError, OverflowError or zlib.error if the bytes do not fit the layout.
    """
    size = prod(layout.shape)
    values = np.frombuffer(source.read(FLOAT_BYTES * layout.values), _FLOAT, layout.values)
    places: NDArray[np.intp] | slice = slice(None)
    if layout.gaps:
        gaps = _decoded(layout.gaps, source, size)
        is_weight = gaps != 2**layout.gaps.bits - 1
        places = (gaps + is_weight).cumsum(dtype=np.intp)[is_weight] - 1
    if layout.codes:
        values = values[_decoded(layout.codes, source, size)]
    array = np.zeros(size, np.float32)
    if array[places].shape != values.shape:
        raise ValueError("has more places than weights, or fewer")
    array[places] = values
    return array.reshape(layout.shape)


def _bits(count: int) -> int:
    return max(1, (count - 1).bit_length())


def _gaps(zeros: NDArray[np.intp], huffman: bool) -> tuple[Stream, bytes]:
    """Narrow symbols need more fillers. Huffman coding makes the width free."""
    bits = 8 if huffman else min(range(1, 9), key=lambda bits: bits * int((zeros // (2**bits - 1) + 1).sum()))
    fillers, rest = np.divmod(zeros, 2**bits - 1)
    symbols = np.full(len(zeros) + fillers.sum(), 2**bits - 1, np.uint8)
    symbols[(fillers + 1).cumsum() - 1] = rest
    fixed = [_gaps(zeros, huffman=False)] if huffman else []
    return min([*fixed, _coded(symbols, bits, huffman)], key=lambda each: each[0].size)


def _coded(symbols: Symbols, bits: int, huffman: bool) -> tuple[Stream, bytes]:
    """A short stream may not repay its Huffman table, and then keeps its fixed width."""
    content = np.packbits(np.unpackbits(symbols[:, None], axis=1, count=bits, bitorder="little")).tobytes()
    if huffman:
        coder = zlib.compressobj(wbits=-zlib.MAX_WBITS, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
        if len(coded := coder.compress(symbols.tobytes()) + coder.flush()) < len(content):
            return Stream(len(symbols), bits, True, len(coded)), coded
    return Stream(len(symbols), bits, False, len(content)), content


def _decoded(stream: Stream, source: BytesIO, most: int) -> Symbols:
    content = source.read(stream.size)
    if stream.symbols > min(most, 8 * len(content)):
        raise ValueError("has more symbols than fit")
    if stream.huffman:
        content = zlib.decompressobj(-zlib.MAX_WBITS).decompress(content, stream.symbols + 1)
        return np.frombuffer(content, np.uint8).reshape(stream.symbols)
    count = stream.symbols * stream.bits
    rows = np.unpackbits(np.frombuffer(content, np.uint8, ceil(count / 8)), count=count).reshape(-1, stream.bits)
    return np.packbits(rows, axis=1, bitorder="little").ravel()
