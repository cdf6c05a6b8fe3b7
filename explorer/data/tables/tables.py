"""A table as samples: some columns are read, and others predicted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import listing, plural
from explorer.data.columns import MISSING, Column, ColumnType, categories_of
from explorer.data.dataset import Dataset, Keys, Split
from explorer.data.schemas import TableSchema
from explorer.data.splitting import Parts, Rows, combined, divide
from explorer.data.tables import inference
from explorer.data.tables.cells import is_gap
from explorer.data.tables.encoding import limits, read_column, side_by_side, standardised, unseen
from explorer.data.tables.fields import Field, Numbers, Table, label_of, numbers_of, require_stored_marks
from explorer.data.tables.headings import heading_key
from explorer.data.tables.leaks import drifts, gives_away
from explorer.data.tables.row_keys import have_few_combinations, mostly_disagree, numbered, value_keys, word_keys
from explorer.data.tables.stamps import divide_by_time, stamps_among
from explorer.data.tables.targets import (
    default_targets,
    has_sure_heading,
    inferred_target,
    possible_targets,
    remarks_on,
    target_field,
    truths_of,
)

Types = Mapping[str, ColumnType]
"""By a column's heading."""

_ID = re.compile(r"(.* )?id|row ?(id|no|number)?|index|unnamed.*")
_NOT_CHOSEN = "not chosen"
_MANY_GAPS = 0.2
"""The share of a column's cells."""
_DRIFT = (
    "{target} drifts with {date}, so the score is for days among the training rows and does not hold for later ones. "
    "To forecast, read the table as a series."
)


def table_dataset(
    source: str,
    table: Table,
    wanted: Sequence[str] = (),
    inputs: Sequence[str] = (),
    heads: int = 1,
    types: Sequence[tuple[str, ColumnType]] = (),
) -> Dataset:
    """Infers a table's schema and reads its samples. Without `inputs`, it reads every useful column.

    There is a target for each of the `heads`, or for each that is `wanted` if those are more.
    """
    chosen, inferred = chosen_types(table, types), _inferred_types(table)
    settled = inferred | {name: type for name, type in chosen.items() if type != "ignore"}
    useless = left_out(table, settled, chosen, inputs)
    names, notes = _target_names(table, wanted, heads, useless, inferred | chosen)
    targets = [
        inferred_target(table, name, settled[field.name], field.name in chosen)
        for name in names
        if (field := target_field(table, name))
    ]
    predicted = {each.name for each in targets}
    read = [field for field in table.fields if field.name not in predicted and field.name not in useless]
    for why in dict.fromkeys(useless.values()):
        if alike := [name for name in useless if useless[name] == why and name not in predicted]:
            notes.append(f"Left out {listing(alike, most=12)}: {why}.")
    if not read:
        learn = f"learn {targets[0].name}" if targets else "learn"
        complaint = f"{table.name} has no column of numbers or categories to {learn} from."
        raise UserError(" ".join([complaint, *notes[-3:], "For text, use the text classifier."]))
    columns = [
        Column(field.name, format=inference.inferred_format(table, field, settled[field.name], field.name in chosen))
        for field in read
    ]

    rows = _Rows(table, columns, targets)
    repeats_are_cases = rows.repeats_are_cases()
    stamps = [] if repeats_are_cases else rows.stamps()
    columns = [replace(each, is_stamp=each.name in stamps) for each in columns]
    parts, keys = rows.divided(repeats_are_cases, stamps)
    clock = rows.drifting_with([name for name, type in settled.items() if type == "date"], parts, keys)
    if clock and (in_time := rows.divided_by_time(clock, keys)):
        parts = in_time
    elif clock:
        notes.append(_DRIFT.format(target=targets[0].name, date=clock.name))
        clock = None
    trained_on = rows.answered[parts.train]
    columns = [_fitted(table, each, rows.numbers.get(each.name), trained_on) for each in columns]
    targets = [
        each if each.categories else _fitted(table, each, truths, trained_on)
        for each, truths in zip(targets, rows.truths, strict=True)
    ]
    schema = TableSchema(
        source,
        rows.classes,
        (sum(each.width for each in columns),),
        columns=tuple(columns),
        targets=tuple(targets),
        clock=(clock,) if clock else None,
        repeats_are_cases=repeats_are_cases,
    )
    return rows.dataset(schema, parts, keys, settled, notes)


