"""Which of a sheet's columns hold the messages, their labels, or sentences and their translations."""

import re
from collections.abc import Sequence
from pathlib import Path

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.columns import MOST_CLASSES
from explorer.data.tables.headings import Body, body_of, heading_key, names_of, place_of, row_naming
from explorer.data.tables.sheets import SHEETS, Sheet, lines_left_out, read_sheet, read_text
from explorer.data.text.characters import one_line

# The likelier ones come first.
_LABEL_HEADINGS = ("label", "labels", "target", "class", "sentiment", "category", "intent", "topic", "spam", "y")
_TEXT_HEADINGS = ("text", "message", "review", "sentence", "comment", "tweet", "sms", "body", "content")
_PAIR_HEADINGS = ("source", "target", "input", "output", "from", "to", "sentence", "translation", "text")


def column_named(file: str, body: Body, name: str) -> int:
    """The index of the column with this name, in any spelling. It raises if there is none."""
    keys = list(map(heading_key, body.names))
    if heading_key(name) not in keys:
        raise UserError(f"{file} has no column called {name}. It has {listing(body.names, most=20)}.")
    return body.names.index(name) if name in body.names else keys.index(heading_key(name))


def column_holding(body: Body, labels: Sequence[str]) -> int:
    """The index of the column in which these labels come most often."""
    known = set(labels)
    counts = [sum(cell in known for cell in column) for column in body.columns]
    return counts.index(max(counts))


def message_body(sheet: Sheet, names: Sequence[str]) -> Body:
    """The rows of a sheet of labelled messages. `names` are the columns that have been chosen."""
    body = body_of(sheet, usual=(*names, *_LABEL_HEADINGS, *_TEXT_HEADINGS))
    _require_two(sheet.name, body, "a label and a message")
    return body


def text_column(body: Body, label: int | None) -> int:
    """The column of messages: the one with a telling heading, or else the one with the most text."""
    others = [at for at in range(len(body.names)) if at != label]
    sizes = {at: sum(map(len, set(body.columns[at]))) for at in others}
    # A column called review or comment may hold no more than a rating.
    worded = [at for at in others if 10 * sizes[at] >= max(sizes.values())]
    return min(worded, key=lambda at: (_rank(body.names[at], _TEXT_HEADINGS), -sizes[at]))


def label_column(file: str, body: Body, text: int) -> int:
    """The column of labels: the one with a telling heading, or else the only one that could hold classes."""
    others = [at for at in range(len(body.names)) if at != text]
    possible = [at for at in possible_labels(body, text) if 2 * sum(map(bool, body.columns[at])) > len(body.lines)]
    ranks = {at: _rank(body.names[at], _LABEL_HEADINGS) for at in others}
    best = min(others, key=lambda at: (ranks[at], at not in possible))
    rivals = [at for at in possible if ranks[at] == ranks[best]]
    if len(rivals) > 1:
        raise UserError(
            f"In {file}, {listing([body.names[at] for at in rivals], most=8)} could each be the label. "
            "Give one the heading “label”, or name it with --target."
        )
    return best


def possible_labels(body: Body, text: int) -> list[int]:
    """The columns, besides the text's, that could hold classes."""
    most = min(MOST_CLASSES, len(body.lines) / 2)
    return [at for at, column in enumerate(body.columns) if at != text and 2 <= len(set(column) - {""}) <= most]


def pair_body(sheet: Sheet, names: Sequence[str]) -> Body:
    """The rows of a sheet of sentence pairs.

    Headings are usual names, or bare words such as English above sentences.
    """
    body = body_of(sheet, usual=names)
    _require_two(sheet.name, body, "a sentence and its translation")
    if body.has_headings:
        return body
    rows = list(zip(*(column[:20] for column in body.columns), strict=True))
    at = next((at for at, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
    first, *rest = rows[at:]
    are_words = all(map(str.isidentifier, first)) and not any(all(map(str.isidentifier, row)) for row in rest)
    if not are_words and not set(map(heading_key, first)) <= {*_PAIR_HEADINGS, "id"}:
        return body
    notes = body.notes + lines_left_out(body.lines[:at], "what is above the headings")
    return Body(names_of(first), [column[at + 1 :] for column in body.columns], body.lines[at + 1 :], True, notes)


def pair_columns(body: Body) -> list[int]:
    """The first two columns, passing over those that never change or that number the rows while two others remain."""
    places = list(range(len(body.columns)))
    for is_useless in (lambda column: len(set(column)) == 1, _is_numbering):
        for at in list(places):
            if len(places) > 2 and is_useless(body.columns[at]):
                places.remove(at)
    return places[:2]


def read_messages(path: Path, column: str) -> tuple[list[str], tuple[str, ...]]:
    """The messages to answer, and notes. A sheet gives those of one column, and any other file its lines.

    `column` is the one that the network learnt from, if that is known.
    """
    if path.suffix.lower() not in SHEETS:
        text = read_text(path)
        return [line for line in text.content.split("\n") if line.strip()], text.notes
    sheet = read_sheet(path, spaces=False)
    name = _column_to_read(sheet, column)
    body = body_of(sheet, {name: ()}, sift=False)
    at = column_named(sheet.name, body, name)
    empty = [line for line, cell in zip(body.lines, body.columns[at], strict=True) if not cell]
    read = (f"Reads {body.names[at]} in {sheet.name}.",) if len(body.names) > 1 else ()
    return [one_line(cell) for cell in body.columns[at] if cell], read + body.notes + lines_left_out(
        empty, "rows without a message"
    )


def _column_to_read(sheet: Sheet, column: str) -> str:
    """A usual heading stands in only where the network's column had none, or where there is no other column."""
    is_single, is_named = all(len(row) == 1 for row in sheet.rows), column and place_of(column) is None
    if is_named and (not is_single or row_naming(sheet, [column]) is not None):
        return column
    top = sheet._replace(rows=sheet.rows[: 1 if is_single else 5])
    if usual := next((name for name in _TEXT_HEADINGS if row_naming(top, [name]) is not None), None):
        return usual
    if not is_single and not column:
        raise UserError(
            f"{sheet.name} has several columns. Give the one with the messages the heading “text”, "
            "or save a message on each line of a .txt file."
        )
    return "column 1" if is_single else column


def _rank(name: str, headings: Sequence[str]) -> tuple[int, int]:
    """Lowest for the first of these headings. One that is only a word of the name comes after them all."""
    key = heading_key(name)
    if key in headings:
        return 0, headings.index(key)
    return 1, next((at for at, each in enumerate(headings) if each == key.rpartition(" ")[2]), len(headings))


def _is_numbering(column: Sequence[str]) -> bool:
    """Of cells such as 17 or s017."""
    return all(re.fullmatch(r"[A-Za-z]{0,8}[-_#]?\d+", cell) for cell in column if cell)


def _require_two(file: str, body: Body, what: str) -> None:
    if sum(map(any, body.columns)) < 2:
        raise UserError(f"{file} has one column. Each line needs {what}, with a tab or comma between them.")
