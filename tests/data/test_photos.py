import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from explorer.core.errors import Cancelled, UserError
from explorer.data import sources
from explorer.data.images import photos
from tests.scenes import blotches

COLOURS = {"red": (200, 30, 30), "blue": (30, 30, 200)}


def write_photos(folder, count=30, size=(160, 120), seed=0):
    for kind, (name, colour) in enumerate(COLOURS.items()):
        (folder / name).mkdir(parents=True)
        for number in range(count):
            blotches([seed, kind, number], size, colour).save(folder / name / f"{number}.png")
    return folder


def load(path, progress=lambda *_: None):
    return sources.load(str(path), progress=progress)


def sizes(dataset):
    return [part.size if part else 0 for part in (dataset.train, dataset.validation, dataset.test)]


def test_a_folder_and_its_zip_give_the_same_dataset(tmp_path):
    folder = write_photos(tmp_path / "wrapped" / "things")
    (folder / ".DS_Store").write_text("litter")
    (folder / "red" / "._1.png").write_text("litter")
    (folder / ".ipynb_checkpoints").mkdir()
    plain, zipped = load(folder), load(shutil.make_archive(tmp_path / "things", "zip", tmp_path / "wrapped"))
    assert (plain.schema.labels, sum(sizes(plain)), plain.skipped) == (("blue", "red"), 60, ())
    assert np.array_equal(plain.test.inputs, zipped.test.inputs)
    assert np.array_equal(plain.train.inputs[:, 0, 0, 0] > 100, plain.train.targets == 1)


@pytest.mark.parametrize("parts", [("Train", "val", "test"), ("train", "", "test"), ("train", "valid", "")])
def test_existing_splits_are_honoured(tmp_path, parts):
    for part, count in zip(parts, (20, 4, 5), strict=True):
        if part:
            write_photos(tmp_path / "split" / part, count, seed=count)
    train, validation, test = sizes(load(tmp_path / "split"))
    assert test == (10 if parts[2] else 0)
    assert ((train, validation) == (40, 8)) if parts[1] else (train + validation == 40 and 0 < validation < 20)


def test_copies_of_a_photo_stay_in_one_split(tmp_path):
    folder = write_photos(tmp_path / "things")
    for path in list(folder.glob("*/*")):
        shutil.copy(path, path.with_stem(f"{path.stem} copy"))
    dataset = load(folder)
    assert not {each.tobytes() for each in dataset.train.inputs} & {each.tobytes() for each in dataset.test.inputs}


def test_odd_pictures_are_read_and_unreadable_ones_are_listed(tmp_path):
    folder, red = write_photos(tmp_path / "things"), Image.new("RGB", (300, 200), COLOURS["red"])
    for mode, name in (("CMYK", "a.JPG"), ("P", "b.gif"), ("RGBA", "c.webp"), ("RGB", "d.tiff"), ("RGB", "e.avif")):
        red.convert(mode).save(folder / "red" / name)
    shutil.copy(Path(__file__).with_name("red.heic"), folder / "red")
    (folder / "red" / "cut.png").write_bytes((folder / "red" / "1.png").read_bytes()[:70])
    (folder / "blue" / "notes.txt").write_text("no picture")
    dataset = load(folder)
    assert sorted(reason.split()[0] for reason in dataset.skipped) == ["blue/notes.txt", "red/cut.png"]
    assert sum(sizes(dataset)) == 66
    for part in (dataset.train, dataset.validation, dataset.test):
        assert np.array_equal(part.inputs[:, 0].mean(axis=(1, 2)) > 150, part.targets == 1)


def test_a_sideways_photo_trains_upright(tmp_path):
    picture, exif = Image.new("RGB", (200, 200)), Image.Exif()
    picture.paste("white", (0, 0, 100, 200))
    exif[0x0112] = 6
    for name in "ab":
        (tmp_path / "set" / name).mkdir(parents=True)
        for number in range(4):
            picture.save(tmp_path / "set" / name / f"{number}.jpg", exif=exif, comment=f"{name}{number}")
    first = load(tmp_path / "set").train.inputs[0]
    assert first[:, :20].min() > 240 and first[:, -20:].max() < 15


def test_small_grey_pictures_stay_as_they_are(tmp_path):
    digits = sources.load("mnist").validation.part(slice(60))
    for number, (pixels, digit) in enumerate(zip(*digits, strict=True)):
        (tmp_path / "digits" / str(digit % 2)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels[0]).save(tmp_path / "digits" / str(digit % 2) / f"{number}.png")
    dataset = load(tmp_path / "digits")
    assert (dataset.schema.shape, dataset.framing) == ((1, 28, 28), "symbol")
    assert {each.tobytes() for each in dataset.train.inputs} <= {each.tobytes() for each in digits.inputs}


def test_pictures_are_decoded_once_until_one_changes_and_stopping_leaves_nothing(tmp_path):
    folder, told = write_photos(tmp_path / "things"), []

    def stop_while_reading(share, text):
        if share and text.startswith("reading"):
            raise Cancelled

    with pytest.raises(Cancelled):
        load(folder, stop_while_reading)
    assert not list((tmp_path / "cache" / "photos").iterdir())
    load(folder)
    load(folder, lambda *report: told.append(report))
    assert not told
    Image.new("RGB", (9, 9)).save(folder / "red" / "0.png")
    load(folder, lambda *report: told.append(report))
    assert told


def test_the_oldest_decoded_pictures_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(photos, "_MOST_CACHED_BYTES", 2_000_000)
    for name in "ab":
        load(write_photos(tmp_path / name))
    assert len(list((tmp_path / "cache" / "photos").glob("*.pixels"))) == 1


def test_a_folder_without_classes_is_refused(tmp_path):
    with pytest.raises(UserError, match="a sub-folder of pictures for each class"):
        load(write_photos(tmp_path / "things") / "red")
