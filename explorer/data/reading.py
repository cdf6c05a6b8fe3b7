"""Which reader a user's file or folder goes to."""

from pathlib import Path
from typing import NamedTuple

from explorer.data.columns import ColumnType
from explorer.data.dataset import Dataset, Kind, Schema
from explorer.data.download import Progress
from explorer.data.images import idx, photos
from explorer.data.images.pictures import FULL_RANGE
from explorer.data.tables.fields import Table, table_of
from explorer.data.tables.series import series_dataset, series_like
from explorer.data.tables.sheets import SHEETS, read_sheet
from explorer.data.tables.tables import table_dataset, table_like
from explorer.data.tables.targets import target_name
from explorer.data.text import texts


class Reading(NamedTuple):
    """What a file does not say of itself."""

    kind: Kind | None = None
    """What to read it as. Without it, the file decides, and in doubt `usual` does."""
    usual: Kind = Kind.PICTURES
    targets: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    """Of a table, the columns to predict and to read. It chooses those that are not given."""
    heads: int = 1
    side: int = photos.USUAL_SIDE
    """What photos are scaled to."""
    types: tuple[tuple[str, ColumnType], ...] = ()
    """Of a table, the columns whose types the user has chosen, by heading."""
    schema: Schema | None = None
    """What weights have learnt. It is applied as it is, and nothing is inferred."""

    @classmethod
    def like(cls, data: Schema) -> "Reading":
        """Reads the same file, or a moved or edited one, by the stored schema."""
        return cls(data.kind, schema=data)

    @classmethod
    def afresh(cls, data: Schema) -> "Reading":
        """Keeps the choice of columns and types, and infers their categories, formats and scaling again."""
        columns = (*(data.clock or ()), *data.columns, *data.targets)
        return cls(
            data.kind,
            targets=tuple(map(target_name, data.targets)),
            inputs=tuple(each.name for each in data.columns),
            types=tuple((each.name, each.type) for each in columns if each.format and each.format.is_chosen),
        )


def read_file(source: str, path: Path, reading: Reading, progress: Progress = lambda *_: None) -> Dataset:
    match reading.kind or _kind_of(path, reading):
        case Kind.TEXT:
            return texts.running_text(source, texts.read_running_text(path), reading.schema)
        case Kind.PAIRS:
            return texts.sentence_pairs(source, read_sheet(path, spaces=False), reading.schema)
        case Kind.MESSAGES:
            sheet = read_sheet(path, spaces=False)
            return texts.labelled_messages(source, sheet, reading.targets, reading.inputs, reading.schema)
        case Kind.TABLE if reading.schema:
            return table_like(source, _known_table(path, reading.schema), reading.schema)
        case Kind.TABLE:
            table = table_of(read_sheet(path))
            return table_dataset(source, table, reading.targets, reading.inputs, reading.heads, reading.types)
        case Kind.SERIES if reading.schema:
            return series_like(source, _known_table(path, reading.schema), reading.schema)
        case Kind.SERIES:
            return series_dataset(source, table_of(read_sheet(path)), reading.targets, reading.inputs, reading.types)
    levels = reading.schema.levels if reading.schema else FULL_RANGE
    if path.is_dir() and idx.has_files(path):
        return idx.read_dataset(path, levels)
    return photos.photo_dataset(source, path, reading.side, levels, progress)


def _known_table(path: Path, schema: Schema) -> Table:
    return table_of(read_sheet(path), usual=[each.name for each in (*schema.columns, *schema.targets)])


def _kind_of(path: Path, reading: Reading) -> Kind:
    usual, suffix = reading.usual, path.suffix.lower()
    if path.is_dir():
        return Kind.TEXT if usual.is_text and not idx.has_files(path) else Kind.PICTURES
    if suffix == ".zip":
        return Kind.PICTURES
    if usual.is_tabular or usual is Kind.MESSAGES or (usual.is_text and not reading.targets):
        return usual
    return Kind.TABLE if suffix in (*SHEETS, ".data", ".dat") or reading.targets else Kind.TEXT
