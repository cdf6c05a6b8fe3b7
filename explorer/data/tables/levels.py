"""A series as a network reads it: its levels in time order, and their scaled changes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import plural
from explorer.data.columns import Column
from explorer.data.tables.clocks import time_order
from explorer.data.tables.encoding import standardised
from explorer.data.tables.fields import Numbers, Table
from explorer.data.tables.inference import values_of


def levels_of(table: Table, columns: Sequence[Column], order: NDArray[np.intp]) -> Numbers:
    """Rows × columns, from the first row that has them all. A gap repeats the value before it, never a later one."""
    values = np.stack([values_of(table, column)[order] for column in columns], axis=1)
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))[:, None]))
    filled: Numbers = np.take_along_axis(values, latest, axis=0)
    return filled[np.isnan(filled).any(axis=1).sum() :]


def latest_levels(table: Table, columns: Sequence[Column], clock: Sequence[Column] | None, window: int) -> Numbers:
    """A series to forecast from, in time order and long enough for a window of changes."""
    levels = levels_of(table, columns, time_order(table, clock))
    if len(levels) <= window:
        raise UserError(f"{table.name} has {plural(len(levels), 'row')}, and the network reads the last {window + 1}.")
    return levels


def scaled_changes(levels: Numbers, columns: Sequence[Column]) -> NDArray[np.float32]:
    """The standardised differences between consecutive rows."""
    return np.stack(list(map(standardised, np.diff(levels, axis=0).T, columns)), axis=1)
