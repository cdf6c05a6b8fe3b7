"""Opening the files that a trained network is asked about, for any task."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from explorer.core.errors import UserError
from explorer.data.columns import Column
from explorer.data.dataset import Schema
from explorer.data.folders import is_litter, natural_order
from explorer.data.images.pictures import open_picture
from explorer.data.tables.fields import Table, table_of
from explorer.data.tables.sheets import read_sheet


def require_file(name: str, advice: str = ". Name the files in it.") -> None:
    """Raises unless there is such a file. `advice` ends the message for a folder."""
    # Unlike Path's methods, these take a name that is too long for a file.
    if os.path.isdir(name):  # noqa: PTH112
        raise UserError(f"{name} is a folder{advice}")
    if not os.path.isfile(name):  # noqa: PTH113
        raise UserError(f"There is no file {name}.")


def picture_in(name: str, schema: Schema) -> Image.Image:
    """The picture in a file, read as those of the training data were."""
    require_file(name, " without pictures.")
    try:
        return open_picture(Path(name), schema.levels)
    except UserError as error:
        raise UserError(naming(name, str(error))) from None


def table_in(name: str, columns: Sequence[Column]) -> Table:
    """The rows of a file, for a network that reads these columns."""
    require_file(name)
    return table_of(read_sheet(Path(name)), columns)


def with_folders_opened(names: list[str]) -> Iterator[str]:
    """The inputs, with each folder replaced by the pictures below it if there are any."""
    for name in names:
        found = (
            path
            for path in Path(name).rglob("*")
            if path.suffix.lower() in Image.registered_extensions()
            and not any(map(is_litter, path.relative_to(name).parts))
            and not path.is_dir()
        )
        yield from sorted(map(str, found), key=natural_order) or [name]


def naming(name: str, message: str) -> str:
    """The message, with the input's whole path in it."""
    if name in message:
        return message
    short = Path(name).name
    return name + message.removeprefix(short) if short and message.startswith(short) else f"{name}: {message}"
