"""Reading a picture file as it is meant to be seen."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from explorer.errors import UserError

MOST_PIXELS = 150_000_000
_ENOUGH = (1024, 1024)


def open_picture(path: Path) -> Image.Image:
    """Upright, opaque and in RGB."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.draft("RGB", _ENOUGH)
            return opaque_rgb(ImageOps.exif_transpose(image))
    except UnidentifiedImageError:
        raise UserError(f"{path.name} is not a picture in a format that can be read.") from None
    except Image.DecompressionBombError:
        raise UserError(f"{path.name} has more than {MOST_PIXELS // 10**6} megapixels, the limit.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"{path.name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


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
