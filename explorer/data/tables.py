"""A table as samples: some columns are read, and others predicted."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from explorer.data.cells import is_missing
from explorer.data.columns import MOST_CLASSES, Column, categories_of, category_numbers
from explorer.data.dataset import DataChoice, Dataset, Kind, Split
from explorer.data.fields import Field, Table, table_of
from explorer.data.headings import heading_key
from explorer.data.sheets import Sheet
from explorer.data.splitting import Rows, divide, keys_of
from explorer.errors import UserError
from explorer.wording import listing, plural

AS_CLASSES, AS_NUMBER = ":classes", ":number"
"""After a target's name, these settle what a column of whole numbers is."""
MOST_CATEGORIES, MOST_VALUES = 100, 500_000_000
MISSING = "(missing)"

_FEWEST_VALUES_OF_A_NUMBER = 11
_TARGET_NAMES = ("target", "label", "class", "species", "outcome", "category", "y")
_ID = re.compile(r"(.* )?id|row ?(id|no|number)?|index|unnamed.*")


def table_dataset(
    source: str, table: Table, wanted: Sequence[str], inputs: Sequence[str] = (), heads: int = 1
) -> Dataset:
    """Without `inputs`, it reads every other column that can be learnt from."""
    fields, targets = zip(*(_target(table, name) for name in _target_names(table, wanted, heads)), strict=True)
    others = [field for field in table.fields if field.name not in (each.name for each in fields)]
    useless = {} if inputs else {field.name: why for field in others if (why := why_useless(field))}
    read = [table.named(name) for name in inputs] or [field.checked() for field in others if field.name not in useless]
    if not read:
        raise UserError(
            f"{table.name} has no column of numbers or categories to learn {fields[0].name} from. "
            "For text, use the text classifier."
        )

    truths = np.stack([_truths(*pair) for pair in zip(fields, targets, strict=True)], axis=1)
    rows = np.flatnonzero(~np.isnan(truths).any(axis=1))
    parts = divide(keys := _keys(read, rows), truths[rows, 0].astype(np.intp) if targets[0].categories else None)
    learnt_from = rows[parts.train]
    columns = tuple(fitted(field, learnt_from) for field in read)
    targets = tuple(
        each if each.categories else fitted(field, learnt_from) for field, each in zip(fields, targets, strict=True)
    )
    scaled = (truths - [each.mean for each in targets]) / [each.deviation for each in targets]
    everything = Split(encoded(read, columns), scaled.astype(np.float32)).part(rows)

    choice = DataChoice(
        source, targets[0].categories, everything.inputs.shape[1:], kind=Kind.TABLE, columns=columns, targets=targets
    )
    notes = [f"Left out {name}, {why}." for name, why in useless.items()]
    if unanswered := len(truths) - len(rows):
        notes.append(f"Left out {plural(unanswered, 'row')} without {listing([each.name for each in targets])}.")
    return Dataset(
        choice,
        *parts.of(everything),
        notes=tuple(notes),
        possible_targets=possible_targets(table),
        keys=parts.select(keys),
    )


def table_like(source: str, sheet: Sheet, schema: DataChoice) -> Dataset:
    """A table's samples, read and scaled by a stored schema."""
    table = table_of(sheet, [each.name for each in schema.columns])
    read = [table.named(each.name) for each in schema.columns]
    truths = np.stack([_truths(table.named(each.name), each) for each in schema.targets], axis=1)
    rows = np.flatnonzero(~np.isnan(truths).any(axis=1))
    parts = divide(keys := _keys(read, rows), truths[rows, 0].astype(np.intp) if schema.labels else None)
    scaled = (truths - [each.mean for each in schema.targets]) / [each.deviation for each in schema.targets]
    everything = Split(encoded(read, schema.columns), scaled.astype(np.float32)).part(rows)
    choice = replace(schema, source=source)
    return Dataset(choice, *parts.of(everything), possible_targets=possible_targets(table), keys=parts.select(keys))


def target_name(column: Column) -> str:
    return column.name + (AS_CLASSES if column.categories else AS_NUMBER)


def possible_targets(table: Table) -> tuple[str, ...]:
    def ways(field: Field) -> list[str]:
        few = len(set(field.cells[:5000])) <= min(MOST_CATEGORIES, len(field.cells) / 2)
        return [AS_NUMBER] * (field.numbers is not None) + [AS_CLASSES] * (
            few and (field.numbers is None or _are_whole(field))
        )

    return tuple(field.name + way for field in table.fields for way in ways(field))


def why_useless(field: Field) -> str | None:
    numbers, count = field.numbers, len(field.cells)
    if numbers is not None and np.isnan(numbers).all():
        return "which is empty"
    counts_up = numbers is not None and count > 20 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    is_named_so = _ID.fullmatch(heading_key(field.name)) or re.search("[a-z]I[dD]$", field.name)
    if (is_named_so and 2 * len(set(field.cells)) > count) or (
        counts_up and re.fullmatch(r"column 1|no\.?|#|nr\.?", field.name.lower())
    ):
        return "which only numbers the rows"
    if (
        numbers is None
        and not field.trouble
        and len(set(map(str.lower, set(field.cells)))) > min(MOST_CATEGORIES, max(10, count / 2))
    ):
        return "which has too many different values to be categories"
    return None


