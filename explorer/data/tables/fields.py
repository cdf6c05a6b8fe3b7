"""A sheet's columns with their headings, and their cells read by a schema."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import isnan, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.columns import MISSING, Column, Format, category_key
from explorer.data.tables.cells import OTHER_MARK, Quantity, decimal_marks, is_gap, is_missing, quantity_of, unit_key
from explorer.data.tables.headings import body_of, heading_key
from explorer.data.tables.sheets import Sheet
from explorer.data.tables.times import ORDERS, days_of

Numbers = NDArray[np.float64]

UNCLEAR = "could be a decimal or thousands. Save it without thousands separators and with a decimal point."
_LARGEST_NUMBER = 1e140
"""Past this, a sum of squares overflows."""
_LARGEST_FRACTION = 10
_MULTIPLIERS = ("k", "m", "b", "mn", "bn", "thousand", "million", "billion", "lakh", "crore")
_ZERO_DECIMALS = re.compile(r"(-?\d+)[.,](00?|0{4,})")


class Field(NamedTuple):
    """A column as it stands in the file."""

    name: str
    cells: Sequence[str]


class Table(NamedTuple):
    name: str
    fields: list[Field]
    lines: list[int]
    has_headings: bool
    notes: tuple[str, ...] = ()
    separator: str = ","

    @property
    def is_workbook(self) -> bool:
        return not self.separator

    def named(self, name: str) -> Field:
        for field in self.fields:
            if field.name == name:
                return field
        for field in self.fields:
            if heading_key(field.name) == heading_key(name):
                return field
        names = listing([field.name for field in self.fields], most=20)
        raise UserError(f"{self.name} has no column called {name}. It has {names}.")

    def refusal(self, field: Field, cell: str, complaint: str) -> UserError:
        line = self.lines[field.cells.index(cell)]
        return UserError(f"{self.name}, line {line}: “{cell[:40]}” in {field.name} {complaint}")


class _UnreadableError(Exception):
    """What is wrong with a cell, as the end of a sentence."""


def table_of(sheet: Sheet, expected: Sequence[Column] = (), usual: Sequence[str] = ()) -> Table:
    """A sheet's rows of data.

    For predicting, `expected` are the columns that the network reads. For training on, `usual` are their headings.
    """
    body = body_of(sheet, {column.name: column.categories for column in expected}, usual)
    fields = list(map(Field, body.names, body.columns))
    return Table(sheet.name, fields, body.lines, body.has_headings, body.notes, sheet.separator)


def numbers_of(table: Table, field: Field, written: Format) -> Numbers:
    """A column's numbers or dates, with NaN for a gap. A cell's value follows from the cell and the format alone."""
    if written.type == "date":
        return _each_cell(table, field, written, lambda cell: _date(cell, written))
    may_be_unclear = written.is_whole and table.separator == ";"
    if written.decimal == "." and not (written.unit or written.gaps or may_be_unclear):
        with suppress(ValueError):
            plain = np.fromiter((float(cell or "nan") for cell in field.cells), np.float64, len(field.cells))
            if not (abs(plain) > _LARGEST_NUMBER).any() and "_" not in "".join(field.cells):
                return plain
    numbers = _each_cell(table, field, written, lambda cell: _number(cell, written, table))
    _require_one_decimal_mark(table, field, written)
    return numbers


def places_of(field: Field, categories: Sequence[str]) -> NDArray[np.int64]:
    """Each cell's place among an input's categories, or −1.

    A cell that is none of them exactly may be another spelling of one, unless spelling tells the categories apart.
    """
    exact = {name: place for place, name in enumerate(categories)}
    loose = {spelling_key(name): place for name, place in exact.items()}

    def place(cell: str) -> int:
        if (name := label_of(cell)) in exact:
            return exact[name]
        if is_missing(cell):
            return exact.get(MISSING, -1)
        return loose.get(spelling_key(cell), -1) if len(loose) == len(exact) else -1

    places = {cell: place(cell) for cell in set(field.cells)}
    return np.fromiter(map(places.__getitem__, field.cells), np.int64, len(field.cells))


def label_of(cell: str) -> str:
    """A category's name: the cell's exact text, except that 1.0 is 1, as a workbook has it."""
    whole = _ZERO_DECIMALS.fullmatch(cell)
    return whole[1] if whole else cell


def spelling_key(cell: str) -> str:
    """What the spellings of a word share, or those of a code whose zeros a spreadsheet has dropped."""
    if re.fullmatch(r"-?\d{1,15}([.,]\d{1,15})?", cell):
        return repr(float(cell.replace(",", ".")))
    return category_key(cell)


def _each_cell(table: Table, field: Field, written: Format, read: Callable[[str], float]) -> Numbers:
    values = dict.fromkeys(field.cells, nan)
    gaps = set(written.gaps)
    for cell in values:
        try:
            values[cell] = nan if is_gap(cell) or cell in gaps else read(cell)
        except _UnreadableError as error:
            raise table.refusal(field, cell, str(error)) from None
    return np.fromiter(map(values.__getitem__, field.cells), np.float64, len(field.cells))


def _date(cell: str, written: Format) -> float:
    orders = [written.date_order] if written.date_order else ORDERS[:2]
    readings = {days for order in orders if not isnan(days := days_of(cell, order))}
    if len(readings) > 1:
        raise _UnreadableError("could be day first or month first. Write dates as 2024-01-31.")
    if not readings:
        order = f" with the {written.date_order}" if written.date_order else ""
        raise _UnreadableError(f"is not a date{order}. Write dates as 2024-01-31.")
    return readings.pop()


def _number(cell: str, written: Format, table: Table) -> float:
    quantity = quantity_of(cell)
    value = _value(quantity, written, table) if quantity else nan
    if not quantity or isnan(value):
        raise _UnreadableError("is not a number. Correct it, or leave the cell empty.")
    if abs(value) > _LARGEST_NUMBER:
        raise _UnreadableError(f"is too large: the limit is {_LARGEST_NUMBER:g}. Use a larger unit.")
    if quantity.unit == "%" and not written.unit:
        return value / 100 if written.holds_fractions else value
    if quantity.unit and unit_key(quantity.unit) != unit_key(written.unit):
        usual = f"is in {written.unit}" if written.unit else "has no unit"
        raise _UnreadableError(f"is not a number like the others: the column {usual}.")
    if quantity.unit or not value:
        return value
    if written.unit == "%":
        return _bare_percentage(value, table)
    if unit_key(written.unit) in _MULTIPLIERS and written.unit != "m":
        raise _UnreadableError(f"lacks the {written.unit} of the others. Write them all in full.")
    return value


def _value(quantity: Quantity, written: Format, table: Table) -> float:
    if table.is_workbook and not isnan(value := quantity.value(".")) and "," not in quantity.digits:
        return value
    is_plainly_thousands = written.has_thousands or table.separator == "," == quantity.unclear_mark
    if quantity.unclear_mark == OTHER_MARK[written.decimal] and not is_plainly_thousands:
        raise _UnreadableError(UNCLEAR)
    if written.is_whole and written.decimal == quantity.unclear_mark == "." and table.separator == ";":
        raise _UnreadableError(UNCLEAR)
    value = quantity.value(written.decimal)
    return quantity.value(OTHER_MARK[written.decimal]) if isnan(value) else value


def _bare_percentage(value: float, table: Table) -> float:
    """A workbook holds 45% as 0.45."""
    if table.is_workbook and abs(value) <= _LARGEST_FRACTION:
        return round(100 * value, 12)
    if table.is_workbook or abs(value) <= 1:
        raise _UnreadableError("could be a fraction or a percentage. Write it with a percent sign.")
    return value


def _require_one_decimal_mark(table: Table, field: Field, written: Format) -> None:
    """Beside 16,1 in a column of decimal points, 2,125 cannot be trusted to be thousands."""
    if table.is_workbook or OTHER_MARK[written.decimal] not in "".join(field.cells):
        return
    marked = {
        cell: each for cell in dict.fromkeys(field.cells) if "," in cell or "." in cell if (each := quantity_of(cell))
    }
    unclear = next((cell for cell, each in marked.items() if each.unclear_mark), None)
    if unclear and OTHER_MARK[written.decimal] in decimal_marks(marked.values()):
        raise table.refusal(field, unclear, UNCLEAR)
