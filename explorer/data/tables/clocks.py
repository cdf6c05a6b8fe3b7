"""The columns that tell a series' time, and the order that they give its rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.columns import Column, ColumnType, Format
from explorer.data.tables.cells import is_gap
from explorer.data.tables.fields import Field, Numbers, Table, numbers_of
from explorer.data.tables.headings import heading_key
from explorer.data.tables.inference import inferred_format, inferred_type
from explorer.data.tables.times import days_of, is_time_of_day

_UNITS = (
    ("year", "yr", "yyyy", "jahr", "année", "año"),
    ("quarter", "qtr", "quartal"),
    ("month", "mon", "mo", "monat", "mois", "mes"),
    ("week", "wk", "woche", "kw", "semaine", "semana"),
    ("day", "tag", "jour", "día", "doy"),
    ("hour", "hr", "stunde", "heure", "hora"),
    ("minute",),
    ("second",),
    ("time", "timestamp", "t", "step", "period", "date"),
)
"""The headings of the parts of a time, from the longest to the shortest."""
_YEAR, _QUARTER, _MONTH, _WEEK, _DAY, _HOUR, _MINUTE, _SECOND, _COUNTER = range(len(_UNITS))
_CYCLES = {_QUARTER: 4, _MONTH: 12, _WEEK: 53, _DAY: 366, _HOUR: 24, _MINUTE: 60, _SECOND: 60}
_NAMES = {
    _MONTH: ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"),
    _QUARTER: ("q1", "q2", "q3", "q4"),
}
_SERIALS = (20_000, 60_000)
"""A spreadsheet's numbers for the days from 1954 to 2064."""


def inferred_clock(table: Table, types: Mapping[str, ColumnType]) -> tuple[Column, ...]:
    """The fewest of these columns that give each row its own time, the longest unit first."""
    fields = [field for field in table.fields if field.name in types]
    dated = [field for field in fields if types[field.name] == "date" or _holds_serials(table, field)]
    hours = [field for field in dated if is_time_of_day(next((c for c in field.cells if not is_gap(c)), ""))]
    days = [field for field in dated if field not in hours][:1]
    units = {unit: field for field in reversed(fields) if field not in dated and (unit := _unit(field)) is not None}
    if days:
        units = {unit: field for unit, field in units.items() if unit >= _HOUR}
    elif _MONTH in units and _DAY in units:
        units.pop(_WEEK, None)
    parts = [(-1, field) for field in days] + [(_HOUR, field) for field in hours[:1]] + list(units.items())

    clock: list[Column] = []
    parts.sort(key=lambda part: part[0])
    for unit, field in parts:
        if not (column := _column(table, field, "date" if field in dated else types[field.name], unit)):
            continue
        times = [_times(table, each) for each in (*clock, column)]
        if not clock and _wraps(table, field, times[0], unit, field in hours):
            return ()
        clock.append(column)
        if _first_repeat(times) is None:
            return tuple(clock)
    if days or len(clock) > 1:
        return tuple(clock)  # which `time_order` refuses, naming the repeat
    if clock and (np.diff(_times(table, clock[0])) < 0).mean() > (np.diff(_times(table, clock[0])) > 0).mean():
        raise _backwards(table, clock[0].name)
    return ()


def time_order(table: Table, clock: Sequence[Column] | None) -> NDArray[np.intp]:
    """The rows from the earliest on. Version 1 stored no clock, so there the file has to tell."""
    if clock is None:
        clock = inferred_clock(table, {field.name: inferred_type(field) for field in table.fields})
    if not clock:
        return np.arange(len(table.lines))
    times = [_times(table, column) for column in clock]
    if (at := _first_repeat(times)) is not None:
        time = " ".join(table.named(column.name).cells[at] for column in clock)
        raise UserError(
            f"{table.name}, line {table.lines[at]}: {time} comes twice in {listing([each.name for each in clock])}. "
            "A series has one row for each time."
        )
    return np.lexsort(times[::-1])


def _unit(field: Field) -> int | None:
    heading = re.sub(r" (no|nr|num|number|of (the )?(year|month|day))$| ?\(.*\)$", "", heading_key(field.name))
    return next((unit for unit, names in enumerate(_UNITS) if heading in names), None)


def _holds_serials(table: Table, field: Field) -> bool:
    """Whether it is a first column of a spreadsheet's day numbers, each a day, week or month from the next."""
    if field is not table.fields[0] or len(table.fields) == 1 or not all(map(str.isdecimal, field.cells)):
        return False
    days = np.sort(list(map(float, field.cells)))
    steps = np.diff(days)
    if not len(steps) or days[0] < _SERIALS[0] or days[-1] > _SERIALS[1]:
        return False
    return any(np.isin(steps, usual).mean() > 0.9 for usual in ((1, 3), (7,), (28, 29, 30, 31)))


def _column(table: Table, field: Field, type: ColumnType, unit: int) -> Column | None:
    """None if its cells do not tell a time after all."""
    if type == "date":
        return Column(field.name, format=inferred_format(table, field, type))
    cells = {cell for cell in field.cells if not is_gap(cell)}
    if unit in _NAMES and {cell[:3].lower() for cell in cells} <= set(_NAMES[unit]):
        return Column(field.name, _NAMES[unit], format=Format("category"))
    if type == "number" or all(map(str.isdecimal, cells)):
        return Column(field.name, format=inferred_format(table, field, "number"))
    if unit in (_YEAR, _MONTH, _COUNTER):
        cell = next(cell for cell in field.cells if cell in cells and np.isnan(days_of(cell, "day first")))
        raise table.refusal(field, cell, "does not tell a time. Write dates as 2024-01-31, or ignore the column.")
    return None


def _times(table: Table, column: Column) -> Numbers:
    field, written = table.named(column.name), column.format or Format()
    if column.categories:
        places = {name: at for at, name in enumerate(column.categories, 1)}
        field = Field(field.name, [str(places.get(cell[:3].lower(), cell)) for cell in field.cells])
        written = Format()
    elif written.type == "date" and not written.date_order:
        written = replace(written, date_order=inferred_format(table, field, "date").date_order)
    times = numbers_of(table, field, written)
    if len(gaps := np.flatnonzero(np.isnan(times))):
        raise UserError(
            f"{table.name}, line {table.lines[gaps[0]]}: {field.name} is empty, so the row has no place in time. "
            "Fill it in, or delete the row."
        )
    return times


def _first_repeat(times: Sequence[Numbers]) -> int | None:
    order = np.lexsort(times[::-1])
    repeats = np.flatnonzero(~np.diff(np.array(times)[:, order]).any(axis=0))
    return int(order[repeats[0] + 1]) if len(repeats) else None


def _wraps(table: Table, field: Field, times: Numbers, unit: int, is_time_of_day: bool) -> bool:
    """Whether a month, week or hour starts over with no longer unit beside it, so that sorting would mix the rows."""
    steps = np.diff(times)
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    if unit not in _CYCLES or (times.max() > _CYCLES[unit] and not is_time_of_day) or not (rises and falls):
        return False
    if falls > 2 * rises:
        raise _backwards(table, field.name)
    return rises > 2 * falls


def _backwards(table: Table, name: str) -> UserError:
    return UserError(
        f"{table.name} seems to have its newest row first, but {name} does not give each row its own time. "
        "Add a column of dates, or put the oldest row first."
    )
