"""The columns that tell a series' time, and the order that they give its rows."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import listing, plural
from explorer.data.columns import Column, ColumnType, Format
from explorer.data.tables.cells import is_gap, is_number
from explorer.data.tables.fields import Field, Numbers, Table, numbers_of
from explorer.data.tables.inference import inferred_format, inferred_type
from explorer.data.tables.time_units import (
    COUNTER,
    CYCLES,
    DAY,
    HOUR,
    MONTH,
    NAMES,
    WEEK,
    YEAR,
    counts_evenly,
    direction,
    name_of,
    numbers_in,
    runs_backwards,
    unit_by_heading,
    unit_by_names,
    unit_by_numbers,
)
from explorer.data.tables.times import days_of, is_time_of_day

_STEP_TOLERANCE = 1.5
"""The factor by which a step may differ from the usual one."""
_REGULAR_SHARE, _DAYS_IN_90_YEARS = 0.7, 32_872
_SERIALS = (20_000, 60_000)
"""A spreadsheet's numbers for the days from 1954 to 2064."""


def inferred_clock(table: Table, types: Mapping[str, ColumnType], indexes: Collection[str] = ()) -> tuple[Column, ...]:
    """The fewest of these columns that give each row its own time, the longest unit first.

    `indexes` are the columns that only number the rows.
    """
    fields = [field for field in table.fields if field.name in types]
    dated = [field for field in fields if types[field.name] == "date" or _holds_serials(table, field)]
    hours = [field for field in dated if is_time_of_day(next((c for c in field.cells if not is_gap(c)), ""))]
    days = [field for field in dated if field not in hours][:1]
    units = _units([field for field in fields if field not in dated], indexes)
    if days:
        units = {unit: field for unit, field in units.items() if unit >= HOUR}
    elif MONTH in units and DAY in units:
        units.pop(WEEK, None)
    parts = [(-1, field) for field in days] + [(HOUR, field) for field in hours[:1]] + list(units.items())
    parts = sorted(parts, key=lambda part: part[0]) or _counter(table, types, indexes)

    clock: list[Column] = []
    is_understood = True
    for unit, field in parts:
        if not (column := _column(table, field, "date" if field in dated else types[field.name], unit)):
            is_understood = False
            continue
        if clock and unit in NAMES:
            column = _in_fiscal_order(table, clock[0], column, unit)
        times = [_times(table, each) for each in (*clock, column)]
        if not clock and _wraps(table, field, times[0], unit, field in hours):
            return ()
        clock.append(column)
        if _first_repeat(times) is None:
            return tuple(clock)
    if days or len(clock) > 1:
        return tuple(clock)  # which `time_order` refuses, naming the repeat
    if clock:
        steps = np.diff(_times(table, clock[0]))
        rises, falls = (steps > 0).sum(), (steps < 0).sum()
        if max(rises, falls) > 2 * min(rises, falls) and (is_understood or min(rises, falls)):
            return tuple(clock)
        if falls > rises:
            raise _backwards(table, clock[0].name)
    require_forwards(table, [field for field in fields if types[field.name] != "number"])
    return ()


def time_order(table: Table, clock: Sequence[Column] | None) -> NDArray[np.intp]:
    """The rows from the earliest on. Version 1 stored no clock, so there the file has to tell."""
    if clock is None:
        clock = inferred_clock(table, {field.name: inferred_type(field) for field in table.fields})
    if not clock:
        return np.arange(len(table.lines))
    times = [_times(table, column) for column in clock]
    if repeat := _first_repeat(times):
        raise _repeated(table, clock, *repeat)
    _require_one_century(table, clock[0], times[0])
    return np.lexsort(times[::-1])


def time_text(table: Table, clock: Sequence[Column], row: int) -> str:
    """A row's time as the file has it."""
    return " ".join(table.named(column.name).cells[row] for column in clock)


def with_step(table: Table, clock: tuple[Column, ...], order: NDArray[np.intp]) -> tuple[Column, ...]:
    """The clock with the step that most rows keep to, if there is one."""
    if not clock or not len(steps := _steps(table, clock, order)):
        return clock
    usual = float(np.median(steps))
    is_regular = (abs(np.log(steps / usual)) < np.log(_STEP_TOLERANCE)).mean() > _REGULAR_SHARE
    return (*clock[:-1], replace(clock[-1], step=usual)) if is_regular else clock


def require_step(table: Table, clock: Sequence[Column], order: NDArray[np.intp]) -> None:
    """Refuses rows that are further apart, or closer, than those of training."""
    if not clock or not (trained := clock[-1].step) or not len(steps := _steps(table, clock, order)):
        return
    found = float(np.quantile(steps, 0.5, method="lower"))
    if not trained / _STEP_TOLERANCE < found < trained * _STEP_TOLERANCE:
        text = _days_text if clock[-1].type == "date" else "{:g}".format
        raise UserError(
            f"In {table.name}, {clock[-1].name} steps by {text(found)}, but the network learnt from steps of "
            f"{text(trained)}. Give it a series with those steps, or train on this one."
        )


def require_forwards(table: Table, fields: Sequence[Field]) -> None:
    """For rows that are taken in their order, refuses a column that seems to count time backwards."""
    if field := next(filter(runs_backwards, fields), None):
        raise _backwards(table, field.name)


def _units(fields: Sequence[Field], indexes: Collection[str]) -> dict[int, Field]:
    """The first column for each unit. Names such as M05 outweigh a heading, which outweighs plain numbers."""
    units: dict[int, Field] = {}
    unheaded = []
    for field in fields:
        if (unit := unit_by_names(field) or unit_by_heading(field)) is not None:
            units.setdefault(unit, field)
        elif field.name not in indexes:
            unheaded.append(field)
    counted = {unit: field for field in reversed(unheaded) if (unit := unit_by_numbers(field)) is not None}
    has_year = YEAR in units or (YEAR in counted and COUNTER not in units)
    return counted | units if has_year else units  # without a year, 1 to 12 could number anything


