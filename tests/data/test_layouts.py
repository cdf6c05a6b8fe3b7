"""The layouts that picture datasets come in, read alike for training and for teaching."""

import shutil
import zlib
from itertools import product

import numpy as np
import pytest
from PIL import Image

from explorer.core.errors import UserError
from explorer.data import describing, sources
from explorer.data.images import recordings
from explorer.data.images.pictures import Levels, open_picture
from explorer.data.reading import Reading
from explorer.data.seen import Seen
from explorer.data.unseen import unseen
from tests.scenes import blotches

COUNT = 12


def write(root, *patterns):
    """Each pattern, such as 'train/cat/{}.png', gives COUNT different pictures. Those of dogs are bright."""
    for pattern in patterns:
        for number in range(COUNT):
            (path := root / pattern.format(number)).parent.mkdir(parents=True, exist_ok=True)
            level = 200 if "dog" in pattern.lower() else 60
            blotches([zlib.crc32(pattern.encode()), number], colour=(level,) * 3).save(path)
    return root


def both(pattern):
    return [pattern.replace("*", name) for name in ("cat", "dog")]


def load(path, reading=None):
    return sources.load(str(path), reading)


def is_labelled_rightly(dataset):
    parts = filter(None, (dataset.train, dataset.validation, dataset.test))
    return all(np.array_equal(each.inputs.mean(axis=(1, 2, 3)) > 130, each.targets == 1) for each in parts)


LAYOUTS = {
    "camel case": ([*both("TrainData/*/{}.png"), *both("TestData/*/{}.png")], 24),
    "doubled": ([*both("training_set/training_set/*/{}.png"), *both("test_set/test_set/*/{}.png")], 24),
    "prefixed": ([*both("seg_train/seg_train/*/{}.png"), *both("seg_test/*/{}.png"), "seg_pred/seg_pred/{}.png"], 24),
    "class first": ([*both("*/train/{}.png"), *both("*/test/{}.png")], 24),
    "test in capitals": ([*both("train/*/{}.png"), "test/Cat/{}.png", "test/DOG/{}.png"], 24),
    "test of one class": ([*both("train/*/{}.png"), "test/dog/{}.png"], 12),
    "names": (both("*.{}.png"), None),
    "names and an unlabelled test": ([*both("train/*_{}.jpg"), "test1/{}.jpg"], None),
    "names in both": ([*both("train/train/* ({}).png"), *both("test/* ({}).png")], 24),
    "unknown test class": ([*both("train/*/{}.png"), "test/unknown/{}.png"], None),
    "beside previews": ([*both("dataset/*/{}.png"), "samples/0.png"], None),
    "splits beside previews": ([*both("v2/train/*/{}.png"), *both("v2/test/*/{}.png"), "examples/{}.png"], 24),
    "wrapped": (both("download/v2/*/more/{}.png"), None),
}


@pytest.mark.parametrize(("patterns", "tested"), LAYOUTS.values(), ids=LAYOUTS)
def test_usual_layouts_give_the_classes_for_training_and_teaching(tmp_path, patterns, tested):
    dataset = load(folder := write(tmp_path / "pets", *patterns))
    assert dataset.schema.labels == ("cat", "dog")
    assert is_labelled_rightly(dataset)
    assert sum(describing.class_counts(dataset).values()) == 2 * COUNT + (tested or 0)
    assert not tested or dataset.test.size == tested
    imported = recordings.read_folders(folder, lambda *_: None)
    assert (imported.recordings.names, imported.recordings.count) == (("cat", "dog"), 2 * COUNT)
    assert len(imported.test) == (tested or 0)


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("file,label", "{name}.png,{label}"),
        ("id;breed", "{name};{label}"),
        ("width,class,path,colour", "32,{label},train\\{name}.PNG,{label}ish"),
        ("filename, cat, dog", "{name}.png, {is_cat}, {is_dog}"),
    ],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_a_table_gives_the_classes(tmp_path, heading, row, zipped):
    folder = write(tmp_path / "pets", "train/x{}.png", "train/{}.png", "test/{}.png")
    for number in range(COUNT):
        blotches(number, colour=(200,) * 3).save(folder / "train" / f"x{number}.png")
    rows = [
        row.format(name=f"{prefix}{number}", label=label, is_cat=int(label == "cat"), is_dog=int(label == "dog"))
        for prefix, label in (("", "cat"), ("x", "dog"))
        for number in range(COUNT)
    ]
    (folder / "labels.csv").write_text("\n".join([heading, *rows]))
    (folder / "sample_submission.csv").write_text("id,label\n" + "".join(f"{n},dog\n" for n in range(COUNT)))
    dataset = load(shutil.make_archive(tmp_path / "pets", "zip", folder) if zipped else folder)
    assert describing.class_counts(dataset) == {"cat": COUNT, "dog": COUNT}
    assert is_labelled_rightly(dataset)
    assert "Left out 12 unlabelled pictures." in dataset.notes


