"""Pictures that the user recorded or imported, which live in the project."""

from __future__ import annotations

import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageEnhance, ImageOps
from pydantic import FiniteFloat

from explorer.core.arrays import Array
from explorer.core.errors import UserError, explaining
from explorer.core.naming import free_name
from explorer.core.wording import listing, plural
from explorer.data.dataset import RECORDED, Dataset, Schema, Split, SplitKeys
from explorer.data.download import Progress
from explorer.data.images.image_folder import Photo, image_folder, levels_in
from explorer.data.images.layouts import classes_of, layout_of
from explorer.data.images.pictures import Levels, read_picture
from explorer.data.images.signatures import (
    Signatures,
    copies_note,
    first_copies,
    has_copy,
    no_signatures,
    signatures_of,
    whole_frame_signature,
)
from explorer.data.images.splits import origin_of
from explorer.data.schemas import ImageSchema
from explorer.data.splitting import TEST, TRAIN

SIDE = 256
MOST_SAMPLES = 10_000
_LONGEST_NAME = 60
_HELD_OUT_SHARE, _GAP = 0.2, 3

Take = tuple[Array, ...]
"""The frames of one recording, in order, each the bytes of a square JPEG."""


def encode(picture: Image.Image) -> Array:
    """The picture's central square as a sample: the bytes of a small JPEG."""
    side = min(SIDE, *picture.size)
    square = ImageOps.fit(picture.convert("RGB"), (side, side), Image.Resampling.BILINEAR)
    square.save(content := io.BytesIO(), "JPEG", quality=92)
    return np.frombuffer(content.getbuffer(), np.uint8)


def decode(sample: Array) -> Image.Image:
    """The RGB picture in a sample."""
    with Image.open(io.BytesIO(sample.tobytes()), formats=["JPEG"]) as image:
        return image.convert("RGB")


def signatures(samples: Iterable[Array]) -> Signatures:
    """The samples' signatures, by which copies are found."""
    pictures = (np.asarray(decode(each)).transpose(2, 0, 1)[None] for each in samples)
    return np.concatenate([no_signatures(), *map(signatures_of, pictures)])


def views(sample: Array) -> tuple[Image.Image, Image.Image]:
    """The sample as it is, and turned, zoomed and relit in a way that its own bytes decide."""
    picture, rng = decode(sample), np.random.default_rng(zlib.crc32(sample.tobytes()))
    side = picture.width * rng.uniform(0.72, 0.9)
    left, top = rng.uniform(0, picture.width - side, 2)
    turned = picture.rotate(rng.uniform(-20, 20), Image.Resampling.BILINEAR)
    zoomed = turned.resize(picture.size, box=(left, top, left + side, top + side))
    return picture, ImageEnhance.Brightness(zoomed).enhance(rng.uniform(0.75, 1.25))


