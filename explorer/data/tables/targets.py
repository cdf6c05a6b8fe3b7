"""Which of a table's columns are predicted, and whether as classes or as numbers."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from explorer.core.errors import UserError
from explorer.core.wording import listing, plural
from explorer.data.columns import MISSING, MOST_CLASSES, Column, ColumnType, Format, categories_of, category_key
from explorer.data.tables.cells import is_gap, is_missing
from explorer.data.tables.fields import Field, Numbers, Table, label_of, numbers_of, places_of
from explorer.data.tables.headings import heading_key
from explorer.data.tables.inference import MOST_CATEGORIES, class_names, inferred_format, values_of

AS_CLASSES, AS_NUMBER = ":classes", ":number"
"""After a target's name, these settle what a column of whole numbers is."""

_FEWEST_VALUES_OF_A_NUMBER = 11
_CLASS_HEADING = re.compile(r"(.* )?(label|class|category|species|digit|letter)(e?s| ?id| index)?")
_SURE_HEADINGS = ("target", "label", "labels")
_LIKELY_HEADINGS = (
    *("survived", "class", "species", "outcome", "diagnosis", "churn", "churned", "exited", "attrition", "fraud"),
    *("is fraud", "isfraud", "stroke", "result", "saleprice", "sale price", "price", "quality", "category", "y"),
)


def target_name(column: Column) -> str:
    """A target's name, with the ending that says whether it is read as classes or as a number."""
    return column.name + (AS_CLASSES if column.categories else AS_NUMBER)


def target_field(table: Table, name: str) -> Field:
    """The column that a target's name refers to, with or without its ending."""
    return table.named(name.removesuffix(AS_CLASSES).removesuffix(AS_NUMBER))


def has_sure_heading(field: Field) -> bool:
    """Whether the column's heading leaves no doubt that it is the target."""
    return heading_key(field.name) in _SURE_HEADINGS


def default_targets(fields: Sequence[Field]) -> list[tuple[str, str]]:
    """The columns' names, the likeliest target first, each with the reason for it."""
    telling = [*_SURE_HEADINGS, *_LIKELY_HEADINGS]

    def rank(field: Field) -> float:
        key = heading_key(field.name)
        if key in _LIKELY_HEADINGS and field is fields[-1]:
            return len(_SURE_HEADINGS) - 0.5
        return telling.index(key) if key in telling else len(telling)

    from_the_last = fields[::-1]
    return [
        (field.name, "by its heading" if rank(field) < len(telling) else "as the last column that can be predicted")
        for field in sorted(from_the_last, key=rank)
    ]


def possible_targets(table: Table, types: Mapping[str, ColumnType]) -> tuple[str, ...]:
    """The targets that the user can choose: each column as a number, as classes or both, as its cells allow."""
    names = []
    for field in table.fields:
        distinct = set(field.cells[:5000])
        if types[field.name] == "number":
            names.append(field.name + AS_NUMBER)
        are_codes = types[field.name] == "category" or all(
            is_gap(c) or label_of(c).lstrip("-").isdigit() for c in distinct
        )
        if are_codes and len(distinct) <= min(MOST_CATEGORIES, len(field.cells) / 2):
            names.append(field.name + AS_CLASSES)
    return tuple(names)


def inferred_target(table: Table, name: str, type: ColumnType, is_chosen: bool) -> Column:
    """A target with its classes or its format, but without its scale."""
    field = target_field(table, name)
    if is_chosen:
        name = field.name
    if type == "date" and not name.endswith(AS_CLASSES):
        raise UserError(f"{field.name} holds dates. A target needs numbers or classes.")
    if name.endswith(AS_NUMBER) or (type == "number" and not name.endswith(AS_CLASSES)):
        written = inferred_format(table, field, "number", is_chosen)
        if name.endswith(AS_NUMBER) or is_chosen or not _are_codes(field, numbers_of(table, field, written)):
            return Column(field.name, format=written)
    classes = categories_of(set(class_names(field, is_chosen)) - {MISSING})
    if not 2 <= len(classes) <= min(MOST_CLASSES, max(2, len(field.cells) / 2)):
        raise UserError(
            f"{field.name} has {plural(len(classes), 'different value')} in {plural(len(field.cells), 'row')}. "
            f"A target needs numbers, or from 2 to {MOST_CLASSES:,} classes that recur."
        )
    return Column(field.name, classes, format=Format("category", is_chosen))


def truths_of(table: Table, target: Column) -> Numbers:
    """Each row's number, or the place of its class, with NaN for a gap."""
    if not target.categories:
        return values_of(table, target)
    field = table.named(target.name)
    places = places_of(field, target.categories)
    for cell, place in dict(zip(field.cells, places.tolist(), strict=True)).items():
        is_respelt = place >= 0 and target.format is not None and label_of(cell) != target.categories[place]
        if (place < 0 and not is_gap(cell)) or (is_respelt and not cell.isdigit()):
            complaint = "is not a class that the weights have learnt. To learn it, start a new run."
            raise table.refusal(field, cell, complaint)
    return np.where(places < 0, np.nan, places)


def remarks_on(target: Column) -> list[str]:
    """Notes on a target's classes that may not have been meant as classes of their own."""
    remarks = []
    if markers := [f"“{name}”" for name in target.categories if is_missing(name)]:
        remarks.append(f"In {target.name}, {listing(markers)} counts as a class; an empty cell is a gap.")
    spellings: dict[str, list[str]] = {}
    for name in target.categories:
        spellings.setdefault(category_key(name), []).append(name)
    if alike := next((names for names in spellings.values() if len(names) > 1), None):
        remarks.append(f"In {target.name}, {listing(alike)} are different classes.")
    return remarks


def _are_codes(field: Field, numbers: Numbers) -> bool:
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if (distinct % 1).any():
        return False
    if _CLASS_HEADING.fullmatch(heading_key(field.name)) and len(distinct) <= min(MOST_CLASSES, len(numbers) / 3):
        return True
    return len(distinct) < min(_FEWEST_VALUES_OF_A_NUMBER, max(3, len(numbers) / 5))