def table_like(source: str, table: Table, schema: TableSchema) -> Dataset:
    """A table's samples, read, split and scaled by a stored schema."""
    require_stored_marks(table, (*schema.columns, *schema.targets))
    rows = _Rows(table, schema.columns, schema.targets)
    is_version_1 = schema.columns[0].format is None
    stamps = [each.name for each in schema.columns if each.is_stamp]
    parts, keys = rows.divided(rows.repeats_are_cases() if is_version_1 else schema.repeats_are_cases, stamps)
    if schema.clock:
        if not (in_time := rows.divided_by_time(schema.clock[0], keys)):
            raise UserError(
                f"{table.name} cannot be split by {schema.clock[0].name}, as it was in training. "
                "It needs more dates, and each class among the earlier ones."
            )
        parts = in_time
    types = _inferred_types(table)
    used = {table.named(each.name).name for each in (*schema.columns, *schema.targets)}
    unused = [name for name in types if name not in used]
    notes = [f"Left out {listing(unused, most=8)}."] if unused else []
    notes += unseen(table, [each for each in schema.columns if each.categories])
    return rows.dataset(replace(schema, source=source), parts, keys, types, notes)


def chosen_types(table: Table, types: Sequence[tuple[str, ColumnType]]) -> dict[str, ColumnType]:
    """The types that the user chose, by the table's own name for each column."""
    return {table.named(name).name: type for name, type in types}


def left_out(table: Table, types: Types, chosen: Types, inputs: Sequence[str]) -> dict[str, str]:
    """The columns that are not to be read, each with the reason."""
    asked, reasons = {table.named(name).name for name in inputs}, {}
    for field in table.fields:
        if chosen.get(field.name) == "ignore":
            reasons[field.name] = _NOT_CHOSEN
        elif field.name in chosen or field.name in asked:
            continue
        elif why := _why_useless(table, field, types[field.name]):
            reasons[field.name] = why
        elif asked:
            reasons[field.name] = _NOT_CHOSEN
    return reasons


