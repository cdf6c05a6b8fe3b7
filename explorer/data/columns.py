"""A table's schema, column by column, and the names of classes."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat, with_config

from explorer.data.folders import natural_order

MOST_CLASSES = 1000
MISSING = "(missing)"
"""The category of a gap."""

ColumnType = Literal["number", "category", "date", "ignore"]
DateOrder = Literal["month first", "day first", "year first"]


@dataclass(frozen=True)
class Format:
    """How a column's cells are written."""

    type: ColumnType = "number"
    is_chosen: bool = False
    """Whether the user chose the type."""
    decimal: Literal[".", ","] = "."
    has_thousands: bool = False
    """Whether the other mark separates thousands."""
    is_whole: bool = False
    """Whether none of its numbers had decimals."""
    unit: str = ""
    holds_fractions: bool = False
    """Whether 45% is 0.45 in it, and not 45."""
    has_flags: bool = False
    """Whether letters after a number, as in 8.9 e, are flags and no unit."""
    date_order: DateOrder | None = None
    """None if its dates show their own order, as 2024-01-31 does."""
    gaps: tuple[str, ...] = ()
    """Words that stand for a missing value, besides the usual ones."""


@with_config(serialize_by_alias=True)
@dataclass(frozen=True)
class Column:
    """A column of a table, with its categories or its scale."""

    name: str
    categories: tuple[str, ...] = ()
    """Empty for a column of numbers."""
    mean: FiniteFloat = 0
    std: Annotated[FiniteFloat, Field(alias="deviation")] = 1
    has_gaps: bool = False
    """Whether the network is told when its number is missing."""
    format: Format | None = None
    """None in version 1 of the project file."""
    is_stamp: bool = False
    """Whether rows that differ only in it are copies of one record."""
    step: FiniteFloat | None = None
    """Of the last column of a series' clock, the usual step from row to row, if there is one."""

    @property
    def type(self) -> ColumnType:
        return "category" if self.categories else self.format.type if self.format else "number"

    @property
    def width(self) -> int:
        return len(self.categories) or 1 + self.has_gaps


def category_key(name: str) -> str:
    """What spellings share that differ only in case, width, spacing or a last full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".") or name


def categories_of(cells: Iterable[str]) -> tuple[str, ...]:
    """The different texts, in natural order. `A` is not `a`."""
    return tuple(sorted(sorted(set(cells)), key=natural_order))


def category_numbers(cells: Sequence[str], categories: Sequence[str]) -> NDArray[np.int64]:
    """Each cell's place among the categories, or −1 if it is none of them."""
    places = {name: place for place, name in enumerate(categories)}
    return np.fromiter((places.get(cell, -1) for cell in cells), np.int64, len(cells))
