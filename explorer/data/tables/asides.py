"""The rows of a sheet that are no samples: units, remarks, totals and other summaries."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from explorer.data.tables.cells import is_gap, is_missing, is_number, to_numbers

Row = list[str]

_DATE_START = re.compile(
    r"\d{1,4}[-/.:]\d{1,2}|\d{1,2}[- ][^\W\d]{3,9}\.?[- ]\d\d"
    r"|[^\W\d]{3}\w{0,6}\.? (\d{1,2},? )?\d{4}$"
)
_UNIT_NAME = (
    r"([nµμumcdhkMG]?(m|g|s|l|Pa|Hz|J|N|V|A|Wh?|B|bar|mol|cal)|°[CF]?|deg\w*|[KCFt%‰$€£Ω]|USD|EUR|GBP|pp[mb]|psi|rpm|dB"
    r"|in|ft|mi|lbs?|oz|mph|mmHg|(sq ?\.? ?)(ft|m)|h|d|(sec|min|hr|yr)s?|(second|minute|hour|day|month|year|unit)s?)"
    r"(\^?-?[23]|[²³])?"
)
_UNIT = re.compile(rf"[(\[].*[)\]]|(in |1/)?{_UNIT_NAME}([/·* ]{_UNIT_NAME})*", re.IGNORECASE)
_RULE = re.compile(r"[-=_:+]{3,}")
_REMARK_START = re.compile(r"[*†‡©]|#+\s|//|\(?\w\)\s|\[\d+\]|(sources?|(foot)?notes?|quelle)\b.{0,3}:", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub[- ]?)?totals?:?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"((.{1,40} )?(sub-?)?totals?( .{1,40})?|sum|summe|gesamt|insgesamt|average|avg\.?|mean|median|mittelwert|moyenne"
    r"|(min|max)(imum)?|count|sd|std\.?( ?dev\.?)?|stdev|standard deviation|variance)( ?\(.{1,20}\))?:?",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    """What is known of a sheet's columns, each by its place."""

    width: int
    measured: Collection[int]
    """Those that hold numbers or dates."""
    categories: Mapping[int, Collection[str]]
    """Of the others, words that are known to be data."""

    def values(self, row: Row) -> list[str]:
        """Its numbers and dates, where such belong."""
        return [cell for cell in self._measures(row) if is_value(cell)]

    def words(self, row: Row) -> list[str]:
        """Its words, where numbers or dates belong."""
        return [cell for cell in self._measures(row) if not is_value(cell)]

    def has_category(self, row: Row) -> bool:
        return any(cell in self.categories.get(at, ()) for at, cell in enumerate(row) if not is_missing(cell))

    def _measures(self, row: Row) -> list[str]:
        return [row[at] for at in self.measured if at < len(row) and not is_gap(row[at])]


def is_value(cell: str) -> bool:
    """Whether the cell is a number, or starts like a date."""
    return is_number(cell) or bool(_DATE_START.match(cell))


def is_unit(cell: str) -> bool:
    """Whether the cell is a unit of measure, or anything in brackets."""
    return bool(_UNIT.fullmatch(cell))


def is_subheading(row: Row, layout: Layout) -> bool:
    """Whether a row right under the headings gives units or the like, or only underlines them."""
    if all(_RULE.fullmatch(cell) for cell in row if cell):
        return True
    words = layout.words(row)
    if not words or layout.values(row) or layout.has_category(row):
        return False
    return all(map(is_unit, words)) or any(not re.search(r"\d", word) for word in words)


def is_remark(row: Row, layout: Layout) -> bool:
    """Whether it is a title, comment or footnote. A row that only lacks most of its values is none."""
    first, is_alone, is_ragged = row[0], not any(row[1:]), len(row) != layout.width
    if is_missing(first) or is_value(first) or first in layout.categories.get(0, ()):
        return False
    if _REMARK_START.match(first):
        return is_alone or is_ragged or (0 in layout.measured and not row[-1])
    if layout.width == 1:
        return False
    if not is_alone:  # a sentence that its commas have cut up
        return is_ragged and len(first.split()) > 2 and bool(layout.words(row)) and not layout.values(row)
    starts_with_number = bool(re.match(r"\W?\d", first))
    return (0 in layout.measured and not starts_with_number) or len(first.split()) >= (2 if is_ragged else 4)


