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
from explorer.data.columns import MISSING, Column, DateOrder, Format, category_key
from explorer.data.tables.cells import (
    OTHER_MARK,
    Quantity,
    decimal_marks,
    is_gap,
    is_missing,
    quantity_of,
    unit_key,
    without_flag,
)
from explorer.data.tables.headings import body_of, heading_key
from explorer.data.tables.sheets import Sheet
from explorer.data.tables.times import ORDERS, days_of

Numbers = NDArray[np.float64]

UNCLEAR = "could be a decimal or thousands. Save it without thousands separators and with a decimal point."
_LARGEST_NUMBER = 1e140
"""Past this, a sum of squares overflows."""
_LARGEST_FRACTION = 10
_MULTIPLIERS = ("k", "m", "b", "mn", "bn", "thousand", "million", "billion", "lakh", "crore")
_DATE_OR_TIME = re.compile(r"\d\d?:\d\d.*|\d{4}[-/.]\d\d?[-/.]\d.*|\d\d?[-/.]\d\d?[-/.]\d{4}.*")
_FOREIGN_SEPARATORS = {".": (";",), ",": (",", "")}
"""For each decimal mark, those of files that seldom use it. A workbook has none."""
_ZERO_DECIMALS = re.compile(r"(-?\d+)[.,](00?|0{4,})")


class Field(NamedTuple):
    """A column as it stands in the file."""

    name: str
    cells: Sequence[str]


class Table(NamedTuple):
    """A sheet's rows of data, as named columns."""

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


def require_stored_marks(table: Table, columns: Sequence[Column]) -> None:
    """Refuses a number such as 2,500 if a cell of any column shows that the file has another decimal mark."""
    if table.is_workbook:
        return
    formats = {table.named(each.name).name: each.format for each in columns if each.format}
    marks = {name: written.decimal for name, written in formats.items() if written.type == "number"}
    for decimal in sorted(set(marks.values())):
        read = [field for field in table.fields if marks.get(field.name) == decimal]
        unread = [field for field in table.fields if field.name not in formats]
        proofs = ((field, cell) for field in read + unread if (cell := _proof(field, OTHER_MARK[decimal])))
        if not (proof := next(proofs, None)):
            continue
        for field in read:
            if (unclear := _first_unclear(field)) and not _proof(field, decimal):
                trained = f"training had decimal {'points' if decimal == '.' else 'commas'}"
                found = f"{proof[0].name} has “{proof[1][:40]}”. Write the numbers as they were in training."
                raise table.refusal(field, unclear, f"could be a decimal or thousands: {trained}, but {found}")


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
    """What the spellings of a word share, or those of a date, a time, or a code that has lost its zeros."""
    if re.fullmatch(r"-?\d{1,15}([.,]\d{1,15})?", cell):
        return repr(float(cell.replace(",", ".")))
    if _DATE_OR_TIME.fullmatch(cell) and len(readings := _readings(cell, ORDERS[:2])) == 1:
        return f"day {readings.pop()}"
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


def _readings(cell: str, orders: Sequence[DateOrder]) -> set[float]:
    return {days for order in orders if not isnan(days := days_of(cell, order))}


def _date(cell: str, written: Format) -> float:
    readings = _readings(cell, [written.date_order] if written.date_order else ORDERS[:2])
    if len(readings) > 1:
        raise _UnreadableError("could be day first or month first. Write dates as 2024-01-31.")
    if not readings:
        order = f" with the {written.date_order}" if written.date_order else ""
        raise _UnreadableError(f"is not a date{order}. Write dates as 2024-01-31.")
    return readings.pop()


def _number(cell: str, written: Format, table: Table) -> float:
    quantity = quantity_of(without_flag(cell) if written.has_flags else cell)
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
    is_foreign = table.separator in _FOREIGN_SEPARATORS[written.decimal]
    if written.is_whole and is_foreign and quantity.unclear_mark == written.decimal:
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
    if not table.is_workbook and _proof(field, OTHER_MARK[written.decimal]) and (unclear := _first_unclear(field)):
        raise table.refusal(field, unclear, UNCLEAR)


def _proof(field: Field, decimal: str) -> str | None:
    """A cell that can be read only with this decimal mark, as 3,25 and 1.250.000 can with the comma."""
    other = OTHER_MARK[decimal]
    text = "\n".join(field.cells)
    if decimal not in text and not re.search(rf"[{other}]\d{{3}}[{other}]", text):
        return None
    cells = (cell for cell in dict.fromkeys(field.cells) if decimal in cell or cell.count(other) > 1)
    return next((cell for cell in cells if (each := quantity_of(cell)) and decimal in decimal_marks([each])), None)


def _first_unclear(field: Field) -> str | None:
    return next((cell for cell in field.cells if (each := quantity_of(cell)) and each.unclear_mark), None)