class _Rows:
    """A table's rows, read but not yet scaled."""

    def __init__(self, table: Table, columns: Sequence[Column], targets: Sequence[Column]) -> None:
        self.table, self.targets = table, targets
        self.truths = [truths_of(table, each) for each in targets]
        self.classes = targets[0].categories if targets else ()
        self.answered = np.flatnonzero(~np.isnan(self._stacked(self.truths)).any(axis=1))
        self._first_truths = self.truths[0][self.answered] if targets else np.zeros(len(self.answered))
        self.numbers = {each.name: inference.values_of(table, each) for each in columns if each.type != "category"}
        self._names = sorted((each.name for each in columns), key=heading_key)
        self._cell_keys = [self._keys_of(name)[self.answered] for name in self._names]

    def repeats_are_cases(self) -> bool:
        """Whether rows with equal inputs are separate cases, and not copies of one."""
        if have_few_combinations(self._cell_keys, [name in self.numbers for name in self._names]):
            return True
        return bool(self.targets) and mostly_disagree(combined(self._cell_keys), self._first_truths, bool(self.classes))

    def stamps(self) -> list[str]:
        """The inputs in which copies of one record may differ."""
        dates = [name for name in self._names if inference.inferred_type(self.table.named(name)) == "date"]
        columns = dict(zip(self._names, self._cell_keys, strict=True))
        return stamps_among(columns, self.numbers.keys(), dates, self._first_truths)

    def drifting_with(self, dates: Sequence[str], parts: Parts, keys: Keys) -> Column | None:
        """The first of these columns in whose order each row's target is much like the one before."""
        for field in map(self.table.named, dates if self.targets else ()):
            with suppress(UserError):  # dates that are left out need not be readable
                written, training = inference.inferred_format(self.table, field, "date"), self._training(parts, keys)
                if drifts(numbers_of(self.table, field, written)[training], self.truths[0][training]):
                    return Column(field.name, format=written)
        return None

    def divided_by_time(self, clock: Column, keys: Keys) -> Parts | None:
        """The answered rows' splits. None if one would be empty, or if a class would not train."""
        parts = divide_by_time(keys, inference.values_of(self.table, clock)[self.answered])
        if self.classes and not np.isin(self._first_truths, self._first_truths[parts.train]).all():
            return None
        return parts if all(map(len, parts)) else None

    def divided(self, repeats_are_cases: bool, stamps: Sequence[str]) -> tuple[Parts, Keys]:
        """The answered rows' splits, and their keys."""
        keys = combined(each for name, each in zip(self._names, self._cell_keys, strict=True) if name not in stamps)
        truths, has_classes = self._first_truths, bool(self.classes)
        if repeats_are_cases:
            answers = word_keys(self.table.named(self.targets[0].name))[self.answered] if has_classes else None
            keys = numbered(combined([keys, value_keys(truths) if answers is None else answers]))
        return divide(keys, truths.astype(np.intp) if has_classes else None), keys

    def dataset(self, schema: TableSchema, parts: Parts, keys: Keys, types: Types, notes: list[str]) -> Dataset:
        read = [
            read_column(self.table, each) if each.categories else self.numbers[each.name] for each in schema.columns
        ]
        truths = self._stacked(list(map(standardised, self.truths, schema.targets)))
        everything = Split(side_by_side(read, schema.columns), truths).part(self.answered)
        notes = [*notes, *self._remarks(schema, read, self._training(parts, keys)), *self._on_splits(schema, keys)]
        return Dataset(
            schema,
            *parts.of(everything),
            notes=(*self.table.notes, *notes),
            possible_targets=possible_targets(self.table, types),
            column_types=tuple(types.items()),
            keys=parts.select(keys),
        )

    def _stacked(self, columns: Sequence[NDArray[np.floating]]) -> NDArray[np.floating]:
        return np.stack(columns, axis=1) if columns else np.empty((len(self.table.lines), 0), np.float32)

    def _training(self, parts: Parts, keys: Keys) -> Rows:
        """The training rows, shuffled and without their copies."""
        _, first_copies = np.unique(keys[parts.train], return_index=True)
        return self.answered[parts.train[np.sort(first_copies)]]

    def _keys_of(self, name: str) -> Keys:
        return value_keys(self.numbers[name]) if name in self.numbers else word_keys(self.table.named(name))

    def _remarks(self, schema: TableSchema, read: Sequence[Numbers], training: Rows) -> Iterator[str]:
        if unanswered := len(self.table.lines) - len(self.answered):
            cells = {
                self.table.named(target.name).cells[at]
                for target, truths in zip(self.targets, self.truths, strict=True)
                for at in np.flatnonzero(np.isnan(truths))[:1000].tolist()
            }
            markers = listing([f"“{cell[:40]}”" for cell in sorted(cells) if cell])
            without = f"Left out {plural(unanswered, 'row')} without {listing([each.name for each in self.targets])}"
            yield f"{without}, taking {markers} as missing." if markers else f"{without}."
        shares = {each.name: _share_of_gaps(each, values) for each, values in zip(schema.columns, read, strict=True)}
        if gappy := [f"{name} ({share:.0%})" for name, share in shares.items() if share >= _MANY_GAPS]:
            yield f"Many cells are gaps in {listing(gappy, most=8)}."
        yield from limits(self.table, (*schema.columns, *schema.targets))
        for target, truths in zip(self.targets, self.truths, strict=True):
            yield from remarks_on(target)
            telling = [
                column.name
                for column, values in zip(schema.columns, read, strict=True)
                if gives_away(values[training], truths[training], bool(target.categories))
            ]
            if telling:
                verb = "alone gives" if len(telling) == 1 else "each give"
                yield (
                    f"{listing(telling, most=8)} {verb} {target.name} away. "
                    "Leave out any column that would not be known when predicting."
                )

    def _on_splits(self, schema: TableSchema, keys: Keys) -> Iterator[str]:
        for clock in schema.clock or ():
            yield f"{self.targets[0].name} drifts with {clock.name}, so the rows are split by time."
        stamps = [each.name for each in schema.columns if each.is_stamp]
        if stamps and len(np.unique(keys)) < len(np.unique(combined(self._cell_keys))):
            yield f"Rows that differ only in {listing(stamps)} stay in one split."
        if schema.repeats_are_cases and len(np.unique(combined(self._cell_keys))) < len(self.answered):
            yield "Many rows have the same inputs, so each is split as a case of its own."