def test_a_table_with_two_columns_that_could_be_classes_is_refused(tmp_path):
    write(tmp_path / "pets", "{}.png")
    rows = "".join(f"{number}.png,{'ab'[number % 2]},{'xyz'[number % 3]}\n" for number in range(COUNT))
    (tmp_path / "pets" / "facts.csv").write_text("file,sex,coat\n" + rows)
    with pytest.raises(UserError, match="could be sex and coat"):
        load(tmp_path / "pets")


@pytest.mark.parametrize("patterns", [("train/{}.png", "test/{}.png"), ("IMG_{}.png", "DSC_{}.png")])
def test_splits_and_cameras_never_become_classes(tmp_path, patterns):
    with pytest.raises(UserError, match="a sub-folder of pictures for each class"):
        load(write(tmp_path / "pets", *patterns))


@pytest.mark.parametrize(
    "patterns",
    [
        ("bus/{}.png", "bus/more/{}.png", "plane/{}.png", "train/{}.png"),
        [f"{name}/{time}/{{}}.png" for name in ("bus", "plane", "train") for time in ("day", "night")],
        ("A/{}.png", "a/{}.png", "b/{}.png"),
        ("flask/{}.png", "test_tube/{}.png", "train/{}.png"),
    ],
)
def test_classes_are_exactly_the_folders(tmp_path, patterns):
    folder = write(tmp_path / "things", *patterns)
    names = {each.name for each in folder.iterdir()}
    assert set(load(folder).schema.labels) == names
    assert set(recordings.read_folders(folder, lambda *_: None).recordings.names) == names


def test_a_folder_called_train_that_could_be_either_is_refused(tmp_path):
    with pytest.raises(UserError, match="could be the training split, or a class"):
        load(write(tmp_path / "things", "bus/{}.png", "plane/{}.png", "train/steam/{}.png", "train/diesel/{}.png"))


def test_a_stray_folder_beside_the_classes_parent_is_refused(tmp_path):
    with pytest.raises(UserError, match="the classes could be the folders in pets"):
        load(write(tmp_path / "download", *both("pets/*/{}.png"), "misc/logo.png"))


@pytest.mark.parametrize(("pattern", "heading"), [("images/*{}.png", "split"), ("*/{}.png", "Set"), ("*{}.png", "use")])
def test_a_column_of_a_table_gives_the_splits(tmp_path, pattern, heading):
    folder = write(tmp_path / "pets", *both(pattern))
    parts = ["train"] * 5 + ["val"] * 3 + ["test"] * 4
    rows = [
        f"{pattern.replace('*', name).format(n)},{name},{parts[n]}" for name in ("cat", "dog") for n in range(COUNT)
    ]
    (folder / "facts.csv").write_text("\n".join([f"image,animal,{heading}", *rows]))
    dataset = load(folder)
    assert (dataset.train.size, dataset.validation.size, dataset.test.size) == (10, 6, 8)
    assert is_labelled_rightly(dataset)
    assert len(recordings.read_folders(folder, lambda *_: None).test) == 8


def test_pictures_that_are_all_copies_are_counted_once_and_give_the_cause(tmp_path):
    for name, number in np.ndindex(2, COUNT):
        (tmp_path / "same" / str(name)).mkdir(parents=True, exist_ok=True)
        blotches(0).save(tmp_path / "same" / str(name) / f"{number}.png")
    dataset = load(tmp_path / "same")
    assert "24 to train, 0 to validate" in describing.summary(dataset)
    assert describing.class_counts(dataset) == {"0": COUNT, "1": COUNT}
    assert "too much alike" in unseen(dataset, Seen())[1]


