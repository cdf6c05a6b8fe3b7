"""What weights remember of the samples that they were trained on."""

from __future__ import annotations

import base64
import json
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from explorer.core.arrays import Array
from explorer.data.images.signatures import SIDE, Signatures, no_signatures

_NO_KEYS, _NO_PICTURES = np.empty(0, np.int64), no_signatures()


def _like(empty: Array) -> AfterValidator:
    def checked(array: Array) -> Array:
        if (array.dtype, array.ndim, array.shape[1:]) != (empty.dtype, empty.ndim, empty.shape[1:]):
            raise ValueError("is not a record of samples")
        return array

    return AfterValidator(checked)


@dataclass(frozen=True, eq=False)
class Seen:
    """The samples that some weights were trained on, which can never count as held out."""

    keys: Annotated[Array, _like(_NO_KEYS)] = field(default_factory=lambda: _NO_KEYS)
    """Of rows and texts. They are signed, as other tools can read those from a tensor file."""
    pictures: Annotated[Array, _like(_NO_PICTURES)] = field(default_factory=lambda: _NO_PICTURES)
    taught: Annotated[Array, _like(_NO_PICTURES)] = field(default_factory=lambda: _NO_PICTURES)
    """Pictures that only the head has seen. They are forgotten when it is replaced."""
    sources: tuple[str, ...] = ()
    """Named datasets, which never change, and so need not be listed sample by sample."""
    is_complete: bool = True
    """False if the weights were also trained on something that nobody recorded."""

    def __or__(self, other: Seen) -> Seen:
        return Seen(
            _union(self.keys, other.keys),
            _union(self.pictures, other.pictures),
            _union(self.taught, other.taught),
            tuple(sorted({*self.sources, *other.sources})),
            self.is_complete and other.is_complete,
        )

    def with_new_head(self, taught: Signatures = _NO_PICTURES) -> Seen:
        return replace(self, taught=taught)

    def trained_throughout(self) -> Seen:
        """Gradients carry what the head knows into the other layers."""
        return self.with_new_head() | Seen(pictures=self.taught)

    def to_text(self) -> str:
        """For the metadata of exported weights."""
        arrays = [base64.b64encode(each.tobytes()).decode() for each in (self.keys, self.pictures, self.taught)]
        return json.dumps([*arrays, self.sources, self.is_complete])

    @classmethod
    def from_text(cls, text: str) -> Seen:
        """Raises ValueError if the text is not from `to_text`."""
        match json.loads(text):
            case [str(keys), str(pictures), str(taught), list(sources), bool(is_complete)]:
                return cls(
                    np.frombuffer(base64.b64decode(keys), np.int64),
                    np.frombuffer(base64.b64decode(pictures), np.float16).reshape(-1, SIDE * SIDE),
                    np.frombuffer(base64.b64decode(taught), np.float16).reshape(-1, SIDE * SIDE),
                    tuple(map(str, sources)),
                    is_complete,
                )
        raise ValueError("is not a record of samples")


UNKNOWN = Seen(is_complete=False)
"""Stands for weights from another tool, or from a project of format 1."""


def _union(first: Array, second: Array) -> Array:
    """Where nothing is new it is the first itself, which a project then stores once for all its runs."""
    if not len(second) or not len(first):
        return first if len(first) else second
    both = np.unique(np.concatenate([first, second]), axis=0)
    return first if len(both) == len(np.unique(first, axis=0)) else both
