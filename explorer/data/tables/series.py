"""A table whose rows follow in time, as windows of changes and the change that came next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import listing, plural
from explorer.data.columns import Column, ColumnType
from explorer.data.dataset import Dataset, Split, SplitKeys
from explorer.data.schemas import SeriesSchema
from explorer.data.splitting import combined
from explorer.data.tables.clocks import inferred_clock, require_step, time_order, with_step
from explorer.data.tables.encoding import limits
from explorer.data.tables.fields import Table
from explorer.data.tables.inference import inferred_format, inferred_type
from explorer.data.tables.levels import (
    filled_levels,
    on_gaps,
    ordered_values,
    scaled_changes,
    stored_order,
    without_target,
)
from explorer.data.tables.row_keys import numbered, value_keys
from explorer.data.tables.tables import chosen_types, left_out
from explorer.data.tables.targets import AS_NUMBER, target_field

SHORTEST, _LONGEST_WINDOW = 30, 56
_SHARES = (0.7, 0.85)
"""Where training and validation end."""


def series_dataset(
    source: str,
    table: Table,
    wanted: Sequence[str] = (),
    inputs: Sequence[str] = (),
    types: Sequence[tuple[str, ColumnType]] = (),
) -> Dataset:
    """Infers a series' schema and reads its samples. In time order, 70% train, 15% validate and 15% test."""
    chosen = chosen_types(table, types)
    settled = {field.name: inferred_type(field) for field in table.fields}
    settled |= {name: type for name, type in chosen.items() if type != "ignore"}
    useless = left_out(table, settled, chosen, inputs)
    numbers = [name for name, type in settled.items() if type == "number" and name not in useless]
    named = [target_field(table, name).name for name in wanted[:1]]
    spared = {*named, *(table.named(name).name for name in inputs), *(n for n in chosen if chosen[n] == "ignore")}
    if not named and numbers and (len(numbers) == 1 or numbers[-1] == table.fields[-1].name != table.fields[0].name):
        spared |= set() if _counts(table, numbers[-1]) else {numbers[-1]}
    clock = inferred_clock(table, {name: type for name, type in settled.items() if name not in spared}, useless)
    clock = tuple(
        replace(each, format=replace(each.format, is_chosen=True))
        if each.format and chosen.get(each.name) == "date"
        else each
        for each in clock
    )
    measured = [name for name in numbers if name not in (each.name for each in clock)]
    if not (named or measured):
        raise UserError(f"{table.name} has no column of numbers to forecast.")
    columns = []
    for name in dict.fromkeys([*(named or measured[-1:]), *measured]):
        if settled[name] != "number":
            raise UserError(f"{name} does not hold numbers, so it cannot be part of a series.")
        columns.append(Column(name, format=inferred_format(table, table.named(name), "number", name in chosen)))

    order = time_order(table, clock)
    levels, clock = filled_levels(ordered_values(table, columns, order)), with_step(table, clock, order)
    _require_rows(table, len(levels), SHORTEST)
    changes = np.diff(levels, axis=0)
    fitted = tuple(
        replace(column, mean=float(trained.mean()), std=float(trained.std()) or 1)
        for column, trained in zip(columns, changes[: round(_SHARES[0] * len(changes))].T, strict=True)
    )
    shape = (min(_LONGEST_WINDOW, len(levels) // 6), len(fitted))
    schema = SeriesSchema(source, (), shape, columns=fitted, targets=fitted[:1], clock=clock)
    return _windows(table, schema, order, settled)


def series_like(source: str, table: Table, schema: SeriesSchema) -> Dataset:
    """A series' samples, ordered, read and scaled by a stored schema."""
    order = stored_order(table, schema.columns, schema.clock)
    require_step(table, schema.clock or (), order)
    types = {field.name: inferred_type(field) for field in table.fields}
    return _windows(table, replace(schema, source=source), order, types)


def _counts(table: Table, name: str) -> bool:
    """Whether a last column steps evenly, and so may be the time and not what is to be forecast."""
    cells = table.named(name).cells
    return len(table.fields) > 1 and all(map(str.isdecimal, cells)) and len(set(np.diff(list(map(float, cells))))) == 1


def _require_rows(table: Table, count: int, fewest: int) -> None:
    if count < fewest:
        raise UserError(f"{table.name} has {plural(count, 'row')}, and forecasting needs at least {fewest}.")


def _windows(table: Table, schema: SeriesSchema, order: NDArray[np.intp], types: Mapping[str, ColumnType]) -> Dataset:
    values = ordered_values(table, schema.columns, order)
    levels, window, target = filled_levels(values), schema.shape[0], schema.columns[0]
    _require_rows(table, len(levels), max(SHORTEST, 2 * window))
    scaled = scaled_changes(levels, schema.columns)
    windows = sliding_window_view(scaled[:-1], window, axis=0, writeable=True).swapaxes(1, 2)
    everything = Split(windows, scaled[window:, :1])
    keys = numbered(combined(sliding_window_view(value_keys(levels[:, 0]), window + 2).T))
    was_measured = ~np.isnan(values[-everything.size :, 0])
    first, second = (round(share * len(scaled)) - window for share in _SHARES)
    parts = [
        np.flatnonzero(was_measured[start:end]) + start for start, end in ((0, first), (first, second), (second, None))
    ]
    if not all(map(len, parts)):
        raise UserError(f"{target.name} has too long a gap to be split by time.")
    train, validation, test = (
        everything.part(slice(rows[0], rows[-1] + 1) if was_measured.all() else rows) for rows in parts
    )
    times = [table.named(each.name).name for each in schema.clock or ()]
    used = {*times, *(table.named(each.name).name for each in schema.columns)}
    notes = [f"Ordered and split by {listing(times)}."] if times else []
    if schema.clock == ():
        notes.append("No column gives each row its own time, so the rows are taken in their order.")
    if schema.clock is not None and (unused := [name for name in types if name not in used]):
        notes.append(f"Left out {listing(unused, most=8)}.")
    if incomplete := len(values) - len(levels):
        notes.append(f"Left out the first {plural(incomplete, 'row')}, before every column has a value.")
    if len(values) < len(order):
        notes.append(without_target(len(order) - len(values), target))
    notes += on_gaps(values[incomplete:], schema.columns) + limits(table, schema.columns)
    return Dataset(
        schema,
        train,
        validation,
        test,
        notes=(*table.notes, *notes),
        possible_targets=tuple(n + AS_NUMBER for n, type in types.items() if type == "number" and n not in times),
        column_types=tuple(types.items()),
        keys=SplitKeys(*(keys[rows] for rows in parts)),
    )
