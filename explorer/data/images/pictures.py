"""Reading a picture file as it is meant to be seen."""

import warnings
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import ceil
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import BadZipFile

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from explorer.core.errors import UserError

MOST_PIXELS = 150_000_000
_UNREADABLE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, BadZipFile, zlib.error)

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", module="PIL")  # about odd metadata, which makes no difference to the pixels


class Levels(NamedTuple):
    """The values that become 255 and 0 in a picture of more than 8 bits."""

    white: float | None = None
    """By default 65,535, or 1 for floats. With 0 it is each picture's own maximum, as in projects of format 1."""
    black: float = 0.0


FULL_RANGE = Levels()


def open_picture(path: Path, levels: Levels = FULL_RANGE) -> Image.Image:
    """The picture in a file: upright, opaque and in RGB."""
    return read_picture(lambda: path.open("rb"), path.name, levels=levels)


def read_picture(
    open_file: Callable[[], IO[bytes]], name: str, enough: int = 1024, levels: Levels = FULL_RANGE
) -> Image.Image:
    """Reads a picture as upright, opaque RGB. A JPEG is decoded only as large as `enough` pixels a side needs."""
    try:
        with open_file() as file, Image.open(file) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.draft("RGB", (enough, enough))
            return opaque_rgb(ImageOps.exif_transpose(image), levels)
    except UnidentifiedImageError:
        raise UserError(f"{name} is not a picture in a format that can be read.") from None
    except Image.DecompressionBombError:
        raise UserError(f"{name} has more than {MOST_PIXELS // 10**6} megapixels, the limit.") from None
    except _UNREADABLE as error:
        raise UserError(f"{name} cannot be read: {getattr(error, 'strerror', None) or str(error).strip()}.") from None


def levels_of(pictures: Iterable[Callable[[], IO[bytes]]]) -> Levels:
    """One scale for all the pictures of more than 8 bits, such as 0 to 4,095 for 12-bit scans."""
    marks = []
    for open_file in pictures:
        with suppress(*_UNREADABLE, Image.DecompressionBombError), open_file() as file, Image.open(file) as image:
            if _is_deep(image) and image.width * image.height <= MOST_PIXELS:
                values = _values(image)
                marks.append([values.min(), *_bulk(values, 0.005), values.max()])
    if not marks:
        return FULL_RANGE
    low, high = _range_without_outliers(np.array(marks, np.float64))
    if low >= 0 and high > 0.5 and (low <= high / 2 or low == high):  # it fills much of a whole number of bits
        return Levels(float(2 ** ceil(high).bit_length() - 1))
    margin = (high - low) / 16 or 1
    return Levels(high + margin or margin, low - margin)  # a white of 0 has a meaning of its own


def _bulk(values: NDArray[np.floating], tail: float) -> tuple[float, float]:
    """The least and greatest value without this share at each end, which is at least one value."""
    rank = min(ceil(tail * values.size), (values.size - 1) // 2)
    ordered = np.partition(values, (rank, -1 - rank), axis=None)
    return float(ordered[rank]), float(ordered[-1 - rank])


def _range_without_outliers(marks: NDArray[np.float64]) -> tuple[float, float]:
    """Each row has a picture's minimum, bulk and maximum. A few saturated or dead pixels must not flatten the rest."""
    low, high = _bulk(marks[:, 1:3], 0.01)
    reach = 3 * (high - low) or np.inf
    usual = marks[(low - reach <= marks) & (marks <= high + reach)]
    return float(usual.min()), float(usual.max())


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith("I") or image.mode == "F"


def _values(image: Image.Image) -> NDArray[np.float32]:
    return np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)


def opaque_rgb(image: Image.Image, levels: Levels = FULL_RANGE) -> Image.Image:
    """The image in 8-bit RGB. What is transparent becomes white, or black behind a drawing in white."""
    if _is_deep(image):  # which Pillow would clip to 255 instead of scaling
        values, (white, black) = _values(image), levels
        if white is None:
            white = 1 if image.mode == "F" else 65_535
        span = (white or values.max()) - black
        image = Image.fromarray(((values - black) * (255 / (span or 1))).clip(0, 255).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    grey, alpha = np.moveaxis(np.asarray(image.convert("LA")), 2, 0)
    drawn_in_white = alpha.any() and grey[alpha > 0].mean() > 200
    backdrop = Image.new("RGBA", image.size, "black" if drawn_in_white else "white")
    return Image.alpha_composite(backdrop, image).convert("RGB")
