"""Working out a column's type and format from its cells, which happens once, before training."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import isnan
from statistics import median
from typing import Literal

import numpy as np

from explorer.data.columns import MISSING, Column, ColumnType, DateOrder, Format, categories_of, category_key
from explorer.data.tables.cells import (
    OTHER_MARK,
    Quantity,
    decimal_marks,
    has_flags,
    is_gap,
    is_limit,
    is_missing,
    quantity_of,
    unit_key,
    without_flag,
)
from explorer.data.tables.fields import UNCLEAR, Field, Numbers, Table, label_of, numbers_of
from explorer.data.tables.headings import heading_key
from explorer.data.tables.times import ORDERS, days_of

FEW_VALUES, MOST_CATEGORIES = 12, 100

_SAMPLED, _SAMPLED_DATES = 2000, 50
_MOST_CELLS = 0.8
"""The share of a column's cells that decides its type."""
_DATE_HEADING = re.compile(r"\b(date|datetime|datum|fecha)\b")


def inferred_type(field: Field) -> ColumnType:
    """Whether a column holds numbers, dates or categories, judged by its cells and heading."""
    sample = Counter(_sample(field.cells))
    sample = Counter({cell: count for cell, count in sample.items() if not is_gap(cell)})
    if not sample:  # a sparse column
        sample = Counter(_sample([cell for cell in dict.fromkeys(field.cells) if not is_gap(cell)]))
    if not sample:
        return "number"
    if _holds_dates(field.name, _sample(list(sample), _SAMPLED_DATES)):
        return "date"
    if len(sample) > FEW_VALUES and has_flags(sample):
        sample = Counter(map(without_flag, sample.elements()))
    read = {cell: each for cell in sample if (each := quantity_of(cell)) and _is_well_formed(each)}
    if sum(map(sample.__getitem__, read)) < _MOST_CELLS * sample.total():
        return "category"
    is_varied = len(sample) > MOST_CATEGORIES
    distinct = set(sample) if is_varied else {cell for cell in set(field.cells) if not is_gap(cell)}
    if len(distinct) <= MOST_CATEGORIES and any(re.fullmatch(r"0\d+", cell) for cell in distinct):
        return "category"  # codes such as 01
    if len(distinct) <= FEW_VALUES and any(map(is_limit, distinct)):
        return "category"  # such as <=50K and >50K
    units = {unit_key(each.unit) for each in read.values() if each.unit}
    letters = {unit for unit in units if len(unit) == 1 and unit.isalpha()}
    if len(units) > 3 or (len(letters) > 1 and not letters <= {"k", "m", "b"}):
        return "category"  # codes such as 12A and 7C
    if len(distinct) <= FEW_VALUES < len(field.cells) / 4:
        others = [quantity_of(cell) for cell in distinct]
        if not all(others) or len({unit_key(each.unit) for each in others if each}) > 1:
            return "category"  # such as 1, 2, 3 and "more"
    return "number"


def inferred_format(table: Table, field: Field, type: ColumnType, is_chosen: bool = False) -> Format:
    """How a column's cells are written. If the user has chosen the type, the words among numbers or dates are gaps."""
    if type == "category":
        return Format(type, is_chosen)
    is_readable = _is_date if type == "date" else quantity_of
    distinct = {cell for cell in set(field.cells) if not is_gap(cell)} if is_chosen else set()
    words = categories_of(cell for cell in distinct if not is_readable(cell))
    if words and len(words) == len(distinct):
        raise table.refusal(field, words[0], f"is not a {type}, nor is any other cell of the column.")
    written = Format(type, date_order=_date_order(table, field)) if type == "date" else _number_format(table, field)
    return replace(written, is_chosen=is_chosen, gaps=words)


def values_of(table: Table, column: Column) -> Numbers:
    """The numbers or dates of a schema's column. Version 1 stored no format, so there the file has to tell."""
    field = table.named(column.name)
    if column.format:
        return numbers_of(table, field, column.format)
    written = _number_format(table, field)
    return numbers_of(table, field, replace(written, unit=written.unit.strip("%"), holds_fractions=False))


def class_names(field: Field, keeps_markers: bool = False) -> list[str]:
    """A target's cells as exact text, with MISSING for a gap. A marker such as NA is a class if it is used like one."""
    counts = Counter(field.cells)
    kept = {cell for cell in counts if cell and keeps_markers} | _lookalikes(counts)
    if inferred_type(field) == "number" and not keeps_markers:
        return _renamed(field, {cell: MISSING if is_gap(cell) else label_of(cell) for cell in counts})
    return _renamed(field, _with_gaps(counts, kept | _frequent_markers(counts)))


def category_names(field: Field) -> list[str]:
    """An input's cells as categories. The spellings of a word, such as Male and male, are named by the commonest."""
    counts = Counter(field.cells)
    frequent = _frequent_markers(counts)
    names = _with_gaps(counts, _lookalikes(counts) | (frequent if len(frequent) > 1 else set()))
    spellings: dict[str, list[str]] = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        spellings.setdefault(category_key(names[cell]), []).append(names[cell])
    rivals = [alike for alike in spellings.values() if len(set(alike)) > 1]
    are_words = any(len(set(filter(str.isalpha, alike[0].lower()))) > 2 for alike in rivals)
    if are_words and all(name.isupper() or not re.search("[a-z][A-Z]", name) for alike in rivals for name in alike):
        names = {cell: spellings[category_key(name)][0] for cell, name in names.items()}
    return _renamed(field, names)


def _renamed(field: Field, names: dict[str, str]) -> list[str]:
    return list(map(names.__getitem__, field.cells))


