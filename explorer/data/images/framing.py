"""Making a user's picture look like those that the network was trained on."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

from explorer.core.errors import UserError

Framing = Literal["symbol", "object", "photo"]
"""How the data's pictures are composed: pen strokes on black, one thing on black, or a whole scene."""

# MNIST fits each digit in 20 of 28 pixels, centres it by mass, and has strokes of about 2.5 pixels.
_SYMBOL_FILL = 20 / 28
_STROKE_RANGE = (0.10, 0.20)
"""Stroke widths that are left alone, as shares of the symbol's longer side."""
_WORKING_SIZE = 120
_LARGEST_SEARCH = 1024
_LEAST_CONTRAST = 16


def framing_of(images: NDArray[np.uint8]) -> Framing:
    """Whether the images are photos, or symbols or objects on black, judged by a sample."""
    sample = images[:: max(1, len(images) // 500)]
    if sample.shape[1] != 1 or not len(sample) or np.median(sample[:, 0, [0, -1]]) > 8:
        return "photo"
    inked = sample[:, 0] > 25
    extent = np.maximum(inked.any(axis=1).mean(axis=1), inked.any(axis=2).mean(axis=1))
    return "symbol" if np.median(extent) < 0.85 else "object"


def frame(image: Image.Image, framing: Framing, size: tuple[int, int], crop: float, bicubic: bool) -> Image.Image:
    """The picture at `size`. Of a photo, the central `crop` share is kept."""
    if framing == "photo":
        method = Image.Resampling.BICUBIC if bicubic else Image.Resampling.BILINEAR
        return ImageOps.fit(image, size, method, bleed=(1 - crop) / 2)
    grey = image.convert("L")
    if grey.size == size and np.median(_border(np.asarray(grey))) == 0 and framing == "object":
        return grey
    grey.thumbnail((_LARGEST_SEARCH, _LARGEST_SEARCH))
    if framing == "object":
        return ImageOps.pad(_ink(grey, faintest=0.1), size, Image.Resampling.LANCZOS)
    return _centred(_with_usual_stroke(_ink(grey, faintest=0.3)), size)


def _border(values: NDArray[np.generic]) -> NDArray[np.float32]:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]]).astype(np.float32)


def _ink(grey: Image.Image, faintest: float) -> Image.Image:
    """Whatever differs from the background, bright on black and cropped."""
    values = np.asarray(grey, np.float32)
    ink = np.abs(values - _background(values))
    if ink.max() < _LEAST_CONTRAST:
        raise UserError("The picture is blank.")
    ink *= 255 / ink.max()
    ink[ink < 255 * faintest] = 0
    picture = Image.fromarray(ink.astype(np.uint8))
    return picture.crop(picture.getbbox())


def _background(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """A tilted plane through the border's typical values, since photographed paper is never evenly lit."""
    rows, columns = np.arange(values.shape[0])[:, None], np.arange(values.shape[1])
    border = _border(values)
    typical = np.abs(border - np.median(border)) <= 3 * np.median(np.abs(border - np.median(border)))
    places = np.stack([_border(np.broadcast_to(axis, values.shape)) for axis in (rows, columns, 1)], axis=1)
    down, across, level = np.linalg.lstsq(places[typical], border[typical])[0]
    plane: NDArray[np.float32] = down * rows + across * columns + level
    return plane


def _with_usual_stroke(ink: Image.Image) -> Image.Image:
    large = _scaled(ink, _WORKING_SIZE)
    large = ImageOps.expand(large, _WORKING_SIZE // 8)
    solid = np.asarray(large) > 100
    outline = np.count_nonzero(np.diff(solid, axis=0)) + np.count_nonzero(np.diff(solid, axis=1))
    width = 2.5 * solid.sum() / (outline or 1)  # area over half the outline, whose staircase is a quarter longer
    thinnest, thickest = (share * _WORKING_SIZE for share in _STROKE_RANGE)
    change = round((np.clip(width, thinnest, thickest) - width) / 2)
    for _ in range(abs(change) if change > 0 else min(-change, _WORKING_SIZE // 20)):
        large = large.filter(ImageFilter.MaxFilter(3) if change > 0 else ImageFilter.MinFilter(3))
    large = ImageOps.autocontrast(large)
    return large.crop(large.point(lambda value: 255 * (value > 40)).getbbox())


def _scaled(picture: Image.Image, longer_side: int) -> Image.Image:
    width, height = (max(1, round(side * longer_side / max(picture.size))) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.BICUBIC)


def _centred(ink: Image.Image, size: tuple[int, int]) -> Image.Image:
    small = _scaled(ink, max(1, round(min(size) * _SYMBOL_FILL)))
    mass = np.asarray(small, np.float64) + 1e-9
    row, column = (np.average(axis, weights=mass) for axis in np.indices(mass.shape))
    canvas = Image.new("L", size)
    canvas.paste(small, (round(size[0] / 2 - column), round(size[1] / 2 - row)))
    return canvas
