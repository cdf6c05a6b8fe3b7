"""The three kinds of text data: running text, sentence pairs and labelled messages.

Each reader takes the `stored` schema of weights that go on learning, and then applies it instead of inferring one.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from explorer.core.errors import UserError
from explorer.core.wording import listing, plural
from explorer.data.columns import MOST_CLASSES, Column, category_key
from explorer.data.dataset import Dataset, Keys, Schema, Split, SplitKeys
from explorer.data.folders import files_in, natural_order
from explorer.data.schemas import MessageSchema, PairSchema, TextSchema
from explorer.data.splitting import Parts, divide, keys_of
from explorer.data.tables.fields import label_of
from explorer.data.tables.sheets import Sheet, Text, read_text, require_small
from explorer.data.tables.targets import AS_CLASSES
from explorer.data.text import text_columns
from explorer.data.text.characters import (
    END,
    as_sentence,
    decode,
    encode,
    encode_rows,
    known_part,
    one_line,
    vocabulary_of,
)
from explorer.data.text.passages import held_out_end, passages_of

TEXT_FILES = (".txt", ".md", ".text", ".rst", ".tex")
SHORTEST_TEXT, LONGEST_SENTENCE, LONGEST_MESSAGE = 100, 255, 512
_NO_KEYS = np.empty(0, np.uint64)


def text_files(folder: Path) -> list[Path]:
    """The text files in a folder, at any depth."""
    return [path for path in files_in(folder) if path.suffix.lower() in TEXT_FILES]


def read_running_text(path: Path) -> Text:
    """The text of one file, or of a folder's text files in the order of their names."""
    if not path.is_dir():
        return read_text(path)
    if not (files := text_files(path)):
        raise UserError(f"{path.name} has no text files. They end in {', '.join(TEXT_FILES)}.")
    require_small(path.name, sum(each.stat().st_size for each in files))
    texts = list(map(read_text, files))
    notes = [note for text in texts for note in text.notes]
    if len(notes) > 3:
        notes[2:] = [f"{len(notes) - 2} more files are not UTF-8."]
    return Text("\n\n".join(text.content for text in texts), tuple(notes))


