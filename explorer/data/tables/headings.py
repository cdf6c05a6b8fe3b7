"""Telling a sheet's headings, and its rows of data, from the rest."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import islice, pairwise, takewhile, zip_longest
from operator import itemgetter
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.naming import free_name
from explorer.core.wording import plural
from explorer.data.columns import category_key
from explorer.data.tables import asides
from explorer.data.tables.asides import Layout, Row
from explorer.data.tables.cells import is_missing, is_number
from explorer.data.tables.sheets import Sheet, lines_left_out

Expected = Mapping[str, Collection[str]]
"""The columns that a network reads, each with its categories. One of numbers or dates has none."""

_MOST_ROWS_ABOVE, _SAMPLED_ROWS = 500, 300


class Body(NamedTuple):
    """A sheet's rows of data, column by column."""

    names: list[str]
    columns: list[list[str]]
    lines: list[int]
    has_headings: bool
    notes: tuple[str, ...] = ()
    """What was left out or assumed."""


def heading_key(name: str) -> str:
    """What the spellings of a heading share, such as `Sale_price` and `sale price`."""
    return category_key(name.replace("_", " ").replace("-", " "))


def names_of(headings: Iterable[str]) -> list[str]:
    """A different name for each column. One without a heading is named by its place."""
    names: dict[str, None] = {}
    for number, cell in enumerate(headings, 1):
        names[free_name(" ".join(cell.split()) or f"column {number}", names)] = None
    return list(names)


def place_of(name: str) -> int | None:
    """The index of a column that is named by its place, such as `column 3`, or None for another name."""
    return int(found[1]) - 1 if (found := re.fullmatch(r"column ([1-9]\d*)", name)) else None


def body_of(sheet: Sheet, expected: Expected | None = None, usual: Collection[str] = (), sift: bool = True) -> Body:
    """A sheet's rows of data. With the `expected` columns, each row is judged alone, as prediction needs.

    `usual` are headings by which a first row is known. Without `sift`, every row under the headings is a sample.
    """
    heading = row_naming(sheet, expected or ())
    if expected and (heading is not None or all(place_of(name) is not None for name in expected)):
        layout, is_alone = _expected_layout(sheet, heading, expected), True
    else:
        layout, is_alone = _found_layout(sheet), False
        heading = _heading_row(sheet, layout, usual)
    top = sheet.rows[heading] if heading is not None else [""] * _full_width(sheet, layout)
    layout, start = layout._replace(width=len(top)), 0 if heading is None else heading + 1
    if len(top) == 1 and is_alone:
        sheet = sheet.uncut()
    rows, lines = sheet.rows[start:], sheet.lines[start:]
    notes = sheet.notes + lines_left_out(sheet.lines[: heading or 0], "what is above the headings")
    left_out = _asides(rows, top, layout, is_alone) if sift else {}
    for what in dict.fromkeys(left_out.values()):
        notes += lines_left_out([lines[at] for at in sorted(left_out) if left_out[at] == what], what)
    if left_out:
        kept = [at for at in range(len(rows)) if at not in left_out]
        rows, lines = [rows[at] for at in kept], [lines[at] for at in kept]
    if not rows:
        raise UserError(f"{sheet.name} has headings but no rows.")
    columns = _columns(sheet.name, rows, lines, len(top))
    names = names_of(top)
    used = [at for at, name in enumerate(names) if top[at] or any(columns[at]) or name in (expected or ())]
    return Body([names[at] for at in used], [columns[at] for at in used], lines, heading is not None, notes)


def row_naming(sheet: Sheet, names: Collection[str]) -> int | None:
    """The row that has the most of these headings, if any does. It is not below a row of numbers."""
    keys, counts = set(map(heading_key, names)), []
    for row in sheet.rows[:_MOST_ROWS_ABOVE] if keys else ():
        counts.append(len(keys.intersection(map(heading_key, row))))
        if counts[-1] == len(keys) or 2 * sum(map(is_number, row)) > max(2, len(row)):
            break
    return counts.index(max(counts)) if any(counts) else None