@dataclass(frozen=True, eq=False)
class Recordings:
    """The samples to teach with, by class. Every edit returns new recordings."""

    classes: tuple[tuple[str, tuple[Take, ...]], ...] = ()
    white: FiniteFloat | None = None
    black: FiniteFloat = 0.0
    """The scale of any imported pictures of more than 8 bits."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.classes)

    @property
    def count(self) -> int:
        return sum(len(take) for _, takes in self.classes for take in takes)

    def samples(self, name: str) -> list[Array]:
        return [sample for take in dict(self.classes).get(name, ()) for sample in take]

    def with_take(self, name: str, take: Sequence[Array] = ()) -> Recordings:
        return self.with_takes(name, [take])

    def with_takes(self, name: str, takes: Iterable[Sequence[Array]]) -> Recordings:
        """Adds the class if it is new."""
        new = [tuple(take) for take in takes if take]
        if self.count + sum(map(len, new)) > MOST_SAMPLES:
            raise UserError(f"A project holds at most {MOST_SAMPLES:,} samples. Delete some first.")
        classes = dict(self.classes)
        name = name if name in classes else self._free(name)
        return replace(self, classes=tuple((classes | {name: (*classes.get(name, ()), *new)}).items()))

    def renamed(self, old: str, new: str) -> Recordings:
        new = self.without_class(old)._free(new)
        return replace(self, classes=tuple((new if name == old else name, takes) for name, takes in self.classes))

    def without_class(self, gone: str) -> Recordings:
        return replace(self, classes=tuple(each for each in self.classes if each[0] != gone))

    def without_samples(self, gone: Iterable[Array]) -> Recordings:
        ids = set(map(id, gone))

        def kept(takes: tuple[Take, ...]) -> tuple[Take, ...]:
            return tuple(filter(None, (tuple(each for each in take if id(each) not in ids) for take in takes)))

        return replace(self, classes=tuple((name, kept(takes)) for name, takes in self.classes))

    def merged(self, other: Recordings) -> Recordings:
        """A class joins one of ours that differs only in letter case, unless either side tells such classes apart."""
        spellings = Counter(name.lower() for each in (self, other) for name in each.names)
        known = {name.lower(): name for name in self.names if spellings[name.lower()] == 2 and name not in other.names}
        for name, takes in other.classes:
            if takes:
                self = self.with_takes(name if name in self.names else known.get(name.lower(), name), takes)
        return self if self.white else replace(self, white=other.white, black=other.black)

    def schema(self) -> Schema:
        if len(self.classes) < 2:
            raise UserError("Teaching needs at least two classes.")
        if empty := [name for name, takes in self.classes if not takes]:
            raise UserError(f"Record {listing(empty)} too.")
        return ImageSchema(RECORDED, self.names, (3, 128, 128), white=self.white, black=self.black)

    def _free(self, name: str) -> str:
        name = " ".join(name.split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise UserError(f"A class needs a name of 1 to {_LONGEST_NAME} characters.")
        if name in self.names:
            raise UserError(f"There is already a class called {name}.")
        return name


def split(recordings: Recordings) -> tuple[list[tuple[Array, int]], list[tuple[Array, int]]]:
    """Samples and their classes, to train on and to validate on.

    Neighbouring frames are nearly the same picture, so the end of each class's recording is held out whole,
    and the frames just before that are used for neither.
    """
    train, validation = [], []
    for target, name in enumerate(recordings.names):
        samples = recordings.samples(name)
        held = round(len(samples) * _HELD_OUT_SHARE)
        later_takes = np.cumsum([0, *map(len, reversed(dict(recordings.classes)[name]))])
        nearest = int(later_takes[abs(later_takes - held).argmin()])
        if abs(nearest - held) <= held / 2:  # so that a short clip is not cut in two
            held = nearest
        gap = min(_GAP, held)
        train += [(sample, target) for sample in samples[: len(samples) - held - gap]]
        validation += [(sample, target) for sample in samples[len(samples) - held :]]
    return train, validation


def as_dataset(recordings: Recordings, side: int, progress: Progress) -> Dataset:
    """The recordings as a dataset of pictures `side` pixels square, without held-out copies of training ones."""
    schema, parts = recordings.schema(), split(recordings)
    if not parts[1]:
        raise UserError("Training needs at least 3 samples of a class, so that some can be held out.")

    def decoded(part: list[tuple[Array, int]]) -> Split:
        images = np.empty((len(part), 3, side, side), np.uint8)
        for index, (sample, _) in enumerate(part):
            progress(None, "reading the samples")
            resized = decode(sample).resize((side, side), Image.Resampling.BILINEAR)
            images[index] = np.asarray(resized).transpose(2, 0, 1)
        return Split(images, np.array([target for _, target in part], np.int64))

    keys = SplitKeys(*(signatures([sample for sample, _ in part]) for part in (*parts, [])))
    dataset = Dataset(schema, decoded(parts[0]), decoded(parts[1]), test=None, keys=keys)
    copies = has_copy(keys.validation, keys.train)
    return replace(dataset.without(copies, copies[:0]), notes=copies_note(copies))


class Imported(NamedTuple):
    """What was read from a folder of pictures to teach with."""

    recordings: Recordings
    test: list[tuple[Array, str]]
    """The pictures of a test folder and their classes, which are not for teaching."""
    notes: list[str]
    skipped: list[str]


def read_folders(folder: Path, progress: Progress, known: Recordings | None = None) -> Imported:
    """Reads recordings from a folder or zip in any layout that training reads.

    Beside `known` ones, one class will do.
    """
    if not folder.exists():
        raise UserError(f"There is no folder {folder}.")
    with image_folder(folder) as files:
        photos, notes, skipped = layout_of(folder.name, files, fewest_classes=1 if known else 2)
        if (total := sum(each.split != TEST for each in photos)) > MOST_SAMPLES:
            raise UserError(f"{folder.name} has {total:,} pictures, and a project holds at most {MOST_SAMPLES:,}.")
        levels = Levels(known.white, known.black) if known and known.white else levels_in(photos)
        samples = _samples(photos, levels, progress, skipped)
    test = [(sample, _tidied(photo.label)) for photo, sample in samples.items() if photo.split == TEST]
    takes: dict[str, dict[object, list[Array]]] = {name: {} for name in classes_of(photos)}
    for photo, sample in samples.items():
        if photo.split != TEST:
            takes[photo.label].setdefault((photo.split, origin_of(photo) or photo.place[:-1]), []).append(sample)
    recordings = Recordings(white=levels.white, black=levels.black)
    for name, clips in takes.items():
        recordings = recordings.with_takes(_tidied(name), clips.values()) if clips else recordings
    notes += [f"Kept the {plural(len(test), 'test picture')} out of teaching."] if test else []
    return Imported(recordings, test, notes, skipped)


def _samples(photos: list[Photo], levels: Levels, progress: Progress, skipped: list[str]) -> dict[Photo, Array]:
    """A validation folder comes last, since the end of each class is what gets held out."""
    read, samples, aspects, frames = [], [], [], [no_signatures()]
    for done, photo in enumerate(sorted(photos, key=lambda each: each.split or TRAIN)):
        progress(done / len(photos), f"reading {photo.label}")
        try:
            picture = read_picture(photo.open, photo.name, levels=levels)
        except UserError as error:
            skipped.append(str(error))
            continue
        read.append(photo)
        samples.append(encode(picture))
        aspects.append(picture.width / picture.height)
        frames.append(whole_frame_signature(picture))
    # Central squares do not show that one picture is another stretched, so such a copy is stored as the first.
    whole = np.concatenate(frames)
    for row, first in enumerate(first_copies(whole, whole).tolist()):
        if aspects[row] != aspects[first]:
            samples[row] = samples[first].copy()
    return dict(zip(read, samples, strict=True))


def _tidied(name: str) -> str:
    return " ".join(name[:_LONGEST_NAME].split())


def write_folders(recordings: Recordings, folder: Path) -> None:
    """Writes the samples as JPEGs, by class, into a new folder so that nothing is overwritten."""
    with explaining(f"{folder} could not be written"):
        folder.mkdir()
        for name in recordings.names:
            safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$', "_", name)
            (target := folder / free_name(safe, [each.name for each in folder.iterdir()])).mkdir()
            for number, sample in enumerate(recordings.samples(name)):
                (target / f"{number:05}.jpg").write_bytes(sample.tobytes())
