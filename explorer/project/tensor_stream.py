"""The safetensors format, a piece at a time. Its library would copy the whole file, and freeze the window meanwhile."""

import json
from collections.abc import Mapping
from math import prod
from operator import index
from typing import IO, Any

import numpy as np

from explorer.core.arrays import Array
from explorer.graph.weights import BFLOAT16

_TYPES = {
    "BOOL": np.dtype(bool),
    **{f"{kind.upper()}{8 * size}": np.dtype(f"<{kind}{size}") for kind in "iuf" for size in (2, 4, 8)},
    "BF16": BFLOAT16,
    "U8": np.dtype("u1"),
    "I8": np.dtype("i1"),
}
_NAMES = {dtype: name for name, dtype in _TYPES.items()}
_PIECE, _LONGEST_HEADER = 1 << 22, 30_000_000


def write(target: IO[bytes], tensors: Mapping[str, Array]) -> None:
    """Writes the tensors in the safetensors layout, one at a time."""
    header, size = {}, 0
    for name, array in tensors.items():
        offsets = [size, size := size + array.nbytes]
        header[name] = {"dtype": _NAMES[array.dtype], "shape": array.shape, "data_offsets": offsets}
    text = json.dumps(header, separators=(",", ":")).encode()
    target.write(len(text).to_bytes(8, "little") + text)
    for array in tensors.values():
        target.write(_bytes_of(array))


def read_header(source: IO[bytes], size: int) -> dict[str, tuple[tuple[int, ...], np.dtype[Any]]]:
    """Each tensor's shape and type. Raises ValueError unless the tensors fill exactly `size` bytes."""
    length = int.from_bytes(source.read(8), "little")
    entries = json.loads(source.read(min(length, _LONGEST_HEADER)))
    header = sorted(entries.items(), key=lambda each: each[1]["data_offsets"])
    kinds = {name: (tuple(map(index, entry["shape"])), _TYPES[entry["dtype"]]) for name, entry in header}
    sizes = [prod(shape) * dtype.itemsize for shape, dtype in kinds.values()]
    if 8 + length + sum(sizes) != size or min(sizes, default=0) < 0:
        raise ValueError("does not fit its header")
    return kinds


def read(source: IO[bytes], size: int) -> dict[str, Array]:
    """The tensors by name in a stream of `size` bytes, read a piece at a time."""
    tensors = {name: np.empty(*kind) for name, kind in read_header(source, size).items()}
    for content in map(_bytes_of, tensors.values()):
        for start in range(0, len(content), _PIECE):
            piece = content[start : start + _PIECE]
            piece[:] = source.read(len(piece))
    return tensors


def _bytes_of(array: Array) -> memoryview:
    return array.ravel().view(np.uint8).data