def _columns(name: str, rows: list[Row], lines: list[int], width: int) -> list[list[str]]:
    widths = set(map(len, rows))
    if max(widths) > width:
        for line, row in zip(lines, rows, strict=True):
            if any(row[width:]):
                raise UserError(
                    f"{name}, line {line} has {len(row)} cells, but the table has {plural(width, 'column')}. "
                    "Put quotation marks around a cell that contains the separator."
                )
    if min(widths) >= width:
        return [list(map(itemgetter(at), rows)) for at in range(width)]
    empty = [""] * len(rows)  # shared, so that a long line of separators costs no memory
    columns = [list(column) if any(column) else empty for column in islice(zip_longest(*rows, fillvalue=""), width)]
    return columns + [empty] * (width - len(columns))


def _asides(rows: list[Row], top: Row, layout: Layout, is_alone: bool) -> dict[int, str]:
    """What each row that is no sample is instead."""
    subheadings = takewhile(lambda row: any(top) and asides.is_subheading(row, layout), rows[:3])
    found = {at: "units or a second heading" for at, _ in enumerate(subheadings)}
    suspects = asides.suspects_among(rows, top)
    could_be_data = all(map(is_number, top))
    for at in suspects:
        if rows[at] == top and not could_be_data:
            found[at] = "repeated headings"
        elif asides.is_remark(rows[at], layout):
            found.setdefault(at, "remarks")
    if is_alone:
        summaries = {at for at in suspects if at not in found and asides.is_named_summary(rows[at], layout)}
    else:
        summaries = asides.summaries(rows, suspects, found, layout)
    return found | dict.fromkeys(summaries, "totals or other summaries")


def _expected_layout(sheet: Sheet, heading: int | None, expected: Expected) -> Layout:
    names = names_of([""] * _usual_width(sheet) if heading is None else sheet.rows[heading])
    by_key = {heading_key(name): categories for name, categories in expected.items()}
    read = {at: by_key[heading_key(name)] for at, name in enumerate(names) if heading_key(name) in by_key}
    categories = {at: set(each) for at, each in read.items() if each}
    return Layout(len(names), [at for at in read if at not in categories], categories)


def _usual_width(sheet: Sheet) -> int:
    widths = Counter(map(len, sheet.rows[-_SAMPLED_ROWS:]))
    return max(widths, key=lambda width: (widths[width], width))


def _full_width(sheet: Sheet, layout: Layout) -> int:
    """Of a sheet without headings, whose rows may lack their last cells."""
    first = next((row for row in sheet.rows if not asides.is_remark(row, layout)), [])
    return max(layout.width, len(first))


def _found_layout(sheet: Sheet) -> Layout:
    width, measured, categories = _usual_width(sheet), [], {}
    sample = [row for row in sheet.rows[-_SAMPLED_ROWS:] if len(row) == width]
    for at, column in enumerate(zip(*sample, strict=True)):
        counts = Counter(cell for cell in column if not is_missing(cell))
        if counts and 2 * sum(count for cell, count in counts.items() if asides.is_value(cell)) >= counts.total():
            measured.append(at)
        else:
            categories[at] = {cell for cell, count in counts.items() if count > 2}
    return Layout(width, measured, categories)


