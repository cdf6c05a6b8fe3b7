"""Reading a picture file as it is meant to be seen."""

import warnings
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import ceil
from pathlib import Path
from typing import IO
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


def open_picture(path: Path, white: float | None = None) -> Image.Image:
    return read_picture(lambda: path.open("rb"), path.name, white=white)


def read_picture(
    open_file: Callable[[], IO[bytes]], name: str, enough: int = 1024, white: float | None = None
) -> Image.Image:
    """Upright, opaque and in RGB. A JPEG is decoded at no more than it takes to have `enough` pixels a side.

    In a picture of more than 8 bits, `white` is the value that becomes 255. By default it is 65,535, or 1 for floats.
    With 0 it is the picture's own maximum, which is what projects of format 1 were trained on.
    """
    try:
        with open_file() as file, Image.open(file) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.draft("RGB", (enough, enough))
            return opaque_rgb(ImageOps.exif_transpose(image), white)
    except UnidentifiedImageError:
        raise UserError(f"{name} is not a picture in a format that can be read.") from None
    except Image.DecompressionBombError:
        raise UserError(f"{name} has more than {MOST_PIXELS // 10**6} megapixels, the limit.") from None
    except _UNREADABLE as error:
        raise UserError(f"{name} cannot be read: {getattr(error, 'strerror', None) or str(error).strip()}.") from None


def white_of(pictures: Iterable[Callable[[], IO[bytes]]]) -> float | None:
    """One scale for all those of more than 8 bits, such as 4,095 for 12-bit scans. None if there are none."""
    peaks = []
    for open_file in pictures:
        with suppress(*_UNREADABLE, Image.DecompressionBombError), open_file() as file, Image.open(file) as image:
            if _is_deep(image) and image.width * image.height <= MOST_PIXELS:
                peaks.append(float(_values(image).max()))
    return float(2 ** ceil(max([1.0, *peaks])).bit_length() - 1) if peaks else None


def _is_deep(image: Image.Image) -> bool:
    return image.mode.startswith("I") or image.mode == "F"


def _values(image: Image.Image) -> NDArray[np.float32]:
    return np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)


def opaque_rgb(image: Image.Image, white: float | None = None) -> Image.Image:
    if _is_deep(image):  # which Pillow would clip to 255 instead of scaling
        values = _values(image)
        if white is None:
            white = 1 if image.mode == "F" else 65_535
        image = Image.fromarray((values * (255 / (white or values.max() or 1))).clip(0, 255).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    grey, alpha = np.moveaxis(np.asarray(image.convert("LA")), 2, 0)
    drawn_in_white = alpha.any() and grey[alpha > 0].mean() > 200
    backdrop = Image.new("RGBA", image.size, "black" if drawn_in_white else "white")
    return Image.alpha_composite(backdrop, image).convert("RGB")
