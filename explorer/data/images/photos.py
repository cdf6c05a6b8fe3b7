"""A folder or zip of pictures as a dataset. They are decoded once, into a file that is read as if it were memory."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from math import prod
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
from PIL import Image

from explorer.core import paths
from explorer.core.errors import UserError, explaining
from explorer.core.files import replacing
from explorer.core.wording import bytes_text, listing, plural
from explorer.data.dataset import Dataset, Split, SplitKeys
from explorer.data.download import Progress
from explorer.data.images.framing import frame, framing_of
from explorer.data.images.image_folder import Photo, image_folder, levels_in
from explorer.data.images.layouts import Layout, classes_of, layout_of
from explorer.data.images.pictures import Levels, read_picture
from explorer.data.images.signatures import SIDE, Signatures, signatures_of, whole_frame_signature
from explorer.data.images.splits import LEFT_OUT, split_pictures
from explorer.data.schemas import ImageSchema
from explorer.data.splitting import TRAIN, key_of

USUAL_SIDE, LARGEST_SIDE = 64, 320
"""A network that starts from nothing gets photos at the first. Small pictures of one size are kept as they are."""
_LARGEST_KEPT_AS_IT_IS = 96
_MOST_CACHED_BYTES = 20_000_000_000
_AT_ONCE = 32
_SIGNATURE_BYTES = 2 * SIDE * SIDE * np.dtype(np.float16).itemsize
_CACHE_VERSION = 3


class _Contents(NamedTuple):
    """Of a cache file, which holds the pictures split by split, and then their signatures."""

    shape: tuple[int, int, int]
    are_photos: bool
    levels: Levels
    classes: list[str]
    targets: list[int]
    sizes: list[int]
    notes: list[str]
    skipped: list[str]


class _Decoded(NamedTuple):
    pixels: bytes
    signature: Signatures
    key: int


def cache() -> Path:
    """The folder in which decoded pictures are cached."""
    return paths.downloads() / "photos"


def photo_dataset(
    source: str, path: Path, side: int, levels: Levels, progress: Progress, needs_labels: bool = True
) -> Dataset:
    """The dataset in a folder or zip of images. `levels` are measured unless they are given."""
    with image_folder(path) as files:
        state = repr([_CACHE_VERSION, side, levels, *(each[:3] for each in files)]).encode()
        pixels = cache() / f"{sha256(state).hexdigest()[:24]}.pixels"
        with explaining(f"The decoded pictures cannot be kept in {pixels.parent}"):
            contents = _cached(pixels)
            if not contents or (needs_labels and not contents.classes):
                layout = layout_of(path.name, files, fewest_classes=2 if needs_labels else 0)
                contents = _decode(path.name, layout, side, levels, pixels, progress)
    count, ends = len(contents.targets), np.cumsum(contents.sizes[:-1])
    inputs = np.memmap(pixels, np.uint8, "r+", shape=(count, *contents.shape))
    signatures = np.fromfile(pixels, np.float16, offset=inputs.nbytes).reshape(count, -1)
    train, validation, test = map(Split, np.split(inputs, ends), np.split(np.array(contents.targets, np.int64), ends))
    shape = (3, USUAL_SIDE, USUAL_SIDE) if contents.are_photos else tuple(contents.shape)
    white, black = contents.levels
    dataset = Dataset(
        ImageSchema(source, tuple(contents.classes), shape, white=white, black=black),
        train,
        validation,
        test if test.size else None,
        "photo" if contents.are_photos else framing_of(train.inputs),
        tuple(contents.notes),
        tuple(contents.skipped),
        keys=SplitKeys(*np.split(signatures, ends)),
    )
    return dataset if validation.size else _without_validation(dataset)


def _without_validation(dataset: Dataset) -> Dataset:
    """The views still need some examples to show."""
    assert dataset.keys
    keys = dataset.keys._replace(validation=dataset.keys.train[:_AT_ONCE])
    return replace(dataset, validation=dataset.train.part(slice(_AT_ONCE)), keys=keys, can_validate=False)


def _cached(pixels: Path) -> _Contents | None:
    with suppress(OSError, ValueError, TypeError):
        contents = _Contents(*json.loads(pixels.with_suffix(".json").read_bytes()))
        if pixels.stat().st_size == len(contents.targets) * (prod(contents.shape) + _SIGNATURE_BYTES):
            os.utime(pixels)
            return contents
    return None


def _decode(name: str, layout: Layout, side: int, levels: Levels, pixels: Path, progress: Progress) -> _Contents:
    photos, notes, skipped = layout
    levels = levels_in(photos) if levels.white is None else levels
    small = _common_shape(photos, levels)
    shape = small or (3, side, side)
    _make_room(pixels.parent, 2 * len(photos) * prod(shape))

    def decoded(photo: Photo) -> _Decoded | UserError:
        content = BytesIO()

        def remembered() -> BytesIO:
            with photo.open() as file:
                content.write(file.read())
            return BytesIO(content.getvalue())

        try:
            picture = read_picture(remembered, photo.name, 2 * max(shape), levels)
        except UserError as error:
            return error
        framed = frame(picture, "photo", (shape[2], shape[1]), crop=1, bicubic=False)
        values = np.atleast_3d(np.asarray(framed.convert("L") if shape[0] == 1 else framed)).transpose(2, 0, 1)
        square = signatures_of(values[None])
        whole = square if picture.width == picture.height else whole_frame_signature(picture)
        return _Decoded(values.tobytes(), np.hstack([square, whole]), key_of(content.getvalue()))

    read, rows, keys = [], [], []
    # A picture's split depends on how it looks, so they are put in order only once all are decoded.
    with ThreadPoolExecutor(os.cpu_count(), "decoding") as pool, TemporaryFile(dir=pixels.parent) as unsorted:
        for photo, result in zip(photos, _each(pool, decoded, photos, progress, "reading"), strict=True):
            if isinstance(result, UserError):
                skipped.append(str(result))
                continue
            unsorted.write(result.pixels)
            read.append(photo)
            rows.append(result.signature)
            keys.append(result.key)
        classes = classes_of(each for each in read if each.split in (None, TRAIN))
        if len(classes) < 2 and classes != ("",):
            raise UserError(f"{name} has too few pictures that can be read. {listing(skipped, most=2)}".strip())
        progress(None, "comparing the pictures")
        signatures, numbers = np.concatenate(rows), {label: number for number, label in enumerate(classes)}
        targets = np.array([numbers.get(each.label, -1) for each in read])
        splits = split_pictures(read, targets, signatures, np.array(keys, np.uint64), notes)
        order = np.lexsort((np.array(keys, np.uint64), splits))[np.sum(splits == LEFT_OUT) :]
        with replacing(pixels) as file:
            for row in order.tolist():
                unsorted.seek(row * prod(shape))
                file.write(unsorted.read(prod(shape)))
            file.write(signatures[order].tobytes())
    sizes = np.bincount(splits[order], minlength=3).tolist()
    labels = list(filter(None, classes))
    contents = _Contents(shape, not small, levels, labels, targets[order].tolist(), sizes, notes, skipped)
    with replacing(pixels.with_suffix(".json")) as file:
        file.write(json.dumps(contents).encode())
    return contents


def _each[T](
    pool: ThreadPoolExecutor, work: Callable[[Photo], T], photos: Sequence[Photo], progress: Progress, verb: str
) -> Iterator[T]:
    """A few at a time, which bounds the memory and lets Stop through."""
    for start in range(0, len(photos), _AT_ONCE):
        progress(start / len(photos), f"{verb} {start:,} of {plural(len(photos), 'picture')}")
        yield from pool.map(work, photos[start : start + _AT_ONCE])


def _common_shape(photos: list[Photo], levels: Levels) -> tuple[int, int, int] | None:
    some: list[Image.Image] = []
    for photo in photos[:: len(photos) // 24 + 1]:
        with suppress(UserError):
            some.append(read_picture(photo.open, photo.name, levels=levels))
            if some[-1].size != some[0].size or max(some[0].size) > _LARGEST_KEPT_AS_IT_IS:
                return None
    is_grey = all(not np.ptp(np.asarray(each), axis=2).any() for each in some)
    return (1 if is_grey else 3, some[0].height, some[0].width) if some else None


def _make_room(folder: Path, needed: int) -> None:
    """Those used longest ago go first."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = sorted(folder.glob("*.pixels"), key=lambda path: path.stat().st_mtime)
    while kept and needed > min(
        _MOST_CACHED_BYTES - sum(each.stat().st_size for each in kept), shutil.disk_usage(folder).free
    ):
        with suppress(PermissionError):  # Windows will not delete one that is in use
            (oldest := kept.pop(0)).unlink()
            oldest.with_suffix(".json").unlink(missing_ok=True)
    if needed > (free := shutil.disk_usage(folder).free):
        raise UserError(f"The decoded pictures need {bytes_text(needed)} in {folder}, and {bytes_text(free)} is free.")
