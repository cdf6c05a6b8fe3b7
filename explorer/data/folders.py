"""A folder's contents in the order of their numbers, without what editors and systems leave behind."""

import re
from pathlib import Path

from explorer.core.errors import UserError

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")


def is_litter(name: str) -> bool:
    """Whether a file's name is that of a hidden one, or of one that the system leaves behind."""
    return name.startswith(".") or name.lower() in _LITTER


def natural_order(name: str) -> str:
    """A sort key that ignores case and puts 2 before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.lower())


def listed(folder: Path) -> list[Path]:
    """A folder's entries in natural order, without litter."""
    try:
        visible = [path for path in folder.iterdir() if not is_litter(path.name)]
    except OSError as error:
        raise UserError(f"{folder} cannot be read: {error.strerror or error}.") from None
    return sorted(visible, key=lambda path: (natural_order(path.name), path.name))


def files_in(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """A folder's files at any depth, with broken links so that those can be named. It follows links, but no circle."""
    place = folder.resolve()
    if any(each.is_relative_to(place) for each in above):
        return []
    files = []
    for path in listed(folder):
        if path.is_dir():
            files += files_in(path, (*above, place))
        elif path.is_file() or not path.exists():
            files.append(path)
    return files
