"""Asking a trained network about the rows of a table."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from explorer.core.errors import explaining
from explorer.core.files import replacing
from explorer.core.naming import free_name
from explorer.data.inputs import table_in
from explorer.data.tables.cells import is_number
from explorer.data.tables.encoding import encoded, unseen
from explorer.data.tables.fields import Field, Table, table_of
from explorer.data.tables.sheets import Sheet
from explorer.interop.table import csv_bytes, inert
from explorer.project.prediction import Note, Prediction, Predictor, classified, valued
from explorer.project.rows import Predicted, RowNetwork


class PredictedTable(NamedTuple):
    """A table with the network's predictions in front."""

    name: str
    length: int
    columns: dict[str, Sequence[str]]
    remarks: list[str]

    def save(self, path: Path) -> None:
        rows = [list(self.columns), *zip(*self.columns.values(), strict=True)]
        with explaining(f"{path} could not be written"), replacing(path) as file:
            file.write(csv_bytes([cell if is_number(cell) else inert(cell) for cell in row] for row in rows))


class RowPredictor(RowNetwork, Predictor):
    """A trained network that is asked about the rows of a table."""

    def predict(self, name: str, note: Note) -> Iterator[Prediction]:
        table = table_in(name, self._data.columns)
        main, *others = predicted = self.rows(table)
        note(" ".join(self.remarks(table)))
        texts = [each.texts() for each in predicted]
        for at, (line, value, *further) in enumerate(zip(table.lines, *texts, strict=True)):
            also = {each.column.name: text for each, text in zip(others, further, strict=True)}
            place, rest = f"{name}:{line}", [f"{column}: {text}" for column, text in also.items()]
            if main.probabilities is None:
                result = valued(place, float(main.values[at]), value, *rest)
            else:
                result = classified(place, main.column.categories, main.probabilities[at].tolist(), *rest)
            yield result._replace(record=result.record | ({"others": also} if also else {}))

    def typed(self, cells: Mapping[str, str]) -> list[Predicted]:
        fields = [Field(name, [cell.strip()]) for name, cell in cells.items()]
        has_commas = any(each.format and each.format.decimal == "," for each in self._data.columns)
        return self.rows(Table("The row", fields, [1], True, separator="\t" if has_commas else ","))

    def predicted_table(self, sheet: Sheet) -> PredictedTable:
        table = table_of(sheet, self._data.columns)
        predictions = {f"predicted {each.column.name}": each.texts() for each in self.rows(table)}
        given = {free_name(field.name, predictions): field.cells for field in table.fields}
        return PredictedTable(table.name, len(table.lines), {**predictions, **given}, self.remarks(table))

    def rows(self, table: Table) -> list[Predicted]:
        return self.predicted(encoded(table, self._data.columns))

    def remarks(self, table: Table) -> list[str]:
        """What was left out of the file, and what it holds that training did not."""
        return [*table.notes, *unseen(table, self._data.columns)]
