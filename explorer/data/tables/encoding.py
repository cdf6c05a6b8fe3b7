"""A table's rows as a network reads them, by a stored schema."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.columns import Column
from explorer.data.tables.cells import is_gap, is_limit
from explorer.data.tables.fields import Numbers, Table, places_of, require_stored_marks
from explorer.data.tables.inference import values_of

MOST_VALUES = 500_000_000
_FARTHEST = 1e9
"""In standard deviations from the mean, so that an outlier stays finite inside the network."""


def encoded(table: Table, columns: Sequence[Column]) -> NDArray[np.float32]:
    """The table as a network's inputs, rows × values. Each row comes from its own cells alone."""
    require_stored_marks(table, columns)
    return side_by_side([read_column(table, column) for column in columns], columns)


def unseen(table: Table, columns: Sequence[Column]) -> list[str]:
    """Sentences about the categories and gaps that training did not have, and about limits."""
    remarks, gapped = [], []
    for column in columns:
        if column.has_gaps:
            continue
        cells = table.named(column.name).cells
        unknown = {cells[at] for at in np.flatnonzero(np.isnan(read_column(table, column))).tolist()}
        if unknown and not column.categories:
            gapped.append(column.name)
        elif new := sorted(cell[:40] for cell in unknown if not is_gap(cell)):
            remarks.append(f"In {column.name}, it has never seen {listing(new)}.")
    if gapped:
        remarks.append(f"In {listing(gapped)}, a gap is taken as the mean, since training had none.")
    return remarks + limits(table, columns)


def limits(table: Table, columns: Sequence[Column]) -> list[str]:
    """A sentence about the columns of numbers that have cells such as <0.5, if any do."""
    found = {}
    for field in (table.named(each.name) for each in columns if each.type == "number"):
        text = "".join(field.cells)
        if any(sign in text for sign in "<>≤≥") and (cell := next(filter(is_limit, field.cells), None)):
            found[field.name] = cell
    if not found:
        return []
    return [f"In {listing(list(found))}, a cell such as “{next(iter(found.values()))}” is read as the limit itself."]


def read_column(table: Table, column: Column) -> Numbers:
    """A column's numbers, or its cells' places among its categories, with NaN for a gap or an unknown category."""
    if not column.categories:
        return values_of(table, column)
    places = places_of(table.named(column.name), column.categories)
    return np.where(places < 0, np.nan, places)


def side_by_side(read: Sequence[Numbers], columns: Sequence[Column]) -> NDArray[np.float32]:
    """The columns as one array of inputs. A missing number is the mean, and an unknown category is none of them."""
    count, width = len(read[0]), sum(column.width for column in columns)
    if count * width > MOST_VALUES:
        raise UserError(
            f"With a place for each category, the table has {count * width:,} values; the limit is {MOST_VALUES:,}."
        )
    samples, start = np.zeros((count, width), np.float32), 0
    for values, column in zip(read, columns, strict=True):
        is_known = ~np.isnan(values)
        if column.categories:
            samples[np.flatnonzero(is_known), start + values[is_known].astype(np.intp)] = 1
        else:
            samples[:, start] = np.where(is_known, standardised(values, column), 0)
            samples[:, start + 1 : start + column.width] = ~is_known[:, None]
        start += column.width
    return samples


def standardised(values: Numbers, column: Column) -> NDArray[np.float32]:
    """The values less the column's mean and divided by its std, with extreme ones clipped."""
    return np.clip((values - column.mean) / column.std, -_FARTHEST, _FARTHEST).astype(np.float32)
