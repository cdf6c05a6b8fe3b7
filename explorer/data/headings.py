"""Telling a sheet's headings, and its rows of data, from the rest."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from explorer.data import cells
from explorer.data.columns import category_key
from explorer.data.sheets import Sheet
from explorer.errors import UserError
from explorer.graph.edits import free_name

_TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")


class Body(NamedTuple):
    """A sheet's rows of data, column by column."""

    names: list[str]
    columns: list[list[str]]
    lines: list[int]
    has_headings: bool
    notes: tuple[str, ...] = ()
    """What was left out or assumed."""


def heading_key(name: str) -> str:
    return category_key(name.replace("_", " ").replace("-", " "))


def body_of(sheet: Sheet, expected: Sequence[str] = ()) -> Body:
    """`expected` are headings by which a first row is known for what it is."""
    first_row, known = [column[0] for column in sheet.columns], set(map(heading_key, expected))
    has_headings = any(heading_key(cell) in known for cell in first_row) or _starts_with_headings(sheet.columns)
    names: list[str] = []
    for number, cell in enumerate(first_row, 1):
        names.append(free_name((has_headings and " ".join(cell.split())) or f"column {number}", names))
    first, last = sheet.columns[0], sheet.columns[-1]
    kept = [at for at in range(len(first)) if not has_headings or (first[at], last[at]) != (first[0], last[0])]
    if len(kept) > 3 and first[kept[-1]].lower().rstrip(":") in _TOTALS and first.count(first[kept[-1]]) == 1:
        kept.pop()
    if not kept:
        raise UserError(f"{sheet.name} has headings but no rows.")
    columns, lines = [[column[at] for at in kept] for column in sheet.columns], [sheet.lines[at] for at in kept]
    return Body(names, columns, lines, has_headings)


def _starts_with_headings(columns: list[list[str]]) -> bool:
    """A word on top of numbers is a heading. Among words alone, a first row that never recurs is."""
    below = [[cell for cell in column[1:200] if not cells.is_missing(cell)] for column in columns]
    tops = [
        column[0]
        for column, rest in zip(columns, below, strict=True)
        if 2 * sum(map(cells.is_number, rest)) > len(rest)
    ]
    if any(not cells.is_number(top) and not cells.is_missing(top) for top in tops):
        return True
    repeating = [column for column, rest in zip(columns, below, strict=True) if 2 * len(set(rest)) < len(rest)]
    words = [column for column in repeating if not cells.is_number(column[0])]
    return bool(words) and all(Counter(map(str.lower, column))[column[0].lower()] == 1 for column in words)
