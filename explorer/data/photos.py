"""A folder or zip of pictures as a dataset. They are decoded once, into a file that is read as if it were memory."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from explorer import paths
from explorer.data.albums import TEST, TRAIN, VALIDATION, Photo, album
from explorer.data.columns import categories_of, category_numbers
from explorer.data.dataset import DataChoice, Dataset, Split
from explorer.data.download import Progress
from explorer.data.framing import frame, framing_of
from explorer.data.pictures import read_picture
from explorer.data.splitting import divide
from explorer.errors import UserError, explaining
from explorer.files import replacing
from explorer.wording import bytes_text, listing, plural

USUAL_SIDE, LARGEST_SIDE = 64, 320
"""A network that starts from nothing gets photos at the first. Small pictures of one size are kept as they are."""
_LARGEST_KEPT_AS_IT_IS = 96
_MOST_CACHED_BYTES = 20_000_000_000
_AT_ONCE = 32


class _Contents(NamedTuple):
    shape: tuple[int, int, int]
    are_photos: bool
    labels: list[str]
    """Of each picture in the file, those for training first."""
    sizes: list[int]
    skipped: list[str]


def cache() -> Path:
    return paths.downloads() / "photos"


def photo_dataset(source: str, path: Path, side: int, progress: Progress) -> Dataset:
    with album(path) as photos:
        state = repr([side, *(each[:3] for each in photos)]).encode()
        pixels = cache() / f"{sha256(state).hexdigest()[:24]}.pixels"
        with explaining(f"The decoded pictures cannot be kept in {pixels.parent}"):
            contents = _cached(pixels) or _decode(path.name, photos, side, pixels, progress)
    classes = categories_of(contents.labels[: contents.sizes[TRAIN]])
    targets = category_numbers(contents.labels, classes)
    if len(classes) < 2 or not contents.sizes[VALIDATION]:
        raise UserError(
            f"{path.name} has too few pictures that can be read. {listing(contents.skipped, most=2)}".strip()
        )
    if strangers := sorted({contents.labels[at] for at in np.flatnonzero(targets < 0)}):
        raise UserError(f"In {path.name}, there is nothing to train on for {listing(strangers)}.")
    everything = Split(np.memmap(pixels, np.uint8, "r+", shape=(len(targets), *contents.shape)), targets)
    ends = np.cumsum([0, *contents.sizes])
    train, validation, test = (everything.part(slice(ends[part], ends[part + 1])) for part in (TRAIN, VALIDATION, TEST))
    choice = DataChoice(source, classes, (3, USUAL_SIDE, USUAL_SIDE) if contents.are_photos else tuple(contents.shape))
    framing = "photo" if contents.are_photos else framing_of(train.inputs)
    return Dataset(choice, train, validation, test if test.size else None, framing, skipped=tuple(contents.skipped))


def _cached(pixels: Path) -> _Contents | None:
    with suppress(OSError, ValueError, TypeError):
        contents = _Contents(*json.loads(pixels.with_suffix(".json").read_bytes()))
        if pixels.stat().st_size == len(contents.labels) * prod(contents.shape):
            os.utime(pixels)
            return contents
    return None


def _decode(name: str, photos: list[Photo], side: int, pixels: Path, progress: Progress) -> _Contents:
    skipped = [f"{each.name} is in no class's folder." for each in photos if not each.label]
    photos = [each for each in photos if each.label]
    if len({each.label.casefold() for each in photos}) < 2:
        raise UserError(f"{name} needs a sub-folder of pictures for each class, and at least two classes.")
    small = _common_shape(photos)
    shape = small or (3, side, side)
    _make_room(pixels.parent, len(photos) * prod(shape))

    def decoded(photo: Photo) -> bytes | UserError:
        try:
            picture = read_picture(photo.open, photo.name, enough=2 * max(shape))
        except UserError as error:
            return error
        framed = frame(picture, "photo", (shape[2], shape[1]), crop=1, bicubic=False)
        return b"".join(band.tobytes() for band in (framed.convert("L") if shape[0] == 1 else framed).split())

    contents = _Contents(shape, not small, [], [0, 0, 0], skipped)
    with ThreadPoolExecutor(os.cpu_count(), "decoding") as pool, replacing(pixels) as file:
        ordered = _by_split(photos, list(_each(pool, Photo.fingerprint, photos, progress, "comparing")))
        for photo, result in zip(ordered, _each(pool, decoded, ordered, progress, "reading"), strict=True):
            if isinstance(result, UserError):
                skipped.append(str(result))
            else:
                file.write(result)
                contents.labels.append(photo.label)
                contents.sizes[photo.split or TRAIN] += 1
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


def _common_shape(photos: list[Photo]) -> tuple[int, int, int] | None:
    some: list[Image.Image] = []
    for photo in photos[:: len(photos) // 24 + 1]:
        with suppress(UserError):
            some.append(read_picture(photo.open, photo.name))
            if some[-1].size != some[0].size or max(some[0].size) > _LARGEST_KEPT_AS_IT_IS:
                return None
    is_grey = all(not np.ptp(np.asarray(each), axis=2).any() for each in some)
    return (1 if is_grey else 3, some[0].height, some[0].width) if some else None


def _by_split(photos: list[Photo], fingerprints: list[int]) -> list[Photo]:
    """Folders named train, val and test are honoured. What they leave open is cut from the training pictures."""
    given = {each.split for each in photos}
    free = [at for at, each in enumerate(photos) if not each.split]
    labels = [photos[at].label for at in free]
    parts = divide(np.array(fingerprints, np.uint64)[free], category_numbers(labels, categories_of(labels)))
    cut = {VALIDATION: VALIDATION not in given, TEST: given == {None}}
    placed = [
        photos[free[at]]._replace(split=split if cut.get(split) else TRAIN)
        for split, rows in enumerate(parts)
        for at in rows.tolist()
    ]
    return sorted([*placed, *(each for each in photos if each.split)], key=lambda each: each.split or TRAIN)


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
