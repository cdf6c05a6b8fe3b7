"""The files of a folder or zip of pictures."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from explorer.core.errors import UserError
from explorer.data.folders import files_in, is_litter, natural_order
from explorer.data.images.pictures import Levels, levels_of

MOST_PHOTOS, _LARGEST_FILE = 1_000_000, 500_000_000


class Photo(NamedTuple):
    """One file in a folder or zip of pictures."""

    place: tuple[str, ...]
    """Its folders and its name."""
    size: int
    version: int
    """Changes when the file does."""
    open: Callable[[], IO[bytes]]
    label: str = ""
    split: int | None = None
    """The one that its folder names, if any."""

    @property
    def name(self) -> str:
        return "/".join(self.place)

    @property
    def suffix(self) -> str:
        _, dot, ending = self.place[-1].rpartition(".")
        return dot + ending.lower() if dot else ""

    @property
    def stem(self) -> str:
        return self.place[-1].rpartition(".")[0] or self.place[-1]


@contextmanager
def image_folder(path: Path) -> Iterator[list[Photo]]:
    """Opens a folder or zip, and gives its files in the order of their names."""
    if path.is_dir():
        yield _within_limit(path, [_in_folder(path, each) for each in files_in(path)])
        return
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile):
        raise UserError(f"{path.name} is not a folder or a zip of pictures, or it is damaged.") from None
    with archive:
        members = (each for each in archive.infolist() if not each.is_dir() and each.file_size < _LARGEST_FILE)
        photos = (_in_zip(archive, each) for each in members)
        visible = _within_limit(path, [each for each in photos if not any(map(is_litter, each.place))])
        yield sorted(visible, key=lambda each: [(natural_order(name), name) for name in each.place])


def levels_in(photos: list[Photo]) -> Levels:
    """One scale for those of more than 8 bits, judged by some from all over."""
    return levels_of(each.open for each in photos[:: len(photos) // 200 + 1])


def _in_folder(folder: Path, path: Path) -> Photo:
    facts = path.stat(follow_symlinks=path.exists())
    return Photo(path.parts[len(folder.parts) :], facts.st_size, facts.st_mtime_ns, lambda: path.open("rb"))


def _in_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Photo:
    place = tuple(member.filename.replace("\\", "/").split("/"))
    return Photo(place, member.file_size, member.CRC, partial(archive.open, member))


def _within_limit(path: Path, photos: list[Photo]) -> list[Photo]:
    if len(photos) > MOST_PHOTOS:
        raise UserError(f"{path.name} has {len(photos):,} files; the limit is {MOST_PHOTOS:,}.")
    return photos
