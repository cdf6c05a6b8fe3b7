"""A table whose rows follow in time, as windows of changes and the change that came next."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from explorer.data.cells import readings_as_times
from explorer.data.columns import Column
from explorer.data.dataset import DataChoice, Dataset, Kind, Split
from explorer.data.fields import Field, Table
from explorer.data.headings import heading_key
from explorer.data.tables import AS_NUMBER, why_useless
from explorer.errors import UserError
from explorer.wording import plural

SHORTEST, _LONGEST_WINDOW = 30, 56
_CLOCKS = ("year", "time", "timestamp", "t", "step", "day", "week", "month", "period")


def series_dataset(source: str, table: Table, wanted: Sequence[str], inputs: Sequence[str] = ()) -> Dataset:
    """The first 70% trains, the next 15% validates and the last 15% tests."""
    clock, order = time_order(table)
    measured = [
        each
        for each in table.fields
        if each is not clock and (each.numbers is not None or each.trouble) and not why_useless(each)
    ]
    if not measured:
        raise UserError(f"{table.name} has no column of numbers to forecast.")
    target = table.named(wanted[0].removesuffix(AS_NUMBER)) if wanted else measured[-1]
    others = [table.named(name) for name in inputs] or measured
    fields = [target, *(each for each in others if each is not target)]
    levels = levels_of(fields, order)
    if len(levels) < SHORTEST:
        raise UserError(f"{table.name} has {plural(len(levels), 'row')}, and forecasting needs at least {SHORTEST}.")
    changes, window = np.diff(levels, axis=0), min(_LONGEST_WINDOW, len(levels) // 6)
    ends = [round(share * len(changes)) for share in (0.7, 0.85)]
    columns = tuple(
        Column(field.name, (), float(learnt.mean()), float(learnt.std()) or 1)
        for field, learnt in zip(fields, changes[: ends[0]].T, strict=True)
    )
    scaled = scaled_changes(levels, columns)
    everything = Split(
        sliding_window_view(scaled[:-1], window, axis=0, writeable=True).swapaxes(1, 2), scaled[window:, :1]
    )
    was_measured = ~np.isnan(numbers_of(target)[order][-everything.size :])
    first, second = (end - window for end in ends)
    parts = [
        np.flatnonzero(was_measured[start:end]) + start for start, end in ((0, first), (first, second), (second, None))
    ]
    if not all(map(len, parts)):
        raise UserError(f"{target.name} has too long a gap to be split by time.")
    train, validation, test = (
        everything.part(slice(rows[0], rows[-1] + 1) if was_measured.all() else rows) for rows in parts
    )
    choice = DataChoice(source, (), (window, len(columns)), kind=Kind.SERIES, columns=columns, targets=columns[:1])
    note = f"Split by {clock.name}." if clock else "No column holds dates, so the rows are taken in their order."
    return Dataset(
        choice,
        train,
        validation,
        test,
        notes=(note,),
        possible_targets=tuple(each.name + AS_NUMBER for each in measured),
    )


def time_order(table: Table) -> tuple[Field | None, NDArray[np.intp]]:
    """The column that tells the time, if one does, and the rows from the earliest on."""
    for field in table.fields:
        if (
            field.numbers is not None
            and heading_key(field.name) in _CLOCKS
            and len(set(field.cells)) == len(field.cells)
        ):
            return field, np.argsort(field.numbers)
        is_candidate = field.numbers is None or "date" in field.name.lower()
        if is_candidate and (readings := readings_as_times(field.cells)):
            return field, _order(table, field, readings)
    return None, np.arange(len(table.lines))


def _order(table: Table, field: Field, readings: list[NDArray[np.datetime64]]) -> NDArray[np.intp]:
    orders = [np.argsort(times, kind="stable") for times in readings]
    as_saved = [order for order in orders if (abs(np.diff(order)) == 1).all()]
    if not as_saved and not np.array_equal(orders[0], orders[-1]):
        raise UserError(
            f"{table.name}: “{field.cells[0]}” in {field.name} could be day first or month first. "
            "Write dates as 2024-01-31."
        )
    repeats = np.flatnonzero(np.diff(readings[0][orders[0]]) == np.timedelta64(0))
    if len(repeats):
        at = orders[0][repeats[0] + 1]
        raise UserError(
            f"{table.name}, line {table.lines[at]}: {field.cells[at]} comes twice. A series has one row for each time."
        )
    return (as_saved or orders)[0]


def numbers_of(field: Field) -> NDArray[np.float64]:
    if field.checked().numbers is None or field.numbers is None:
        raise UserError(f"{field.name} does not hold numbers, so it cannot be part of a series.")
    return field.numbers


def levels_of(fields: Sequence[Field], order: NDArray[np.intp]) -> NDArray[np.float64]:
    """Rows × fields, from the first row that has them all. A gap repeats the value before it, never a later one."""
    values = np.stack([numbers_of(field)[order] for field in fields], axis=1)
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))[:, None]))
    filled: NDArray[np.float64] = np.take_along_axis(values, latest, axis=0)
    return filled[np.isnan(filled).any(axis=1).sum() :]


def scaled_changes(levels: NDArray[np.float64], columns: Sequence[Column]) -> NDArray[np.float32]:
    scaled = (np.diff(levels, axis=0) - [each.mean for each in columns]) / [each.deviation for each in columns]
    return np.asarray(scaled, np.float32)
