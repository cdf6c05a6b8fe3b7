"""A series as a network reads it: its levels in time order, and their scaled changes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import listing, plural
from explorer.data.columns import Column
from explorer.data.tables.clocks import require_forwards, require_step, time_order, time_text
from explorer.data.tables.encoding import limits, standardised
from explorer.data.tables.fields import Numbers, Table, require_stored_marks
from explorer.data.tables.inference import inferred_type, values_of
from explorer.data.tables.time_units import CYCLES, unit_by_heading

_FEWEST_STEPS = 10
"""From fewer, a holiday could pass for the usual step."""


class History(NamedTuple):
    """A series to forecast from."""

    levels: Numbers
    """Rows × columns, in time order."""
    last_time: str
    """As the file has it. Empty if no column tells the time."""
    notes: list[str]

    def next_of(self, target: Column) -> str:
        """What is forecast, in words."""
        return f"next {target.name} after {self.last_time}" if self.last_time else f"next {target.name}"


def history_of(table: Table, columns: Sequence[Column], clock: Sequence[Column] | None, window: int) -> History:
    """A series up to its target's last value, which has to be long enough for a window of changes."""
    order = stored_order(table, columns, clock)
    values = ordered_values(table, columns, order)
    levels, end = filled_levels(values), len(values)
    if len(levels) <= window:
        raise UserError(f"{table.name} has {plural(len(levels), 'row')}, and the network reads the last {window + 1}.")
    require_step(table, clock or (), order[:end][-max(window, _FEWEST_STEPS) - 1 :])
    notes = [*table.notes, *on_gaps(values[-window - 1 :], columns), *limits(table, columns)]
    if end < len(order):
        first = time_text(table, clock or (), order[end]) or f"line {table.lines[order[end]]}"
        notes.append(f"{without_target(len(order) - end, columns[0])} The forecast is for {first}.")
    return History(levels, time_text(table, clock or (), order[end - 1]), notes)


def scaled_changes(levels: Numbers, columns: Sequence[Column]) -> NDArray[np.float32]:
    """Each column's changes from row to row, standardised."""
    return np.stack(list(map(standardised, np.diff(levels, axis=0).T, columns)), axis=1)


def stored_order(table: Table, columns: Sequence[Column], clock: Sequence[Column] | None) -> NDArray[np.intp]:
    """The rows in time order by a stored clock. It refuses a table that contradicts the schema."""
    require_stored_marks(table, (*(clock or ()), *columns))
    if clock == ():
        words = [field for field in table.fields if inferred_type(field) != "number"]
        cycles = [field for field in table.fields if unit_by_heading(field) in CYCLES]
        require_forwards(table, words + cycles)
    return time_order(table, clock)


def ordered_values(table: Table, columns: Sequence[Column], order: NDArray[np.intp]) -> Numbers:
    """The values in order, rows × columns, up to the last row that has the target, which is the first column."""
    values = np.stack([values_of(table, column)[order] for column in columns], axis=1)
    return values[: 1 + np.flatnonzero(~np.isnan(values[:, 0])).max(initial=-1)]


def filled_levels(values: Numbers) -> Numbers:
    """The values from the first row that has every column. A gap repeats the value before it, never a later one."""
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))[:, None]))
    filled: Numbers = np.take_along_axis(values, latest, axis=0)
    return filled[np.isnan(filled).any(axis=1).sum() :]


def on_gaps(values: Numbers, columns: Sequence[Column]) -> list[str]:
    """A note on the gaps that are filled, if there are any."""
    counts = np.isnan(values).sum(axis=0).tolist()
    gaps = [f"{plural(count, 'gap')} in {each.name}" for each, count in zip(columns, counts, strict=True) if count]
    return [f"Filled {listing(gaps)} with the value before."] if gaps else []


def without_target(count: int, target: Column) -> str:
    """The note that the last rows were left out for lacking the target."""
    return f"Left out the last {plural(count, 'row')}, without {target.name}."
