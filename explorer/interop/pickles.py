"""Unpickling a torch file weights-only. An inert stand-in takes the place of any class or function that it names."""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
from numpy.typing import NDArray

_CODE = ("builtins.eval", "builtins.exec", "io.open", "_io.open", "os.", "posix.", "nt.", "subprocess.", "commands.")
"""These could not run either, but a file that asks for them is refused, so that its owner finds out."""
_DTYPES = {
    "torch.HalfStorage": "<f2",
    "torch.FloatStorage": "<f4",
    "torch.DoubleStorage": "<f8",
    "torch.IntStorage": "<i4",
    "torch.LongStorage": "<i8",
    "torch.ByteStorage": "u1",
    "torch.BoolStorage": "?",
}


def unpickled(path: Path) -> Any:
    """The tensors and plain containers that `torch.save` wrote. A damaged file can raise anything."""
    if not zipfile.is_zipfile(path):
        with path.open("rb") as file:
            return _legacy(file)
    names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    with torch.serialization.safe_globals([(_stand_in(name), name) for name in names]):
        return torch.load(path, map_location="cpu", weights_only=True)


def _stand_in(name: str) -> type:
    if name.replace("__builtin__", "builtins").startswith(_CODE):
        raise pickle.UnpicklingError(name)
    if name == "collections.deque":
        return _AsList
    return _Inert if name.startswith(("numpy.", "pandas.", "random.")) else _AsDict


class _Inert:
    """Takes any arguments and any state, and only keeps them."""

    arguments: tuple[object, ...] = ()
    state: object = None

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments

    def __setstate__(self, state: object) -> None:
        self.state = state


def plain(value: Any) -> Any:
    """A NumPy string as a str, and a row of strings or objects as a list. Anything else stays as it is."""
    match value:
        case _Inert(state=(_, (_,), _, _, list(objects))):
            return objects
        case _Inert(state=(_, (_,), _Inert(arguments=(str(dtype), *_)), _, bytes(raw))) if dtype.startswith("U"):
            return np.frombuffer(raw, dtype).tolist()
        case _Inert(arguments=(_Inert(arguments=(str(dtype), *_)), bytes(raw))) if dtype.startswith("U"):
            return raw.decode("utf-32-le")
    return value


class _AsDict:
    """Gives an OrderedDict, which torch lets a pickle fill with both items and attributes."""

    def __new__(cls, *_: object) -> Any:
        return OrderedDict()


class _AsList:
    def __new__(cls, *_: object) -> Any:
        return []


def _legacy(file: BinaryIO) -> Any:
    """The format before torch 1.6, which torch does not read weights-only. Several published weights are in it.

    It is three pickles of heading, the contents, the keys of the storages, and then each storage's length and bytes.
    """
    storages: dict[str, NDArray[Any]] = {}
    if _LegacyUnpickler(file, storages).load() != torch.serialization.MAGIC_NUMBER:
        raise pickle.UnpicklingError("not a torch file")
    _, _, contents, keys = (_LegacyUnpickler(file, storages).load() for _ in range(4))
    for key in keys:
        file.read(8)
        storage = storages.pop(key)
        storage[:] = np.frombuffer(file.read(storage.nbytes), storage.dtype, len(storage))
    if storages:
        raise pickle.UnpicklingError("a storage is missing")
    return contents


class _LegacyUnpickler(pickle.Unpickler):
    def __init__(self, file: BinaryIO, storages: dict[str, NDArray[Any]]) -> None:
        super().__init__(file, encoding="latin1")
        self._storages = storages

    def find_class(self, module: str, name: str) -> Any:
        match full_name := f"{module}.{name}":
            case "collections.OrderedDict":
                return OrderedDict
            case "_codecs.encode":  # how these pickles spell bytes
                return lambda text, _: text.encode("latin1")
            case "torch._utils._rebuild_tensor" | "torch._utils._rebuild_tensor_v2":
                return lambda storage, offset, shape, strides, *_: _tensor(storage, offset, shape, strides)
            case "torch._utils._rebuild_parameter":
                return lambda tensor, *_: tensor
        return _DTYPES.get(full_name) or _stand_in(full_name)

    def persistent_load(self, saved: Any) -> NDArray[Any]:
        _, dtype, key, _, length, view = saved
        if dtype not in _DTYPES.values():
            raise pickle.UnpicklingError("an unknown kind of storage")
        storage = self._storages.setdefault(key, np.empty(length, dtype))
        return storage[view[1] :] if view else storage


def _tensor(storage: NDArray[Any], offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> torch.Tensor:
    """A view of the storage, whose bytes are read later. NumPy checks that it stays inside."""
    size = storage.itemsize
    return torch.from_numpy(np.ndarray(shape, storage.dtype, storage, offset * size, [each * size for each in strides]))