def running_text(source: str, given: Text | str, stored: Schema | None = None) -> Dataset:
    """The dataset of a running text.

    Each character is a sample, whose target is the next. The last tenth validates, and no copy of it trains.
    """
    text, notes = given if isinstance(given, Text) else Text(given)
    if stored:
        text, remark = known_part(text, stored.vocabulary)
        notes = (*notes, remark)
    found = vocabulary_of(text)
    if len(text) < SHORTEST_TEXT or len(found) < 2:
        raise UserError(
            f"The text has {plural(len(text), 'character')}, of {plural(len(found), 'kind')}. "
            f"Training needs at least {SHORTEST_TEXT}, of 2 kinds."
        )
    schema = replace(stored, source=source) if stored else TextSchema(source, tuple(found), (1,), vocabulary=found)
    passages = passages_of(text)
    if chosen := held_out_end(passages):
        train, validation = map(passages.text, chosen)
        keys = SplitKeys(passages.keys[chosen[0]], passages.keys[chosen[1]], _NO_KEYS)
        if copied := len(text) - len(train) - len(validation):
            notes = (*notes, f"Left out {plural(copied, 'character')} in copies of held-out passages.")
    else:
        train, validation = text[: len(text) * 9 // 10], text[len(text) * 9 // 10 :]
        keys = SplitKeys(passages_of(train).keys, passages_of(validation).keys, _NO_KEYS)
        if validation in train:
            notes = (*notes, "The text repeats itself throughout, so its score shows only how well it is memorised.")
    splits = (_steps(part, schema.vocabulary) for part in (train, validation))
    return Dataset(schema, next(splits), next(splits), None, notes=tuple(filter(None, notes)), keys=keys)


def without_passages(dataset: Dataset, seen: Keys) -> Dataset | None:
    """A running text without the held-out passages that have these keys. None if no others remain."""
    vocabulary, validation = dataset.schema.vocabulary, dataset.validation
    passages = passages_of(decode([*validation.inputs.tolist(), validation.targets[-1]], vocabulary))
    unseen = ~passages.copies(np.isin(passages.keys, seen))
    if unseen.all():
        return dataset
    if len(text := passages.text(unseen)) < 2:
        return None
    note = f"Left {plural(validation.size + 1 - len(text), 'character')} out of the score: the weights have seen them."
    keys = dataset.keys and dataset.keys._replace(validation=passages.keys[unseen])
    return replace(dataset, validation=_steps(text, vocabulary), keys=keys, notes=(*dataset.notes, note))


def sentence_pairs(source: str, sheet: Sheet, stored: Schema | None = None) -> Dataset:
    """The dataset of a sheet of sentence pairs. A sentence stays in one split with all its translations."""
    names = [column.name for column in stored.columns] if stored else []
    body = text_columns.pair_body(sheet, names)
    places = [text_columns.column_named(sheet.name, body, name) for name in names] or text_columns.pair_columns(body)
    rows = list(zip(*(map(one_line, body.columns[at]) for at in places), strict=True))
    whole = [row for row in rows if all(row)]
    if not whole:
        raise UserError(f"{sheet.name} has no row with both a sentence and its translation.")
    kept = [row for row in whole if max(map(len, row)) <= LONGEST_SENTENCE]
    notes = [
        *body.notes,
        _left_out(len(rows) - len(whole), "with an empty cell"),
        _left_out(len(whole) - len(kept), f"of over {LONGEST_SENTENCE} characters"),
    ]
    columns = tuple(Column(body.names[at]) for at in places) if len(body.names) > 2 else ()
    if columns:
        notes.insert(0, f"Translates {columns[0].name} into {columns[1].name}, and reads no other column.")
    dataset = pairs_of(source, kept, notes, stored)
    return dataset if stored else replace(dataset, schema=replace(dataset.schema, columns=columns))


def pairs_of(
    source: str, pairs: Sequence[tuple[str, ...]], notes: Sequence[str] = (), stored: Schema | None = None
) -> Dataset:
    """The dataset of these sentence pairs. With a `stored` schema, those that do not fit it are left out."""
    if stored:
        fitting = [pair for pair in pairs if _fits(pair, stored)]
        why = "that the network cannot read, being too long or having new characters"
        pairs, notes = fitting, [*notes, _left_out(len(pairs) - len(fitting), why)]
    parts = divide(keys := keys_of(pair[0] for pair in pairs))
    sides = list(zip(*pairs, strict=True))
    if stored:
        schema = replace(stored, source=source)
    else:
        vocabulary = END + vocabulary_of("".join(map("".join, sides)))
        lengths = tuple(1 + max(map(len, side)) for side in sides)
        schema = PairSchema(source, tuple(vocabulary), lengths, vocabulary=vocabulary)
    encoded = (encode_rows(side, schema.vocabulary, length) for side, length in zip(sides, schema.shape, strict=True))
    return Dataset(schema, *parts.of(Split(*encoded)), notes=tuple(filter(None, notes)), keys=parts.select(keys))


def labelled_messages(
    source: str, sheet: Sheet, targets: Sequence[str] = (), inputs: Sequence[str] = (), stored: Schema | None = None
) -> Dataset:
    """The dataset of a sheet of labelled messages.

    `targets` and `inputs` name the column of labels and the one of messages. It chooses those that are not given.
    """
    if stored:
        targets, inputs = [each.name for each in stored.targets], [each.name for each in stored.columns]
    if len(targets) > 1 or len(inputs) > 1:
        raise UserError("A text classifier reads one column of messages, and learns one column of labels.")
    targets = [name.removesuffix(AS_CLASSES) for name in targets]
    body = text_columns.message_body(sheet, [*targets, *inputs])
    label = text_columns.column_named(sheet.name, body, targets[0]) if targets else None
    if stored and not targets:  # only its classes were stored
        label = text_columns.column_holding(body, stored.labels)
    text = text_columns.column_named(sheet.name, body, inputs[0]) if inputs else text_columns.text_column(body, label)
    label = text_columns.label_column(sheet.name, body, text) if label is None else label

    names = {cell: label_of(cell) for cell in set(body.columns[label])}
    if stored:  # version 1 has classes such as 1.0
        trained = {label_of(name): name for name in stored.labels}
        names = {cell: cell if cell in stored.labels else trained.get(name, name) for cell, name in names.items()}
    labels = map(names.__getitem__, body.columns[label])
    rows = [row for row in zip(labels, map(one_line, body.columns[text]), strict=True) if all(row)]
    notes = [*body.notes, _left_out(len(body.lines) - len(rows), "with an empty cell")]
    if stored:
        schema = replace(stored, source=source)
    else:
        schema = _message_schema(source, sheet.name, rows, body.names[label], body.names[text])
    dataset = _messages(schema, rows, notes)
    possible = tuple(body.names[at] + AS_CLASSES for at in text_columns.possible_labels(body, text))
    return replace(dataset, possible_targets=possible if len(possible) > 1 else ())


def _message_schema(source: str, file: str, rows: Sequence[tuple[str, str]], label: str, text: str) -> Schema:
    classes = tuple(sorted(sorted({each for each, _ in rows}), key=natural_order))
    if not 2 <= len(classes) <= min(MOST_CLASSES, len(rows) / 2):
        raise UserError(
            f"{file} has {plural(len(classes), 'different label')} in {label}, for {plural(len(rows), 'message')}. "
            "It needs a column of two or more labels that recur, such as spam and ham."
        )
    vocabulary = END + vocabulary_of("".join(message for _, message in rows))
    length = int(np.clip(np.percentile([len(message) for _, message in rows], 95), 16, LONGEST_MESSAGE))
    columns, targets = (Column(text),), (Column(label, classes),)
    return MessageSchema(source, classes, (length,), vocabulary=vocabulary, columns=columns, targets=targets)


def _messages(schema: Schema, rows: Sequence[tuple[str, str]], notes: list[str]) -> Dataset:
    numbers, counts = {label: at for at, label in enumerate(schema.labels)}, Counter(label for label, _ in rows)
    if new := [label for label in counts if label not in numbers]:
        count, why = sum(counts[label] for label in new), f"labelled {_quoted(new)}, for which the network has no class"
        if 2 * count > len(rows):
            raise UserError(f"Most messages are {why}. Choose the data again to train on them afresh.")
        rows, notes = [row for row in rows if row[0] in numbers], [*notes, _left_out(count, why)]
    notes = [*notes, *_doubts_about(counts)]

    targets = np.array([numbers[label] for label, _ in rows], np.int64)
    keys = keys_of(text[:LONGEST_MESSAGE] for _, text in rows)
    texts, remark = _known_parts([text for _, text in rows], schema.vocabulary)
    everything = Split(encode_rows(texts, schema.vocabulary, schema.shape[0]), targets)
    parts, copies = _without_copies(divide(keys, targets), keys_of(text[: schema.shape[0]] for text in texts))
    notes += [remark, _left_out(copies, "that the network could not tell from a training message")]
    return Dataset(schema, *parts.of(everything), notes=tuple(filter(None, notes)), keys=parts.select(keys))


def _doubts_about(counts: Counter[str]) -> list[str]:
    """Labels that look like slips."""
    doubts, spellings = [], Counter(map(category_key, counts))
    if lone := [label for label, count in counts.items() if count == 1]:
        doubts.append(f"Only one message is labelled {_quoted(lone)}. Check the spelling.")
    if alike := sorted(label for label in counts if spellings[category_key(label)] > 1):
        doubts.append(f"{_quoted(alike)} are separate classes. Check the spelling.")
    return doubts


def _known_parts(texts: list[str], vocabulary: str) -> tuple[list[str], str]:
    """Each as it would be read at prediction, and a sentence that names the characters dropped."""
    if set(vocabulary_of("".join(texts))) <= set(vocabulary):
        return texts, ""
    texts = [as_sentence(text, vocabulary) for text in texts]
    return [known_part(text, vocabulary)[0] for text in texts], known_part("".join(texts), vocabulary)[1]


def _without_copies(parts: Parts, as_read: Keys) -> tuple[Parts, int]:
    """Leaves out, and counts, the held-out messages that differ from a training one only past what is read."""
    validation, test = (rows[~np.isin(as_read[rows], as_read[parts.train])] for rows in parts[1:])
    kept = Parts(parts.train, validation if len(validation) else parts.validation, test)
    return kept, sum(map(len, parts)) - sum(map(len, kept))


def _steps(text: str, vocabulary: str) -> Split:
    numbers = encode(text, vocabulary)
    return Split(numbers[:-1], numbers[1:])


def _fits(pair: tuple[str, ...], stored: Schema) -> bool:
    is_short = all(len(side) < length for side, length in zip(pair, stored.shape, strict=True))
    return is_short and all(character in stored.vocabulary for character in "".join(pair))


def _quoted(labels: Sequence[str]) -> str:
    return listing([f"“{label[:40]}”" for label in labels])


def _left_out(count: int, why: str) -> str:
    return f"Left out {plural(count, 'row')} {why}." if count else ""
