"""Which reader a user's file or folder goes to."""

from pathlib import Path
from typing import NamedTuple

from explorer.data.columns import ColumnType
from explorer.data.dataset import Dataset, Schema
from explorer.data.download import Progress
from explorer.data.images import idx, photos
from explorer.data.images.pictures import FULL_RANGE
from explorer.data.schemas import (
    CharacterSchema,
    ImageSchema,
    MessageSchema,
    PairSchema,
    RowSchema,
    SeriesSchema,
    TableSchema,
    TextSchema,
)
from explorer.data.tables.fields import Table, table_of
from explorer.data.tables.series import series_dataset, series_like
from explorer.data.tables.sheets import SHEETS, read_sheet
from explorer.data.tables.tables import table_dataset, table_like
from explorer.data.tables.targets import target_name
from explorer.data.text import texts


class Reading(NamedTuple):
    """What a file does not say of itself."""

    form: type[Schema] | None = None
    """What to read it as. Without it, the file decides, and in doubt `usual` does."""
    usual: type[Schema] = ImageSchema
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
    needs_labels: bool = True
    """If False, images may come without classes, and a table has no target but those that are named."""

    @classmethod
    def like(cls, data: Schema) -> "Reading":
        """Reads the same file, or a moved or edited one, by the stored schema."""
        return cls(type(data), schema=data, needs_labels=not data.is_unlabelled)

    @classmethod
    def afresh(cls, data: Schema) -> "Reading":
        """Keeps the choice of columns and types, and infers their categories, formats and scaling again."""
        return cls(
            type(data),
            targets=tuple(map(target_name, data.targets)),
            inputs=tuple(each.name for each in data.columns),
            types=tuple((each.name, each.type) for each in data.used_columns if each.format and each.format.is_chosen),
            needs_labels=not data.is_unlabelled,
        )


def read_file(source: str, path: Path, reading: Reading, progress: Progress = lambda *_: None) -> Dataset:
    """The dataset in a file or folder."""
    form, stored = reading.form or _form_of(path, reading), reading.schema
    if form is TextSchema:
        return texts.running_text(source, texts.read_running_text(path), stored)
    if form is PairSchema:
        return texts.sentence_pairs(source, read_sheet(path, spaces=False), stored)
    if form is MessageSchema:
        return texts.labelled_messages(source, read_sheet(path, spaces=False), reading.targets, reading.inputs, stored)
    if isinstance(stored, TableSchema):
        return table_like(source, _known_table(path, stored), stored)
    if isinstance(stored, SeriesSchema):
        return series_like(source, _known_table(path, stored), stored)
    if form is TableSchema:
        table, heads = table_of(read_sheet(path)), reading.heads if reading.needs_labels else 0
        return table_dataset(source, table, reading.targets, reading.inputs, heads, reading.types)
    if form is SeriesSchema:
        return series_dataset(source, table_of(read_sheet(path)), reading.targets, reading.inputs, reading.types)
    levels = reading.schema.levels if reading.schema else FULL_RANGE
    if path.is_dir() and idx.has_files(path):
        return idx.read_dataset(path, levels)
    return photos.photo_dataset(source, path, reading.side, levels, progress, reading.needs_labels)


def _known_table(path: Path, schema: Schema) -> Table:
    return table_of(read_sheet(path), usual=[each.name for each in (*schema.columns, *schema.targets)])


def _form_of(path: Path, reading: Reading) -> type[Schema]:
    usual, suffix = reading.usual, path.suffix.lower()
    if path.is_dir():
        return TextSchema if issubclass(usual, CharacterSchema) and not idx.has_files(path) else ImageSchema
    if suffix == ".zip":
        return ImageSchema
    if issubclass(usual, RowSchema | MessageSchema) or (issubclass(usual, CharacterSchema) and not reading.targets):
        return usual
    return TableSchema if suffix in (*SHEETS, ".data", ".dat") or reading.targets else TextSchema
