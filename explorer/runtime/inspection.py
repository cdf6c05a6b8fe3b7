"""A look inside a network: what to ask for, and what comes back. Nothing here needs torch."""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Array

MOST_MAPS = 64


class Probe(NamedTuple):
    """What to look at while a network predicts for a picture."""

    layer: str | None = None
    """The key of the step to look at."""
    training: bool = False
    """Show dropout or batch normalisation as it acts in training."""
    explain: int | None = None
    """The class for Grad-CAM, or -1 for whichever wins."""


class Inspection(NamedTuple):
    """One layer's input and output for a picture."""

    key: str
    arriving: Array | None
    values: Array
    """The layer's output for this picture, without the batch."""
    maps: Array
    """Its first channels as grey pictures, each stretched to its own range."""
    histogram: tuple[Array, Array]


def inspection_of(key: str, arriving: Array | None, values: Array) -> Inspection:
    """A layer's input and output, with the output's feature maps and histogram."""
    if values.ndim == 1:
        side = ceil(sqrt(len(values)))
        planes = np.pad(values, (0, side * side - len(values)), constant_values=values.min()).reshape(1, side, side)
    else:
        planes = values[:MOST_MAPS].reshape(min(MOST_MAPS, len(values)), -1, values.shape[-1])
    some = np.nan_to_num(values.ravel()[:: max(1, values.size // 20_000) | 1])
    return Inspection(key, arriving, values, stretched(planes), np.histogram(some.astype(np.float64), bins=40))


def stretched(planes: Array) -> Array:
    """The planes as bytes, each stretched from its own least value to its own most."""
    axes = tuple(range(1, planes.ndim))
    planes = np.nan_to_num(planes)
    low, span = planes.min(axis=axes, keepdims=True), np.ptp(planes, axis=axes, keepdims=True)
    shades: Array = ((planes - low) * (255 / np.maximum(span, 1e-12))).astype(np.uint8)
    return shades


def filter_pictures(weight: Array) -> Array:
    """A convolution's filters as pictures: in colour if they read three channels, and else their first channel."""
    filters = weight[:MOST_MAPS].reshape(*weight[:MOST_MAPS].shape[:2], -1, weight.shape[-1])
    return stretched(filters if filters.shape[1] == 3 else filters[:, :1])
