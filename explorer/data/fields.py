"""A sheet's columns with their headings, each found to hold numbers or words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.data import cells
from explorer.data.headings import body_of, heading_key
from explorer.data.sheets import Sheet
from explorer.errors import UserError
from explorer.wording import listing

_SAMPLED = 2000


class Field(NamedTuple):
    name: str
    cells: Sequence[str]
    numbers: cells.Numbers | None
    """NaN where one is missing. None for a column of words."""
    trouble: str = ""
    """Why it cannot be used, which matters only if it is wanted."""

    def checked(self) -> "Field":
        if self.trouble:
            raise UserError(self.trouble)
        return self


class Table(NamedTuple):
    name: str
    fields: list[Field]
    lines: list[int]
    has_headings: bool
    notes: tuple[str, ...] = ()

    def named(self, name: str) -> Field:
        by_key = {heading_key(field.name): field for field in self.fields} | {
            field.name: field for field in self.fields
        }
        if found := by_key.get(name) or by_key.get(heading_key(name)):
            return found.checked()
        names = listing([field.name for field in self.fields], most=20)
        raise UserError(f"{self.name} has no column called {name}. It has {names}.")


def table_of(sheet: Sheet, expected: Sequence[str] = ()) -> Table:
    body = body_of(sheet, expected)
    marks = [cells.decimal_marks(column[:: len(column) // _SAMPLED + 1]) for column in body.columns]
    usual = set[str]().union(*marks)
    fields = [_field(sheet, body.lines, *each, usual) for each in zip(body.names, body.columns, marks, strict=True)]
    return Table(sheet.name, fields, body.lines, body.has_headings, body.notes)


def _field(sheet: Sheet, lines: list[int], name: str, column: list[str], marks: set[str], usual: set[str]) -> Field:
    sample = [cell for cell in column[:: len(column) // _SAMPLED + 1] if not cells.is_missing(cell)]
    if sum(map(cells.is_number, sample)) < 0.8 * len(sample):
        return Field(name, column, None)

    def refused(at: int, complaint: str) -> Field:
        return Field(name, column, None, f"{sheet.name}, line {lines[at]}: “{column[at][:40]}” in {name} {complaint}")

    marks = marks or (usual if len(usual) == 1 else set())
    if not marks and (unclear := next(filter(cells.unclear_mark, sample), None)):
        is_clear = sheet.separator != ";" if cells.unclear_mark(unclear) == "." else sheet.separator == ","
        if not is_clear:
            return refused(
                column.index(unclear),
                "could be a decimal or thousands. Save it without thousands separators and with a decimal point.",
            )
    numbers = cells.to_numbers(column, "," if marks == {","} else ".")
    strays = [at for at in np.flatnonzero(np.isnan(numbers)).tolist() if not cells.is_missing(column[at])]
    if not strays:
        return Field(name, column, numbers)
    if len(set(column)) <= 12 < len(column) / 4:
        return Field(name, column, None)  # such as 1, 2, 3 and "more"
    return refused(strays[0], "is not a number like the others. Correct it, or leave the cell empty.")