def test_a_nested_copy_is_no_class(tmp_path):
    folder = write(tmp_path / "pets", *both("*/{}.png"))
    shutil.move(shutil.copytree(folder, tmp_path / "pets-again"), folder)
    dataset = load(folder)
    assert describing.class_counts(dataset) == {"cat": COUNT, "dog": COUNT}
    assert "pets-again" in dataset.notes[0]


def test_links_are_followed_but_not_in_circles(tmp_path):
    folder = write(tmp_path / "pets", *both("*/{}.png"))
    (folder / "fox").symlink_to(write(tmp_path / "elsewhere", "{}.png"))
    (folder / "cat" / "up").symlink_to(tmp_path)
    (folder / "owl").symlink_to(tmp_path / "gone")
    dataset = load(folder)
    assert describing.class_counts(dataset) == {"cat": COUNT, "dog": COUNT, "fox": COUNT}
    assert [each.split()[0] for each in dataset.skipped] == ["owl"]


def write_deep(folder, **levels):
    rng = np.random.default_rng(0)
    for name, level in levels.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(COUNT):
            values = level * rng.uniform(0.8, 1, (8, 8))
            Image.fromarray(values.astype(np.uint16)).save(folder / name / f"{number}.png")
    return folder


@pytest.mark.parametrize(("cat", "dog", "white"), [(8000, 60_000, 65_535), (500, 4000, 4095)])
def test_deep_pictures_share_one_scale(tmp_path, cat, dog, white):
    dataset = load(write_deep(tmp_path / "scans", cat=cat, dog=dog))
    assert dataset.schema.white == white
    assert is_labelled_rightly(dataset)


@pytest.mark.parametrize(
    ("cat", "dog", "dtype", "outlier"),
    [
        (-900, -300, np.float32, None),
        (-700, 300, np.int32, None),
        (-0.02, 0.01, np.float32, None),
        (30_000, 30_200, np.uint16, None),
        (100, 240, np.uint16, 65_535),
        (-700, 300, np.int32, -32_768),
    ],
)
def test_the_scale_covers_the_values_but_not_an_outlier(tmp_path, cat, dog, dtype, outlier):
    rng = np.random.default_rng(0)
    for (name, level), number in product({"cat": cat, "dog": dog}.items(), range(COUNT)):
        values = level + (dog - cat) * rng.uniform(-0.1, 0.1, (16, 16))
        values[0, 0] = outlier or level
        (path := tmp_path / "scans" / name / f"{number}.tif").parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(values.astype(dtype)).save(path)
    dataset = load(tmp_path / "scans")
    assert is_labelled_rightly(dataset)
    assert np.all(np.ptp(dataset.train.inputs[:, 0, 1:], axis=(1, 2)) > 20)
    assert load(tmp_path / "scans", Reading.like(dataset.schema)).schema == dataset.schema
    asked = np.asarray(open_picture(path, dataset.schema.levels))[..., 0]
    assert any(
        (each == asked).all()
        for part in (dataset.train, dataset.validation, dataset.test)
        if part
        for each in part.inputs
    )
    assert (
        recordings.read_folders(tmp_path / "scans", lambda *_: None).recordings.schema().levels == dataset.schema.levels
    )


def test_the_stored_scale_outlasts_a_change_of_the_pictures(tmp_path):
    first = load(write_deep(tmp_path / "scans", cat=500, dog=4000))
    again = load(write_deep(tmp_path / "scans", cat=500, dog=1000), Reading.like(first.schema))
    assert again.schema == first.schema
    assert again.train.inputs.max() < 64


@pytest.mark.parametrize(("white", "expected"), [(None, 23), (8191, 186), (0, 255)])
def test_a_deep_picture_is_read_by_the_scale_given(tmp_path, white, expected):
    Image.fromarray(np.full((4, 4), 6000, np.uint16)).save(tmp_path / "flat.png")
    assert open_picture(tmp_path / "flat.png", Levels(white)).getpixel((0, 0)) == (expected,) * 3
