import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from explorer.core.errors import UserError
from explorer.data import sources
from explorer.data.images.pictures import open_picture
from explorer.tasks.classification.predictor import PicturePredictor


def seven(width=12):
    picture = Image.new("L", (200, 160), 255)
    ImageDraw.Draw(picture).line([(60, 30), (130, 30), (85, 130)], fill=0, width=width)
    return picture


def on_transparency(ink):
    picture = Image.new("RGBA", (200, 160), ink)
    picture.putalpha(ImageOps.invert(seven()))
    return picture


def in_uneven_light():
    light = np.linspace(0.45, 0.9, 200) * np.asarray(seven(width=3))
    return Image.fromarray((light + np.random.default_rng(0).normal(20, 3, light.shape)).astype(np.uint8))


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("plain.png", seven()),
        ("white on black.BMP", ImageOps.invert(seven())),
        ("hairline.png", seven(width=1)),
        ("marker.webp", seven(width=24)),
        ("palette.gif", seven().convert("P")),
        ("print.jpg", seven().convert("CMYK")),
        ("deep.png", Image.fromarray(np.asarray(seven(), np.uint16) * 200 + 5000)),
        ("black ink.png", on_transparency("black")),
        ("white ink.png", on_transparency("white")),
        ("photo.jpg", in_uneven_light().resize((3000, 2400))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_digit_is_read_however_it_was_saved(trained, tmp_path, name, picture):
    picture.save(tmp_path / name)
    assert PicturePredictor(trained)(open_picture(tmp_path / name)).label == "7"


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    seven().rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif, quality=95)
    assert np.abs(np.asarray(open_picture(tmp_path / "phone.jpg").convert("L"), int) - np.asarray(seven())).mean() < 2


def test_small_and_off_centre_digits_are_read_as_well_as_the_originals(trained):
    predictor, rng, held_out = PicturePredictor(trained), np.random.default_rng(0), sources.load("mnist").validation
    right = 0
    for pixels, truth in zip(held_out.inputs[:150], held_out.targets, strict=False):
        page, side = Image.new("L", (300, 300)), rng.integers(28, 90)
        page.paste(Image.fromarray(pixels[0]).resize((side, side)), tuple(rng.integers(0, 300 - side, 2)))
        right += predictor(ImageOps.invert(page)).label == str(truth)
    assert right / 150 > trained.runs[0].best.validation.metrics["accuracy"] - 0.04 > 0.9


def test_a_blank_picture_gets_no_answer(trained):
    with pytest.raises(UserError, match="blank"):
        PicturePredictor(trained)(Image.new("RGB", (50, 50), "white"))


@pytest.mark.parametrize(("content", "message"), [(b"hello", "not a picture"), (None, "No such file")])
def test_what_is_not_a_picture_is_named(tmp_path, content, message):
    if content:
        (tmp_path / "seven.png").write_bytes(content)
    with pytest.raises(UserError, match=f"seven.png.*{message}"):
        open_picture(tmp_path / "seven.png")
