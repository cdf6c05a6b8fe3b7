"""A workbook's merged cells, of which the file holds only the top left one."""

from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from explorer.core.wording import listing

Place = tuple[int, int]
"""A cell's row and column, from 0."""
Ranges = list[tuple[Place, Place]]
"""The first and last place of each merged cell."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def fill_merged(rows: list[list[str]], start: Place, merged: Ranges) -> tuple[str, ...]:
    """Gives a merged cell's value to each of its rows, and returns notes. `start` is the place of `rows[0][0]`.

    The value stays in its first column, so that a title is still one cell.
    """
    wide = set()
    for (top, left), (bottom, right) in merged:
        first, column = top - start[0], left - start[1]
        if not (0 <= first < len(rows) and 0 <= column < len(rows[first]) and (value := rows[first][column])):
            continue
        for row in rows[first + 1 : bottom - start[0] + 1]:
            row[column] = value
        if right > left and sum(map(bool, rows[first])) > 1:
            wide.add(top + 1)
    if not wide:
        return ()
    lines = f"{'line' if len(wide) == 1 else 'lines'} {listing(list(map(str, sorted(wide))))}"
    return (f"A cell that is merged across columns counts only for the first of them ({lines}).",)


def merged_in_ods(path: Path, title: str) -> Ranges:
    """The merged ranges of one sheet of an OpenDocument file, for which calamine gives none."""
    with ZipFile(path) as archive:
        content = archive.read("content.xml")
    if b"-spanned=" not in content:
        return []
    sheets = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    rows = (row for each in sheets if each.get(f"{_TABLE}name") == title for row in each.iter(f"{_TABLE}table-row"))
    merged, top = [], 0
    for row in rows:
        left = 0
        for cell in row:
            height, width = _how_many(cell, "rows-spanned"), _how_many(cell, "columns-spanned")
            if height * width > 1:
                merged.append(((top, left), (top + height - 1, left + width - 1)))
            left += _how_many(cell, "columns-repeated")
        top += _how_many(row, "rows-repeated")
    return merged


def _how_many(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