def _heading_row(sheet: Sheet, layout: Layout, usual: Collection[str]) -> int | None:
    """Words above numbers are headings. So are numbers that count the columns, and words that never recur."""
    rows = sheet.rows
    filled = Counter(map(_filled, rows[-_SAMPLED_ROWS:])).most_common(1)[0][0]
    wide = [at for at, row in enumerate(rows[:_MOST_ROWS_ABOVE]) if _filled(row[1:]) + 1 > filled / 2]
    above = takewhile(lambda at: layout.words(rows[at]) or not layout.values(rows[at]), wide)

    def likelihood(at: int) -> tuple[bool, int, bool, int]:
        """Of rows that are equally full, the first of the last block."""
        row, before = rows[at], rows[at - 1]
        follows_heading = at - 1 in wide and sheet.lines[at - 1] == sheet.lines[at] - 1 and not layout.values(before)
        is_second = (follows_heading and not before[0].startswith("# ")) or all(map(asides.is_unit, layout.words(row)))
        fullness = min(_filled(row[1:]), filled - 1) - any(row[layout.width :])
        return not layout.values(row), fullness, not row[0].startswith("# "), -at if is_second else at

    if worded := [at for at in above if _has_words_above_numbers(sheet, at, layout)]:
        return max(worded, key=likelihood)
    first = next((at for at in wide if not asides.is_remark(rows[at], layout)), 0)
    is_known = set(map(heading_key, usual)).intersection(map(heading_key, rows[first]))
    if is_known and not layout.has_category(rows[first]):
        return first
    if _counts_columns(sheet, first) or (not layout.values(rows[first]) and _never_recurs(rows, first)):
        return first
    return None


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _below(rows: list[Row], at: int, place: int, most: int | None = _SAMPLED_ROWS) -> list[str]:
    """The cells under one, without the gaps."""
    return [row[place] for row in rows[at + 1 :][:most] if place < len(row) and not is_missing(row[place])]


def _has_words_above_numbers(sheet: Sheet, at: int, layout: Layout) -> bool:
    """Beside numbers, a word that recurs is data, such as the “more” in 1, 2, more."""
    row, words = sheet.rows[at], layout.words(sheet.rows[at])
    if len(row) != layout.width and asides.is_remark(row, layout):
        return False
    if layout.values(row):
        return any(word not in _below(sheet.rows, at, row.index(word)) for word in words)
    return bool(words) and not layout.has_category(row)


def _never_recurs(rows: list[Row], at: int) -> bool:
    """Whether its cells are in none of the columns of categories again, but as the same row."""
    if any(cell.endswith((".", "!")) and " " in cell for cell in rows[at]):
        return False
    below = [_below(rows, at, place) for place in range(len(rows[at]))]
    repeating = [place for place, cells in enumerate(below) if 2 * len(set(cells)) < len(cells) and rows[at][place]]
    others = [rows[at], *(row for row in rows[at:] if row != rows[at])]
    if len(rows) - at - len(others) > len(rows) // 20:  # so many copies are samples
        return False
    return bool(repeating) and not any(
        rows[at][place].lower() in map(str.lower, _below(others, 0, place, None)) for place in repeating
    )


def _counts_columns(sheet: Sheet, at: int) -> bool:
    """Whether it is 0, 1, 2 as pandas heads an array, or years in a row, and no sample."""
    row = sheet.rows[at]
    if row == ["", "0"]:  # a series under its index
        return all(each[0] for each in sheet.rows[at + 1 :])
    whole = {place: int(cell) for place, cell in enumerate(row) if re.fullmatch(r"[0-9]{1,4}", cell)}
    numbers = list(whole.values())
    if len(numbers) < 2 or len(numbers) != sum(map(is_number, row)):
        return False
    steps = {after - before for before, after in pairwise(numbers)}
    are_years = len(steps) == 1 and 1800 <= numbers[0] < numbers[-1] <= 2100
    if not (are_years or (numbers[0] <= 1 and steps == {1})):
        return False
    if not all(_could_be_among(number, _below(sheet.rows, at, place)) for place, number in whole.items()):
        return True
    if numbers[0] or len(numbers) < _filled(row):
        return False
    if len(row) < 4 and all(row):
        raise UserError(
            f"{sheet.name}, line {sheet.lines[at]}: {', '.join(row)} could be headings or a sample. "
            "Give the columns names in the first line."
        )
    return True


def _could_be_among(number: int, cells: list[str]) -> bool:
    whole = [int(cell) for cell in cells if re.fullmatch(r"-?[0-9]{1,18}", cell)]
    if len(whole) < 2 or 2 * len(whole) < len(cells):
        return len(cells) < 2
    if 10 * len(set(whole)) < len(whole):
        return number in whole
    span = max(whole) - min(whole)
    return min(whole) - span <= number <= max(whole) + span
