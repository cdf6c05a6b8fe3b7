"""The classes of pictures that are not sorted into folders: from a table beside them, or from their names."""

import re
import shutil
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.images.image_folder import Photo
from explorer.data.images.split_names import is_only_a_split, split_named
from explorer.data.splitting import TRAIN
from explorer.data.tables.headings import Body, body_of, heading_key
from explorer.data.tables.sheets import SHEETS, read_sheet, require_small

_MOST_TABLES = 20
_HEADINGS = ("label", "labels", "class", "class name", "classname", "class id", "classid", "category", "target")
_SPLIT_HEADINGS = ("split", "set", "subset", "partition", "usage")
_NUMBERED = re.compile(r"(\D+?)[\s._(-]*\d+\)?")
_CAMERA_NAMES = re.compile(r"(?i)_?(img|image|dsc\w?|p|pic|photo|frame|scan|screenshot|pxl|dji|gopr|[a-f])")


class _Listing(NamedTuple):
    """A table that names pictures."""

    table: Photo
    photos: list[Photo | None]
    """For each row."""
    splits: list[int | None]
    split_heading: str
    """Empty unless a column gives the splits."""
    columns: dict[str, list[str]]
    """The others, by heading."""


def from_tables(photos: list[Photo], files: list[Photo], notes: list[str]) -> tuple[list[Photo], list[Photo]]:
    """The pictures with the labels and splits that any tables among `files` give them, and those tables."""
    labelled, used = {each: each for each in photos}, []
    for table in _tables(files):
        if not (found := _listing(table, photos)):
            continue
        heading, labels = _labels(table, found.columns, is_needed=_split_of(table) in (None, TRAIN))
        for photo, label in zip(found.photos, labels, strict=False):
            if photo and label:
                if labelled[photo].label not in ("", label):
                    raise UserError(f"{table.name} gives {photo.name} a second class, and a picture can have only one.")
                labelled[photo] = labelled[photo]._replace(label=label)
        notes += [f"The classes come from {heading} in {table.name}."] if labels else []
        _apply_splits(found, labelled, notes)
        used.append(table)
    return list(labelled.values()), used


def with_splits(photos: list[Photo], files: list[Photo], notes: list[str]) -> tuple[list[Photo], list[Photo]]:
    """The pictures with the splits that any tables give them, and the tables used.

    They have their classes already, and so can do without a table that cannot be read.
    """
    placed, used = {each: each for each in photos}, []
    for table in _tables(files):
        with suppress(UserError):
            if (found := _listing(table, photos)) and found.split_heading:
                _apply_splits(found, placed, notes)
                used.append(table)
    return list(placed.values()), used


def _tables(files: list[Photo]) -> list[Photo]:
    tables = [each for each in files if each.suffix in SHEETS and "submission" not in each.stem.lower()]
    return sorted(tables, key=lambda each: len(each.place))[:_MOST_TABLES]


def _split_of(table: Photo) -> int | None:
    return next((each for each in map(split_named, [table.stem, *table.place[-2:-1]]) if each is not None), None)


def _listing(table: Photo, photos: list[Photo]) -> _Listing | None:
    """None unless most of its rows name one of the pictures."""
    split, body = _split_of(table), _read(table)
    named = _by_name([each for each in photos if split is None or each.split in (None, split)])
    columns = dict(zip(body.names, body.columns, strict=True))
    rows, files = max(
        (([_photo_named(cell, named) for cell in cells], name) for name, cells in columns.items()),
        key=lambda each: len(set(each[0]) - {None}),
    )
    if 2 * len(set(rows) - {None}) <= min(len(rows), len(photos)):
        return None
    del columns[files]
    heading = next((name for name, cells in columns.items() if _are_splits(name, cells)), "")
    splits = list(map(split_named, columns.pop(heading))) if heading else [split] * len(rows)
    return _Listing(table, rows, splits, heading, columns)


def _are_splits(heading: str, cells: list[str]) -> bool:
    """Under another heading, train and test_tube may be classes."""
    names = {cell.strip() for cell in cells} - {""}
    if heading_key(heading) in _SPLIT_HEADINGS:
        return any(split_named(name) is not None for name in names)
    return len(names) > 1 and all(map(is_only_a_split, names))


def _apply_splits(found: _Listing, photos: dict[Photo, Photo], notes: list[str]) -> None:
    """A picture that its folder holds out stays held out."""
    for photo, split in zip(found.photos, found.splits, strict=True):
        if photo and split is not None and photo.split in (None, TRAIN):
            photos[photo] = photos[photo]._replace(split=split)
    if found.split_heading:
        notes.append(f"The splits come from {found.split_heading} in {found.table.name}.")


def from_names(photos: list[Photo]) -> list[Photo] | None:
    """The pictures labelled by names such as cat.1.jpg, or None unless nearly all the training pictures have one."""
    labelled = [each._replace(label=found[1]) if (found := _NUMBERED.fullmatch(each.stem)) else each for each in photos]
    labels = Counter(each.label for each in labelled if each.split in (None, TRAIN))
    recurring = sum(count for label, count in labels.items() if label and count > 1)
    if recurring < 0.9 * labels.total() or any(map(_CAMERA_NAMES.fullmatch, labels)) or len(labels.keys() - {""}) < 2:
        return None
    if all(split_named(label) is not None for label in labels):
        return None
    return labelled


def _read(table: Photo) -> Body:
    """It may be in a zip."""
    require_small(table.name, table.size)
    with TemporaryDirectory() as folder, table.open() as source:
        with (path := Path(folder, f"labels{table.suffix}")).open("wb") as copy:
            shutil.copyfileobj(source, copy)
        try:
            return body_of(read_sheet(path, spaces=False), usual=_HEADINGS)
        except UserError as error:
            raise UserError(str(error).replace(path.name, table.name)) from None


def _by_name(photos: list[Photo]) -> dict[str, list[Photo]]:
    named = defaultdict(list)
    for photo in photos:
        for name in {photo.place[-1].casefold(), photo.stem.casefold()}:
            named[name].append(photo)
    return named


def _photo_named(cell: str, named: dict[str, list[Photo]]) -> Photo | None:
    """Of several with that name, the one in the folder that the cell gives, or else the one that trains."""
    *folders, name = cell.strip().casefold().replace("\\", "/").split("/")
    found = named.get(name, [])
    if len(found) > 1 and folders:
        found = [each for each in found if each.name.casefold().split("/")[-2:-1] == folders[-1:]]
    if len(found) > 1:
        found = [each for each in found if each.split == TRAIN]
    return found[0] if len(found) == 1 else None


def _labels(table: Photo, columns: dict[str, list[str]], is_needed: bool) -> tuple[str, list[str]]:
    """The heading of the column of classes, and its cells. A test table may have none."""
    headed = [name for heading in _HEADINGS for name in columns if heading_key(name) == heading]
    recurring = [name for name, cells in columns.items() if 2 <= len(set(cells)) <= len(cells) / 2]
    if chosen := headed or (recurring if len(recurring) == 1 else []):
        return chosen[0], columns[chosen[0]]
    marks = [[cell.strip() in ("1", "1.0") for cell in row] for row in zip(*columns.values(), strict=True)]
    if len(columns) > 1 and all(sum(row) == 1 for row in marks):
        return "the one-hot columns", [list(columns)[row.index(True)] for row in marks]
    if recurring and is_needed:
        raise UserError(f"In {table.name}, the classes could be {listing(recurring)}. Head the right column 'label'.")
    return "", []
