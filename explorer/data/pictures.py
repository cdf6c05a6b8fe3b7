"""Reading a picture file as it is meant to be seen."""

import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from explorer.errors import UserError

MOST_PIXELS = 150_000_000

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", module="PIL")  # about odd metadata, which makes no difference to the pixels


def open_picture(path: Path) -> Image.Image:
    return read_picture(lambda: path.open("rb"), path.name)


def read_picture(open_file: Callable[[], IO[bytes]], name: str, enough: int = 1024) -> Image.Image:
    """Upright, opaque and in RGB. A JPEG is decoded at no more than it takes to have `enough` pixels a side."""
    try:
        with open_file() as file, Image.open(file) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.draft("RGB", (enough, enough))
            return opaque_rgb(ImageOps.exif_transpose(image))
    except UnidentifiedImageError:
        raise UserError(f"{name} is not a picture in a format that can be read.") from None
    except Image.DecompressionBombError:
        raise UserError(f"{name} has more than {MOST_PIXELS // 10**6} megapixels, the limit.") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, BadZipFile, zlib.error) as error:
        raise UserError(f"{name} cannot be read: {getattr(error, 'strerror', None) or str(error).strip()}.") from None


def opaque_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow clips deep pictures to 255 instead of scaling them.
        values = np.asarray(image, np.float32)
        image = Image.fromarray((values * (255 / (values.max() or 1))).clip(0, 255).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    grey, alpha = np.moveaxis(np.asarray(image.convert("LA")), 2, 0)
    drawn_in_white = alpha.any() and grey[alpha > 0].mean() > 200
    backdrop = Image.new("RGBA", image.size, "black" if drawn_in_white else "white")
    return Image.alpha_composite(backdrop, image).convert("RGB")