def _with_gaps(counts: Counter[str], kept: set[str]) -> dict[str, str]:
    return {cell: MISSING if is_missing(cell) and cell not in kept else label_of(cell) for cell in counts}


def _lookalikes(counts: Counter[str]) -> set[str]:
    """The markers that look like the other categories: NA beside EU and AS, or - beside +."""
    others = [cell for cell in counts if not is_missing(cell)]
    codes = sum(bool(re.fullmatch("[A-Z]{2,5}", cell)) for cell in others)
    signs = sum(not any(map(str.isalnum, cell)) for cell in others)
    kept = {"NA"} if 2 * codes >= len(others) > 0 and not {"MALE", "YES", "TRUE"} & set(others) else set()
    return kept | ({"-", "–", "--", "?", "."} if signs else set())


def _frequent_markers(counts: Counter[str]) -> set[str]:
    sizes = [count for cell, count in counts.items() if not is_missing(cell)]
    least = max(2, min(counts.total() / 10, median(sizes) / 2 if sizes else 0))
    return {cell for cell, count in counts.items() if cell and is_missing(cell) and count >= least}


def _sample(cells: Sequence[str], size: int = _SAMPLED) -> Sequence[str]:
    return cells[:: len(cells) // size + 1]


def _quantities(field: Field, text: str) -> list[Quantity]:
    """Those of a sample of the cells, and of some with a comma or a unit, however rare. `text` is all the cells."""
    is_plain = not re.search(r"[^\d.-]", text)
    telling = (
        [] if is_plain else [cell for cell in dict.fromkeys(field.cells) if "," in cell or not cell[-1:].isdigit()]
    )
    return list(filter(None, map(quantity_of, dict.fromkeys([*_sample(field.cells), *_sample(telling)]))))


def _is_well_formed(quantity: Quantity) -> bool:
    return not (isnan(quantity.value(".")) and isnan(quantity.value(",")))


def _number_format(table: Table, field: Field) -> Format:
    text = "".join(field.cells)
    is_flagged = " " in text and has_flags(set(field.cells))
    quantities = _quantities(field, text)
    units = Counter(each.unit for each in quantities if each.unit and not is_flagged)
    decimal = _decimal_mark(table, field, quantities)
    sizes = [abs(value) for each in quantities if not isnan(value := each.value(decimal))]
    return Format(
        decimal=decimal,
        has_thousands=bool(re.search(rf"\d[{OTHER_MARK[decimal]}]\d", text)),
        is_whole=not re.search(rf"[{decimal}]\d", text),
        unit=units.most_common(1)[0][0] if units else "",
        holds_fractions=not units and bool(sizes) and median(sizes) < 1,
        has_flags=is_flagged,
    )


def _decimal_mark(table: Table, field: Field, quantities: list[Quantity]) -> Literal[".", ","]:
    """That which the column proves, or else the other columns, or else the separator."""
    marks = decimal_marks(quantities)
    unclear = next((each for each in quantities if each.unclear_mark), None)
    if not marks and (unclear or table.separator == ";"):
        cells = {cell for other in table.fields[:50] for cell in _sample(other.cells, 200 if unclear else 20)}
        marks = decimal_marks(filter(None, map(quantity_of, cells)))
        if len(marks) != 1 and unclear:
            is_clear = table.separator != ";" if unclear.unclear_mark == "." else table.separator == ","
            if not is_clear:
                raise table.refusal(field, next(cell for cell in field.cells if quantity_of(cell) == unclear), UNCLEAR)
    return "," if marks == {","} else "."


def _is_date(cell: str) -> bool:
    return any(not isnan(days_of(cell, order)) for order in ORDERS)


def _holds_dates(name: str, sample: Sequence[str]) -> bool:
    """Plain numbers are dates, such as 20240131 or a spreadsheet's 45322, only under a heading that says so."""
    words = heading_key(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    if not _DATE_HEADING.search(words):
        written = [cell for cell in sample if not re.fullmatch(r"\d+([.,]\d+)?|\d\d?[-/]\d\d?", cell)]
    else:
        written = list(sample)
    return sum(map(_is_date, written)) >= _MOST_CELLS * len(sample)


def _date_order(table: Table, field: Field) -> DateOrder | None:
    """The order that reads the most cells. Of several, that which puts the rows in order or spaces them evenly."""
    distinct = [cell for cell in dict.fromkeys(field.cells) if not re.match(r"\d{4}", cell)]
    readings = {order: np.array([days_of(cell, order) for cell in distinct]) for order in ORDERS}
    first, *rest = readings.values()
    if all(np.array_equal(first, other, equal_nan=True) for other in rest):
        return None
    fewest = min(np.isnan(days).sum() for days in readings.values())
    orders = [order for order, days in readings.items() if np.isnan(days).sum() == fewest]
    orders = [order for order in orders if _is_in_order(readings[order])] or orders
    orders = [order for order in orders if _is_even(readings[order])] or orders
    orders = [order for order in orders if order != "year first"] or orders
    one, other = readings[orders[0]], readings[orders[-1]]
    if differing := np.flatnonzero(abs(one - other) > 0).tolist():
        complaint = "could be day first or month first. Write dates as 2024-01-31."
        raise table.refusal(field, distinct[differing[0]], complaint)
    return orders[0]


def _is_in_order(days: Numbers) -> bool:
    steps = np.diff(days[~np.isnan(days)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_even(days: Numbers) -> bool:
    """Whether no gap is longer than a long weekend is to a day."""
    steps = np.diff(np.unique(np.floor(days[~np.isnan(days)])))
    return not len(steps) or bool(steps.max() <= 5 * np.median(steps))
