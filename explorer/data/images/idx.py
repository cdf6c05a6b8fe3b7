"""Folders of IDX files, the format of MNIST and its relatives."""

import gzip
import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from math import prod
from pathlib import Path

import numpy as np

from explorer.core.errors import UserError
from explorer.core.wording import bytes_text, listing, shape_text
from explorer.data.dataset import Dataset, Pixels, Split
from explorer.data.images.framing import framing_of
from explorer.data.images.pictures import FULL_RANGE, Levels
from explorer.data.images.signatures import copies_note
from explorer.data.schemas import ImageSchema
from explorer.data.splitting import divide, key_of

LARGEST_FILE = 4_000_000_000
_UNSIGNED_BYTES = b"\0\0\x08"


def with_parity(numbers: Iterable[int]) -> dict[str, str]:
    """Each number's class name, with 'odd' or 'even'."""
    return {str(number): "odd" if number % 2 else "even" for number in numbers}


def has_files(folder: Path) -> bool:
    """Whether the folder has any IDX file of images or labels."""
    return any(_find(folder, part, content) for part in ("train", "t10k|test") for content in ("images", "labels"))


def read_dataset(folder: Path, levels: Levels = FULL_RANGE) -> Dataset:
    """The dataset in a folder of IDX files. Classes are named by the numbers that occur, which need not start at 0."""
    train, test = read_folder(folder)
    numbers = np.unique(np.concatenate([split.targets for split in (train, test) if split]))
    if len(numbers) < 2:
        raise UserError(f"The labels in {folder} name fewer than two classes, so there is nothing to learn.")

    def renumbered(split: Split) -> Split:
        return Split(split.inputs, np.searchsorted(numbers, split.targets))

    classes = with_parity(numbers.tolist())
    schema = ImageSchema(
        str(folder),
        tuple(classes),
        train.inputs.shape[1:],
        tuple(classes.values()),
        white=levels.white,
        black=levels.black,
    )
    train, test = renumbered(train), test and renumbered(test)
    keys = np.fromiter((key_of(each.tobytes()) for each in train.inputs), np.uint64)
    training, validation, _ = divide(keys, train.targets, with_test=False)
    dataset = Dataset(schema, train.part(training), train.part(validation), test, framing_of(train.inputs))
    tested = np.fromiter((key_of(each.tobytes()) for each in (test.inputs if test else ())), np.uint64)
    copies = np.isin(tested, keys)
    return replace(dataset.without(np.zeros(len(validation), bool), copies), notes=copies_note(copies))


def read_folder(folder: Path) -> tuple[Split, Split | None]:
    """The training samples, and the test samples if the folder has any."""
    train, test = _read_split(folder, "train"), _read_split(folder, "t10k|test")
    if train is None:
        raise UserError(
            f"{folder} has no IDX training files. They are named like train-images-idx3-ubyte and "
            "train-labels-idx1-ubyte, with or without .gz."
        )
    if test and test.inputs.shape[1:] != train.inputs.shape[1:]:
        sizes = [shape_text(split.inputs.shape[1:]) for split in (train, test)]
        raise UserError(f"In {folder}, the training pictures are {sizes[0]} but the test pictures {sizes[1]}.")
    return train, test if test and test.size else None


def _read_split(folder: Path, part: str) -> Split | None:
    image_file, label_file = (_find(folder, part, content) for content in ("images", "labels"))
    if not image_file or not label_file:
        if lone := image_file or label_file:
            raise UserError(f"{lone.name} has no matching file of {'labels' if image_file else 'images'} in {folder}.")
        return None
    images, labels = read(image_file), read(label_file)
    if images.ndim == 3:
        images = images[..., None]
    if images.ndim != 4 or images.shape[3] not in (1, 3) or not all(images.shape[1:]):
        raise UserError(f"{image_file.name} holds {shape_text(images.shape)} values, which are not pictures.")
    if labels.shape != images.shape[:1]:
        raise UserError(
            f"{image_file.name} has {len(images):,} pictures, but {label_file.name} has "
            f"{shape_text(labels.shape)} labels."
        )
    return Split(images.transpose(0, 3, 1, 2), labels.astype(np.int64))


def _find(folder: Path, part: str, content: str) -> Path | None:
    pattern = re.compile(rf"(?!\.).*({part}).*{content}.*(idx\d?|ubyte)(\.gz)?", re.IGNORECASE)
    # Unpacking on Windows leaves each file in a folder of its own name.
    files = [*folder.glob("*"), *folder.glob("*ubyte/*")]
    found = sorted(path for path in files if pattern.fullmatch(path.name) and path.is_file())
    if len({re.sub(r"\W|gz$", "", path.name.lower()) for path in found}) > 1:
        names = listing([path.name for path in found])
        raise UserError(f"{folder} holds several datasets: {names}. Give each a folder of its own.")
    return next(iter(found), None)


def read(path: Path) -> Pixels:
    """The array in an IDX file of unsigned bytes, which may be gzipped."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            header = file.read(4)
            if len(header) < 4 or header[:3] != _UNSIGNED_BYTES or not 1 <= header[3] <= 4:
                raise UserError(f"{path.name} is not an IDX file of unsigned bytes.")
            shape = [int.from_bytes(file.read(4)) for _ in range(header[3])]
            if prod(shape) > LARGEST_FILE:
                raise UserError(
                    f"{path.name} holds {bytes_text(prod(shape))}; the limit is {bytes_text(LARGEST_FILE)}."
                )
            values = file.read(prod(shape) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path.name} cannot be read: {error}.") from None
    if len(values) != prod(shape):
        raise UserError(f"{path.name} is damaged: its size does not match the {shape_text(shape)} that it declares.")
    return np.frombuffer(values, np.uint8).reshape(shape)


def encode(values: Pixels) -> bytes:
    """The array as the content of an IDX file."""
    sizes = b"".join(size.to_bytes(4) for size in values.shape)
    return _UNSIGNED_BYTES + bytes([values.ndim]) + sizes + values.tobytes()