def suspects_among(rows: list[Row], headings: Row) -> list[int]:
    """The few rows that need a closer look."""
    firsts = {row[0] for row in rows if not (row[0][:1].isdigit() and row[0][-1].isdigit())}
    telling, width = {"", headings[0], *filter(_SUMMARY.fullmatch, firsts)}, len(headings)
    return [at for at, row in enumerate(rows) if len(row) != width or not row[-1] or row[0] in telling]


def is_named_summary(row: Row, layout: Layout) -> bool:
    """Whether its label alone shows it to be a summary, whatever the other rows are."""
    if not (found := _summary_label(row)):
        return False
    at, label = found
    if at in layout.categories:
        return label not in layout.categories[at]
    return at in layout.measured or bool(_TOTAL.fullmatch(label))


def summaries(rows: list[Row], suspects: list[int], others: Collection[int], layout: Layout) -> set[int]:
    """The rows that sum up the samples. `others` are known to be neither.

    A label such as Average is a category instead if it recurs, or if samples follow it.
    """
    labels = {at: label for at in suspects if at not in others and (label := _summary_label(rows[at]))}
    found = set(_subtotals(rows, labels, layout))
    counts = Counter(label for at, label in labels.items() if at not in found)
    once = {at: label for at, label in labels.items() if counts[label] == 1}
    end = len(rows)
    while end and (end - 1 in others or end - 1 in found or end - 1 in once or _is_quartile(rows, end - 1, once)):
        end -= 1
    below = [at for at in range(end, len(rows)) if at not in others]
    if len(below) == 1 and rows[below[0]][0] in ("Max", "Min") and 0 not in layout.measured:  # someone's name
        below = []
    found |= {*below, *(at for at, (_, label) in once.items() if _TOTAL.fullmatch(label))}
    if end > 5 and _is_unnamed_total(rows[end - 1], rows[: end - 1], layout):
        found.add(end - 1)
    return found


def _is_unnamed_total(row: Row, above: list[Row], layout: Layout) -> bool:
    """With an empty first cell, a rough sum is enough, since rows may have been edited after it was worked out."""
    if not row[0] and _adds_up(row, above, layout, least=10, tolerance=0.5):
        return True
    return _adds_up(row, above, layout, least=2)


def _is_quartile(rows: list[Row], at: int, labelled: Collection[int]) -> bool:
    return rows[at][0] in ("25%", "50%", "75%") and any(at - back in labelled for back in (1, 2, 3))


def _summary_label(row: Row) -> tuple[int, str] | None:
    """Its place and text, in a row that has only numbers besides."""
    at, label = next((at, cell) for at, cell in enumerate(row) if cell)
    rest = [cell for cell in row[at + 1 :] if not is_missing(cell)]
    return (at, label) if _SUMMARY.fullmatch(label) and rest and all(map(is_number, rest)) else None


def _subtotals(rows: list[Row], labels: Mapping[int, tuple[int, str]], layout: Layout) -> Iterator[int]:
    start = 0
    for at, (_, label) in labels.items():
        if "total" in label.lower():
            if label.lower().startswith("sub") or _adds_up(rows[at], rows[start:at], layout, least=1):
                yield at
            start = at + 1


def _adds_up(row: Row, above: list[Row], layout: Layout, least: int, tolerance: float = 1e-4) -> bool:
    """Whether one of its numbers is the sum of those above, and more than `least` times their largest."""

    def is_sum(at: int, decimal: str) -> bool:
        for part in (above[-50:], above):  # the last rows nearly always settle it
            numbers = np.nan_to_num(to_numbers([each[at] for each in (*part, row) if at < len(each)], decimal))
            if len(numbers) < 2 or numbers[-1] <= least * abs(numbers[:-1]).max():
                return False
        return bool(np.isclose(numbers[-1], numbers[:-1].sum(), rtol=tolerance))

    return any(is_sum(at, decimal) for at in layout.measured if at < len(row) for decimal in ".,")