def fitted(field: Field, rows: Rows) -> Column:
    """What these rows alone say of its scale or its categories."""
    if field.numbers is None:
        return Column(field.name, categories_of(_words(field, rows)))
    known = field.numbers[rows][~np.isnan(field.numbers[rows])]
    mean, deviation = (float(known.mean()), float(known.std())) if len(known) else (0, 1)
    return Column(field.name, (), mean, deviation or 1, has_gaps=len(known) < len(rows))


def encoded(fields: Sequence[Field], columns: Sequence[Column]) -> NDArray[np.float32]:
    """A missing number is the mean, and an unknown category is none of them."""
    count, width = len(fields[0].cells), sum(column.width for column in columns)
    if count * width > MOST_VALUES:
        raise UserError(
            f"With a place for each category, the table has {count * width:,} values; the limit is {MOST_VALUES:,}."
        )
    values, start = np.zeros((count, width), np.float32), 0
    for field, column in zip(fields, columns, strict=True):
        if column.categories:
            places = category_numbers(_words(field), column.categories)
            values[np.flatnonzero(places >= 0), start + places[places >= 0]] = 1
        elif field.numbers is None:
            word = next(cell for cell in field.cells if not is_missing(cell))
            raise UserError(f"{field.name} should hold numbers, but holds “{word[:40]}”.")
        else:
            values[:, start] = np.nan_to_num((field.numbers - column.mean) / column.deviation)
            values[:, start + 1 : start + column.width] = np.isnan(field.numbers)[:, None]
        start += column.width
    return values


def _words(field: Field, rows: Rows | None = None) -> list[str]:
    """Numbers that stand for categories are spelt alike, so that 1 and 1.0 are one."""
    if field.numbers is None:
        spelt = {cell: MISSING if is_missing(cell) else cell for cell in set(field.cells)}
        words = list(map(spelt.__getitem__, field.cells))
    else:
        words = [MISSING if number != number else f"{number:.15g}" for number in field.numbers.tolist()]
    return words if rows is None else [words[at] for at in rows.tolist()]


def _target_names(table: Table, wanted: Sequence[str], heads: int) -> list[str]:
    """What is not given is the column with a telling heading, or else the last."""
    taken = [_without_way(table, name).name for name in wanted]
    if len(set(taken)) < len(taken):
        raise UserError("Each output needs a different column as its target.")
    free = [
        field
        for field in reversed(table.fields)
        if field.name not in taken and (heading_key(field.name) in _TARGET_NAMES or not why_useless(field))
    ]
    free.sort(key=lambda field: (*_TARGET_NAMES, heading_key(field.name)).index(heading_key(field.name)))
    if not (names := [*wanted, *(field.name for field in free[: max(0, heads - len(wanted))])]):
        raise UserError(f"{table.name} has no column of numbers or categories to predict.")
    return names


def _without_way(table: Table, name: str) -> Field:
    return table.named(name.removesuffix(AS_CLASSES).removesuffix(AS_NUMBER))


def _target(table: Table, name: str) -> tuple[Field, Column]:
    field = _without_way(table, name)
    if field.numbers is None and name.endswith(AS_NUMBER):
        raise UserError(f"{field.name} does not hold numbers.")
    if field.numbers is not None and not name.endswith(AS_CLASSES):
        distinct = len(np.unique(field.numbers[~np.isnan(field.numbers)]))
        are_codes = _are_whole(field) and distinct < min(_FEWEST_VALUES_OF_A_NUMBER, max(3, len(field.cells) / 5))
        if name.endswith(AS_NUMBER) or not are_codes:
            return field, Column(field.name)
    classes = categories_of(word for word in _words(field) if word != MISSING)
    if not 2 <= len(classes) <= min(MOST_CLASSES, max(2, len(field.cells) / 2)):
        raise UserError(
            f"{field.name} has {plural(len(classes), 'different value')} in {plural(len(field.cells), 'row')}. "
            f"A target needs numbers, or from 2 to {MOST_CLASSES:,} classes that recur."
        )
    return field, Column(field.name, classes)


def _are_whole(field: Field) -> bool:
    return field.numbers is not None and not np.nan_to_num(field.numbers % 1).any()


def _truths(field: Field, column: Column) -> NDArray[np.float64]:
    if field.numbers is not None and not column.categories:
        return field.numbers
    places = category_numbers(_words(field), column.categories)
    return np.where(places < 0, np.nan, places)


def _keys(fields: Sequence[Field], rows: Rows) -> NDArray[np.uint64]:
    """Repeated rows stay in one split, unless so many recur that they are separate cases which happen to agree."""
    keys = np.zeros(len(rows), np.uint64)
    for field in sorted(fields, key=lambda each: heading_key(each.name)):
        if field.numbers is None:
            distinct, places = np.unique(_words(field, rows), return_inverse=True)
            own = keys_of(distinct.tolist())[places].astype(np.uint64)
        else:
            own = (np.nan_to_num(field.numbers[rows], nan=-1e300) + 0.0).view(np.uint64)
        keys = (keys ^ own ^ (own >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return keys if 4 * len(np.unique(keys)) > len(keys) else np.arange(len(keys), dtype=np.uint64)
