"""The three kinds of text data: running text, sentence pairs and labelled messages."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from explorer.data.characters import END, encode, encode_rows, one_line, vocabulary_of
from explorer.data.columns import MOST_CLASSES, categories_of, category_numbers
from explorer.data.dataset import DataChoice, Dataset, Kind, Split
from explorer.data.folders import files_in
from explorer.data.sheets import Sheet, read_text, require_small
from explorer.data.splitting import divide, keys_of
from explorer.errors import UserError
from explorer.wording import listing, plural

TEXT_FILES = (".txt", ".md", ".text", ".rst", ".tex")
SHORTEST_TEXT, LONGEST_SENTENCE, LONGEST_MESSAGE = 100, 255, 512
_HEADINGS = frozenset({"source", "target", "input", "output", "from", "to", "sentence", "translation", "text"})


def text_files(folder: Path) -> list[Path]:
    return [path for path in files_in(folder) if path.suffix.lower() in TEXT_FILES]


def read_running_text(path: Path) -> str:
    """Of one file, or of a folder's text files in the order of their names."""
    if not path.is_dir():
        return read_text(path)
    if not (files := text_files(path)):
        raise UserError(f"{path.name} has no text files. They end in {', '.join(TEXT_FILES)}.")
    require_small(path.name, sum(each.stat().st_size for each in files))
    return "\n\n".join(map(read_text, files))


def running_text(source: str, text: str) -> Dataset:
    """Each character is a sample, whose target is the next. The last tenth validates."""
    vocabulary = vocabulary_of(text)
    if len(text) < SHORTEST_TEXT or len(vocabulary) < 2:
        raise UserError(
            f"The text has {plural(len(text), 'character')}, of {plural(len(vocabulary), 'kind')}. "
            f"Training needs at least {SHORTEST_TEXT}, of 2 kinds."
        )
    train, validation = (
        Split(part[:-1], part[1:]) for part in np.split(encode(text, vocabulary), [len(text) * 9 // 10])
    )
    choice = DataChoice(source, tuple(vocabulary), (1,), kind=Kind.TEXT, vocabulary=vocabulary)
    return Dataset(choice, train, validation, None)


def sentence_pairs(source: str, sheet: Sheet) -> Dataset:
    """A sentence with several translations stays in one split with all of them."""
    worded = [column for column in sheet.columns if not _is_numbering(column)]
    columns = worded if len(worded) > 1 else sheet.columns
    _require_two(sheet, columns, "a sentence and its translation")
    rows = [tuple(map(one_line, row)) for row in zip(*columns[:2], strict=True)]
    rows = rows[_has_headings(rows) :]
    whole = [row for row in rows if all(row)]
    kept = [row for row in whole if max(map(len, row)) <= LONGEST_SENTENCE]
    notes = [
        f"Only the first two of {len(columns)} columns are read." * (len(columns) > 2),
        _left_out(len(rows) - len(whole), "with an empty cell"),
        _left_out(len(whole) - len(kept), f"of over {LONGEST_SENTENCE} characters"),
    ]
    return pairs_of(source, kept, notes)


def pairs_of(source: str, pairs: Sequence[tuple[str, ...]], notes: Sequence[str] = ()) -> Dataset:
    parts = divide(keys := keys_of(pair[0] for pair in pairs))
    sides = list(zip(*pairs, strict=True))
    vocabulary = END + vocabulary_of("".join(map("".join, sides)))
    shape = tuple(1 + max(map(len, side)) for side in sides)
    everything = Split(*(encode_rows(side, vocabulary, length) for side, length in zip(sides, shape, strict=True)))
    choice = DataChoice(source, tuple(vocabulary), shape, kind=Kind.PAIRS, vocabulary=vocabulary)
    return Dataset(choice, *parts.of(everything), notes=tuple(filter(None, notes)), keys=parts.select(keys))


def labelled_messages(source: str, sheet: Sheet) -> Dataset:
    rows = _labels_and_messages(sheet)
    kept = [row for row in rows if all(row)]
    labels, texts = [label for label, _ in kept], [one_line(text) for _, text in kept]
    classes = categories_of(labels)
    if not 2 <= len(classes) <= min(MOST_CLASSES, len(labels) / 2):
        raise UserError(
            f"{sheet.name} has {plural(len(classes), 'different label')} for {plural(len(labels), 'message')}. "
            "It needs a column of two or more labels that recur, such as spam and ham."
        )
    targets = category_numbers(labels, classes)
    vocabulary = END + vocabulary_of("".join(texts))
    length = int(np.clip(np.percentile(list(map(len, texts)), 95), 16, LONGEST_MESSAGE))
    choice = DataChoice(source, classes, (length,), kind=Kind.MESSAGES, vocabulary=vocabulary)
    # Only what the network reads can tell two messages apart.
    parts = divide(keys := keys_of(text[:length] for text in texts), targets)
    notes = [_left_out(len(rows) - len(kept), "with an empty cell")]
    if lone := [f"“{classes[each]}”" for each in np.flatnonzero(np.bincount(targets) == 1)]:
        notes.append(f"Only one message is labelled {listing(lone)}. Check the spelling.")
    everything = Split(encode_rows(texts, vocabulary, length), targets)
    return Dataset(choice, *parts.of(everything), notes=tuple(filter(None, notes)), keys=parts.select(keys))


def _labels_and_messages(sheet: Sheet) -> list[tuple[str, str]]:
    """The messages are the column with the most text, and the labels the one that varies least, yet varies."""

    def variety(column: Sequence[str]) -> tuple[bool, int]:
        count = len(set(column[1:]) - {""})
        return count < 2, count

    columns = [column for column in sheet.columns if 2 * sum(map(bool, column)) > len(column)]
    _require_two(sheet, columns, "a label and a message")
    texts = max(columns, key=lambda column: sum(map(len, set(column))))
    labels = min((column for column in columns if column is not texts), key=variety)
    has_heading = Counter(map(str.casefold, labels))[labels[0].casefold()] == 1
    return list(zip(labels, texts, strict=True))[has_heading:]


def _require_two(sheet: Sheet, columns: Sequence[object], what: str) -> None:
    if len(columns) < 2:
        raise UserError(f"{sheet.name} has one column. Each line needs {what}, with a tab or comma between them.")


def _has_headings(rows: Sequence[tuple[str, ...]]) -> bool:
    """Usual names, or two bare words such as English and French above sentences."""
    are_words = [all(map(str.isidentifier, row)) for row in rows[:20]]
    return {cell.lower() for cell in rows[0]} <= _HEADINGS or (are_words[0] and not any(are_words[1:]))


def _is_numbering(column: Sequence[str]) -> bool:
    return all(cell.isdigit() for cell in column[1:])


def _left_out(count: int, why: str) -> str:
    return f"Left out {plural(count, 'row')} {why}." if count else ""
