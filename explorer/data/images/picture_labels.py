"""The classes of pictures that are not sorted into folders: from a table beside them, or from their names."""

import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.images.image_folder import Photo
from explorer.data.images.split_names import split_named
from explorer.data.splitting import TRAIN
from explorer.data.tables.headings import Body, body_of, heading_key
from explorer.data.tables.sheets import SHEETS, read_sheet, require_small

_MOST_TABLES = 20
_HEADINGS = ("label", "labels", "class", "class name", "classname", "class id", "classid", "category", "target")
_NUMBERED = re.compile(r"(\D+?)[\s._(-]*\d+\)?")
_CAMERA_NAMES = re.compile(r"(?i)_?(img|image|dsc\w?|p|pic|photo|frame|scan|screenshot|pxl|dji|gopr|[a-f])")


def from_tables(photos: list[Photo], files: list[Photo], notes: list[str]) -> tuple[list[Photo], list[Photo]]:
    """The pictures with the labels that any tables among `files` give them, and those tables."""
    labelled, used = {each: each for each in photos}, []
    tables = [each for each in files if each.suffix in SHEETS and "submission" not in each.stem.lower()]
    for table in sorted(tables, key=lambda each: len(each.place))[:_MOST_TABLES]:
        split = next((each for each in map(split_named, [table.stem, *table.place[-2:-1]]) if each is not None), None)
        body = _read(table)
        named = _by_name([each for each in photos if split is None or each.split in (None, split)])
        rows, column = max(
            (([_photo_named(cell, named) for cell in cells], at) for at, cells in enumerate(body.columns)),
            key=lambda each: len(set(each[0]) - {None}),
        )
        if 2 * len(set(rows) - {None}) <= min(len(rows), len(photos)):
            continue
        heading, labels = _labels(table, body, column, is_needed=split in (None, TRAIN))
        for photo, label in zip(rows, labels, strict=False):
            if photo and label:
                if labelled[photo].label not in ("", label):
                    raise UserError(f"{table.name} gives {photo.name} a second class, and a picture can have only one.")
                labelled[photo] = photo._replace(label=label, split=split if photo.split is None else photo.split)
        notes += [f"The classes come from {heading} in {table.name}."] if labels else []
        used.append(table)
    return list(labelled.values()), used


def from_names(photos: list[Photo]) -> list[Photo] | None:
    """For names such as cat.1.jpg and dog_2.png. None unless nearly all the training pictures have one."""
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


def _labels(table: Photo, body: Body, files: int, is_needed: bool) -> tuple[str, list[str]]:
    """The heading of the column of classes, and its cells. A test table may have none."""
    columns = dict(zip(body.names, body.columns, strict=True))
    del columns[body.names[files]]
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