def _counter(table: Table, types: Mapping[str, ColumnType], indexes: Collection[str]) -> list[tuple[int, Field]]:
    """A column that steps evenly, whatever its heading. If it falls and is not the first, it could be a countdown."""
    for field in table.fields[:-1]:
        if types.get(field.name) != "number" or not direction(numbers_in(field._replace(cells=field.cells[:1000]))):
            continue
        numbers, is_first = numbers_in(field), field is table.fields[0]
        is_even, falls = counts_evenly(numbers), direction(numbers) < 0
        if is_even and field.name not in indexes and (is_first or not falls):
            return [(COUNTER, field)]
        if falls and (is_even or is_first):
            raise _backwards(table, field.name)
    return []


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
    if unit in NAMES and not all(map(is_number, cells)) and all(name_of(cell, NAMES[unit]) for cell in cells):
        return Column(field.name, NAMES[unit], format=Format("category"))
    if type == "number" or all(map(str.isdecimal, cells)):
        return Column(field.name, format=inferred_format(table, field, "number"))
    if unit in (YEAR, MONTH, COUNTER):
        odd = (cell for cell in field.cells if cell in cells and not name_of(cell, NAMES[MONTH]))
        cell = next((cell for cell in odd if np.isnan(days_of(cell, "day first"))), field.cells[0])
        raise table.refusal(field, cell, "does not tell a time. Write dates as 2024-01-31, or ignore the column.")
    return None


def _in_fiscal_order(table: Table, year: Column, column: Column, unit: int) -> Column:
    """If the year always changes with another month or quarter than the first, that one sorts first."""
    years, parts, names = _times(table, year), _times(table, column), NAMES[unit]
    changes = np.flatnonzero(np.diff(years))
    if not (way := direction(years)) or not np.isin(parts, range(1, len(names) + 1)).all():
        return column
    pairs = {(int(parts[at]), int(parts[at + 1]))[::way] for at in changes}
    last, first = pairs.pop()
    if pairs or first != last + 1:
        return column
    return Column(column.name, names[last:] + names[:last], format=Format("category"))


def _times(table: Table, column: Column) -> Numbers:
    field, written = table.named(column.name), column.format or Format()
    if column.categories:
        places = {name: at for at, name in enumerate(column.categories, 1)}
        numbers = {cell: str(places.get(name_of(cell, column.categories) or "", cell)) for cell in set(field.cells)}
        field = Field(field.name, [numbers[cell] for cell in field.cells])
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


def _steps(table: Table, clock: Sequence[Column], order: NDArray[np.intp]) -> Numbers:
    """Those of the shortest unit, other than where it starts over."""
    steps = np.diff(_times(table, clock[-1])[order])
    return steps[steps > 0]


def _days_text(days: float) -> str:
    for unit, length in (("day", 1), ("hour", 1 / 24), ("minute", 1 / 1440)):
        if days > 0.99 * length:
            return plural(round(days / length), unit)
    return f"{86400 * days:.3g} s"


def _first_repeat(times: Sequence[Numbers]) -> tuple[int, int] | None:
    """Two rows with the same time."""
    order = np.lexsort(times[::-1])
    repeats = np.flatnonzero(~np.diff(np.array(times)[:, order]).any(axis=0))
    return (int(order[repeats[0]]), int(order[repeats[0] + 1])) if len(repeats) else None


def _repeated(table: Table, clock: Sequence[Column], first: int, second: int) -> UserError:
    """It names the column that seems to hold several series, such as one of countries."""
    names = listing([each.name for each in clock])
    what = f"{table.name}, line {table.lines[second]}: {time_text(table, clock, second)} comes twice in {names}"
    for field in table.fields[:-1]:
        one, other = field.cells[first], field.cells[second]
        if one != other and 4 * len(set(field.cells)) <= len(field.cells):
            return UserError(
                f"{what}, for {one[:40]} and {other[:40]} in {field.name}. "
                f"A series has one row for each time, so keep the rows of one {field.name}."
            )
    return UserError(f"{what}. A series has one row for each time.")


def _require_one_century(table: Table, column: Column, days: Numbers) -> None:
    """Years of two digits that run past the last short year would jump back a century."""
    field = table.named(column.name)
    for at in np.flatnonzero(abs(np.diff(days)) > _DAYS_IN_90_YEARS).tolist() if column.type == "date" else ():
        if not re.search(r"\d{4}", cell := field.cells[at + 1]):
            raise table.refusal(field, cell, "could be in either century. Write the years in full.")


def _wraps(table: Table, field: Field, times: Numbers, unit: int, is_time_of_day: bool) -> bool:
    """Whether a month, week or hour starts over with no longer unit beside it, so that sorting would mix the rows."""
    steps = np.diff(times)
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    if unit not in CYCLES or (times.max() > CYCLES[unit] and not is_time_of_day) or not (rises and falls):
        return False
    if unit == DAY and 31 < times.max() < 360 and times.min() <= 1:  # neither months nor years start over there
        return False
    if falls > 2 * rises:
        raise _backwards(table, field.name)
    return rises > 2 * falls


def _backwards(table: Table, name: str) -> UserError:
    return UserError(
        f"{table.name} seems to have its newest row first, but {name} does not give each row its own time. "
        "Add a column of dates, put the oldest row first, or leave the column out if it is no time."
    )
