"""Cutting a text into rows of cells."""

import csv
import io
import re
from collections import Counter
from itertools import dropwhile, islice

from explorer.core.errors import UserError

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""
NumberedRows = list[tuple[int, list[str]]]

_SEPARATORS = "\t;|,"
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_SPACED_CELL = re.compile(r'"[^"]*"(?!\S)|\S+')
_FIGURE = re.compile(r"[-+]?(\d{1,3}( \d{3})+|\d+|(?=[.,]\d))(\.\d*|,\d+)?([eE][-+]?\d+)?")

csv.field_size_limit(2**31 - 1)


def separator_of(text: str, spaces: bool) -> str:
    """The separator that the text declares, or else the one that cuts its first lines most evenly."""
    if declared := re.match(r'"?sep=([\t;|,])"?\n', text):
        return declared[1]
    lines = [*islice(filter(str.strip, io.StringIO(text[:200_000])), 1000)]
    lines = [*dropwhile(lambda line: line.startswith("#"), lines)][:300] or lines
    cuts = {each: list(csv.reader(lines, delimiter=each)) for each in _SEPARATORS}
    best = max(cuts, key=lambda each: (_regularity(cuts[each]), len(_quoted_cells("".join(lines), each))))
    if not spaces:
        return best
    if _is_column_of_decimals(lines):
        return ";"
    return SPACES if _is_spaced([_SPACED_CELL.findall(line) for line in lines], cuts[best]) else best


def split_rows(name: str, text: str, separator: str) -> NumberedRows:
    """Each row with its line. An empty line gives no row."""
    if separator == SPACES:
        return _split_at_spaces(name, text)
    return _with_corner(_split_at(name, text, separator), separator)


def _regularity(rows: list[list[str]]) -> float:
    """The share of rows that have the usual number of cells."""
    widths = Counter(map(len, rows))
    return max((count for width, count in widths.items() if width > 1), default=0) / max(1, len(rows))


def _share_of_figures(rows: list[list[str]]) -> float:
    found = [bool(_FIGURE.fullmatch(cell.strip())) for row in rows for cell in row]
    return sum(found) / max(1, len(found))


def _is_spaced(spaced: list[list[str]], otherwise: list[list[str]]) -> bool:
    """Whether cutting at spaces gives a better table than the best of the other separators."""
    if _regularity(spaced) <= 0.5 or _regularity(spaced) < _regularity(otherwise):
        return False
    if _regularity(otherwise) < 0.25:
        return _share_of_figures(spaced) >= _share_of_figures(otherwise)
    if _regularity(spaced) > _regularity(otherwise) and _share_of_figures(spaced[1:]) == 1:
        return True
    return 2 * sum(any(map(_is_several_figures, row)) for row in otherwise) > len(otherwise)


def _is_several_figures(cell: str) -> bool:
    return not _FIGURE.fullmatch(cell.strip()) and len(cell.split()) > 1 and _share_of_figures([cell.split()]) > 0.8


def _is_column_of_decimals(lines: list[str]) -> bool:
    """Under a single heading, the comma in 1,5 separates nothing."""
    if len(lines) < 2 or any(each in lines[0] for each in _SEPARATORS):
        return False
    return all(_FIGURE.fullmatch(line.strip(" \n")) for line in lines[1:])


def _quoted_cells(text: str, separator: str) -> list[str]:
    """Those that lie on one line."""
    edge = re.escape(separator)
    return re.findall(f'(?:^|(?<={edge})) *"((?:[^"\\n]++|"")*+)" *(?={edge}|$)', text, re.MULTILINE)


def _split_at(name: str, text: str, separator: str) -> NumberedRows:
    """Where every line is a whole row, a stray quotation mark is part of its cell and swallows no rows."""
    rows = [(number, line.split(separator)) for number, line in enumerate(text.split("\n"), 1) if line]
    if '"' not in text:
        return rows
    widths = [len(row) for _, row in rows if len(row) > 1 or row[0].strip()]
    is_even = len(set(dropwhile(lambda width: width == 1, widths))) == 1 and widths[-1] > 1
    if is_even and not any(separator in cell for cell in _quoted_cells(text, separator)):
        return [(number, [_unquoted(cell) if '"' in cell else cell for cell in row]) for number, row in rows]
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    try:
        return [(reader.line_num, row) for row in reader if row]
    except csv.Error as error:
        if separator == "\t" or is_even or max(widths) == 1:
            return rows
        raise UserError(f"{name}, line {reader.line_num}: a quotation mark is out of place ({error}).") from None


def _unquoted(cell: str) -> str:
    return cell.strip()[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell.strip()) else cell


def _split_at_spaces(name: str, text: str) -> NumberedRows:
    """A line of prose stays one cell. Nothing marks an empty cell here, so a row with too few is refused."""
    lines = text.split("\n")
    rows = [
        (number, list(map(_unquoted, _SPACED_CELL.findall(line))) if '"' in line else line.split())
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]
    if not (plain := [(number, row) for number, row in rows if not row[0].startswith("#")]):
        return rows
    width = Counter(len(row) for _, row in plain).most_common(1)[0][0]
    rows = _with_corner(rows, SPACES)
    even = {number for number, row in plain if len(row) == width}
    for at, (number, row) in enumerate(rows):
        line = lines[number - 1].strip()
        if line.startswith("#"):
            is_heading = row[0] == "#" and len(row) == width + 1 and number + 1 == plain[0][0]  # as NumPy writes it
            rows[at] = number, row[1:] if is_heading else [line]
        elif len(row) != width:
            aligned = re.split(r"\s{2,}|\t", line)
            is_prose = _share_of_figures([row]) <= 0.5 and not {number - 1, number + 1} <= even
            if len(aligned) != width and not is_prose:
                raise UserError(
                    f"{name}, line {number} has {len(row)} cells between spaces, but most lines have {width}. "
                    "Write NA for a missing value, and put quotation marks around one that contains a space."
                )
            rows[at] = number, aligned if len(aligned) == width else [line]
    return rows


def _with_corner(rows: NumberedRows, separator: str) -> NumberedRows:
    """R writes no heading, not even an empty one, above the names of the rows."""
    if len(rows) < 3 or len(rows[0][1]) < 2 or rows[1][0] != rows[0][0] + 1:
        return rows
    (number, heading), *body = rows
    if not all(len(row) == len(heading) + 1 and row[-1] for _, row in body):
        return rows
    names = [row[0] for _, row in body]
    are_numbers = all(name.isdigit() for name in names) and (separator != "," or names[:2] == ["1", "2"])
    are_words = separator in (SPACES, "\t") and not any(map(_FIGURE.fullmatch, names))
    is_unnamed = (are_numbers or are_words) and len(set(names)) == len(names)
    return [(number, ["", *heading]), *body] if is_unnamed else rows