def _share_of_gaps(column: Column, values: Numbers) -> float:
    if not column.categories:
        return float(np.isnan(values).mean())
    return float((values == column.categories.index(MISSING)).mean()) if MISSING in column.categories else 0


def _inferred_types(table: Table) -> dict[str, ColumnType]:
    """A few dates or times that keep recurring are categories, which need no order of day and month."""
    types = {field.name: inference.inferred_type(field) for field in table.fields}
    for field in table.fields:
        if types[field.name] == "date" and len(set(field.cells)) <= inference.FEW_VALUES < len(field.cells) / 4:
            types[field.name] = "category"
    return types


def _target_names(
    table: Table, wanted: Sequence[str], heads: int, useless: Mapping[str, str], types: Types
) -> tuple[list[str], list[str]]:
    """One for each head, and a note on each that the user did not name."""
    taken = [target_field(table, name).name for name in wanted]
    if len(set(taken)) < len(taken):
        raise UserError("Each output needs a different column as its target.")
    if ignored := [name for name in taken if types[name] == "ignore"]:
        raise UserError(f"{ignored[0]} is the target, so it cannot be ignored.")
    free = [
        field
        for field in table.fields
        if field.name not in taken
        and types[field.name] not in ("ignore", "date")
        and (has_sure_heading(field) or field.name not in useless)
    ]
    defaults = default_targets(free)[: max(0, heads - len(wanted))]
    if heads and not (wanted or defaults):
        raise UserError(f"{table.name} has no column of numbers or categories to predict.")
    notes = [f"Took {name} for the target, {why}." for name, why in defaults]
    return [*wanted, *(name for name, _ in defaults)], notes


def _why_useless(table: Table, field: Field, type: ColumnType) -> str | None:
    distinct, count = set(field.cells), len(field.cells)
    if all(map(is_gap, distinct)):
        return "empty"
    is_named_so = _ID.fullmatch(heading_key(field.name)) or re.search("[a-z]I[dD]$", field.name)
    if (is_named_so and 2 * len(distinct) > count) or _numbers_the_rows(table, field, distinct):
        return "only numbering the rows"
    if type != "number" and len(set(map(str.lower, distinct))) > min(inference.MOST_CATEGORIES, max(10, count / 2)):
        if type == "date":
            return "too many different dates"
        return "too many different values to be categories"
    return None


def _numbers_the_rows(table: Table, field: Field, distinct: set[str]) -> bool:
    """Whether it is an index, such as pandas and R save without a heading. It may have been shuffled or filtered."""
    if not re.fullmatch(r"column 1|no\.?|#|nr\.?", field.name.lower()) or len(field.cells) <= 20:
        return False
    if 2 * len(distinct) <= len(field.cells) or not all(label_of(cell).isdecimal() for cell in distinct):
        return False
    return table.has_headings or max(float(label_of(cell)) for cell in distinct) <= len(distinct) == len(field.cells)


def _fitted(table: Table, column: Column, numbers: Numbers | None, rows: Rows) -> Column:
    """With the scale or the categories of these rows alone."""
    if numbers is None:
        names = inference.category_names(table.named(column.name))
        return replace(column, categories=categories_of(names[at] for at in rows.tolist()) or (MISSING,))
    known = numbers[rows][~np.isnan(numbers[rows])]
    mean, std = (float(known.mean()), float(known.std())) if len(known) else (0, 1)
    if std <= 1e-14 * abs(mean):  # a constant, but for rounding
        std = 1
    return replace(column, mean=mean, std=std, has_gaps=len(known) < len(rows))
