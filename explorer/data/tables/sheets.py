"""Text files and spreadsheets as people save them."""

from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import chardet
from python_calamine import CalamineError, CalamineWorkbook

from explorer.core.errors import UserError
from explorer.core.wording import bytes_text, listing
from explorer.data.tables.merged_cells import fill_merged, merged_in_ods
from explorer.data.tables.separators import NumberedRows, separator_of, split_rows
from explorer.data.text.characters import normalised

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SHEETS = (".csv", ".tsv", ".tab", *WORKBOOKS)
LARGEST_TEXT = 250_000_000
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


class Text(NamedTuple):
    """The decoded content of a text file."""

    content: str
    notes: tuple[str, ...] = ()
    """What was assumed in reading it."""


class Sheet(NamedTuple):
    """The rows of cells in a workbook's sheet or a text file."""

    name: str
    rows: list[list[str]]
    """All that hold anything, titles and footnotes too. They may differ in length."""
    lines: list[int]
    """Each row's line in the file."""
    separator: str = ""
    notes: tuple[str, ...] = ()
    """What was assumed in reading it."""
    text: str = ""
    """What it was cut from, unless it is a workbook."""

    def uncut(self) -> "Sheet":
        """For a file that turns out to have one column, and so no separator."""
        if not self.text:
            return self
        whole = self.text.split("\n")
        pairs = zip(self.rows, self.lines, strict=True)
        return self._replace(rows=[[whole[line - 1].strip()] if any(row[1:]) else row for row, line in pairs])


def require_small(name: str, size: int) -> None:
    """Refuses a size in bytes that is over the limit for text."""
    if size > LARGEST_TEXT:
        raise UserError(f"{name} holds {bytes_text(size)}; the limit is {bytes_text(LARGEST_TEXT)}.")


def read_text(path: Path) -> Text:
    """A file in UTF-8, UTF-16 or Windows-1252, with any system's line ends."""
    try:
        require_small(path.name, path.stat().st_size)
        if path.is_char_device():
            raise UserError(f"{path} is not an ordinary file.")
        data = path.read_bytes()
        encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
        text = data.decode(encoding) if encoding else "\0"
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror or error}.") from None
    except UnicodeDecodeError:
        text = "\0"
    if not encoding or "\0" in text:
        raise UserError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252, or it holds NUL characters. "
            "Save it again as UTF-8."
        )
    is_usual = encoding.lower().startswith(("ascii", "utf-8"))
    notes = () if is_usual else (f"{path.name} is read as {encoding.replace('utf', 'UTF')}.",)
    return Text(normalised(text.replace("\r\n", "\n").replace("\r", "\n")), notes)


def read_sheet(path: Path, spaces: bool = True) -> Sheet:
    """The sheet in a workbook or a text file. `spaces` allows those as the separator, which does not suit sentences."""
    if path.suffix.lower() in WORKBOOKS:
        return _read_workbook(path)
    text = read_text(path)
    sheet = parse_sheet(path.name, text.content, spaces)
    return sheet._replace(notes=text.notes + sheet.notes)


def parse_sheet(name: str, text: str, spaces: bool = True) -> Sheet:
    """The text cut into rows of cells, by the separator that it turns out to have."""
    separator = separator_of(text, spaces)
    return _sheet_of(name, split_rows(name, text, separator))._replace(separator=separator, text=text)


def lines_left_out(lines: list[int], what: str) -> tuple[str, ...]:
    """A note that names these lines, if there are any."""
    if not lines:
        return ()
    return (f"Left out {what} ({'line' if len(lines) == 1 else 'lines'} {listing(list(map(str, lines)))}).",)


def _read_workbook(path: Path) -> Sheet:
    """Its first sheet that has anything in it, without the empty columns on the left."""

    def text(cell: object) -> str:
        return normalised(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))

    try:
        require_small(path.name, 5 * path.stat().st_size)
        with CalamineWorkbook.from_path(path) as book:
            titles = book.sheet_names
            is_ods = path.suffix.lower() == ".ods"
            pages = (book.get_sheet_by_name(title, load_merged_cells=not is_ods) for title in titles)
            if not (page := next((each for each in pages if each.start), None)) or not page.start:
                raise UserError(f"{path.name} is empty.")
            rows = [list(map(text, row)) for row in page.to_python()]
            merged = merged_in_ods(path, page.name) if is_ods else page.merged_cell_ranges
    except (OSError, ValueError, KeyError, BadZipFile, ParseError, CalamineError) as error:
        raise UserError(f"{path.name} cannot be read as a workbook: {error}.") from None
    merges = fill_merged(rows, page.start, merged)
    sheet = _sheet_of(path.name, list(enumerate(rows, page.start[0] + 1)))
    notes = (f"Of {len(titles)} sheets, only “{page.name}” is read.",) if len(titles) > 1 else ()
    return sheet._replace(notes=notes + merges + sheet.notes)


def _sheet_of(name: str, numbered: NumberedRows) -> Sheet:
    rows, lines, empty = [], [], []
    for line, row in numbered:
        row[:] = map(str.strip, row)
        if not any(row):
            empty.append(line)
        elif not row[0].startswith("```") or len(row) > 1:
            rows.append(row)
            lines.append(line)
    if not rows:
        raise UserError(f"{name} is empty.")
    return Sheet(name, rows, lines, notes=lines_left_out([each for each in empty if each > lines[0]], "empty rows"))
