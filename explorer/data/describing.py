"""A dataset in a few lines, to look over before training."""

import numpy as np
from numpy.typing import NDArray

from explorer.core.wording import listing, number_text
from explorer.data.columns import Column, Format
from explorer.data.dataset import Dataset, Schema
from explorer.data.tables.times import date_text

_MOST_CLASSES = 30


def summary(dataset: Dataset, needs_labels: bool = True) -> str:
    """What to say before training: the target, the splits, the classes' sizes, and what was assumed or left out."""
    test = f", {dataset.test.size:,} to test" if dataset.test else ""
    validating = dataset.validation.size if dataset.can_validate else 0
    sizes = f"{dataset.train.size:,} to train, {validating:,} to validate{test}."
    parts = [sizes if dataset.train.size else "", _classes(dataset), _formats(dataset.schema), *dataset.notes]
    return " ".join([f"{_what(dataset.schema, needs_labels)}.", *filter(None, parts)])


def _what(schema: Schema, needs_labels: bool) -> str:
    if not schema.columns or (needs_labels and not schema.is_unlabelled):
        return schema.describe()
    aside = f", with {listing([each.name for each in schema.targets])} set aside" if schema.targets else ""
    return f"Learns from {listing([each.name for each in schema.columns], most=8)}{aside}"


def _classes(dataset: Dataset) -> str:
    """Of very many classes, the largest and the smallest."""
    sizes = class_counts(dataset)
    names, half = list(sizes), _MOST_CLASSES // 6
    if len(names) > _MOST_CLASSES:
        names.sort(key=lambda name: -sizes[name])
    texts = [f"{name[:40]} ({sizes[name]:,})" for name in names]
    if len(names) > _MOST_CLASSES:
        return f"{len(names):,} classes, from {', '.join(texts[:half])} down to {listing(texts[-half:], half)}."
    return f"Classes: {listing(texts, _MOST_CLASSES)}." if texts else ""


def _formats(schema: Schema) -> str:
    """How the columns of a table are read that are not plain numbers."""
    ways: dict[str, dict[str, None]] = {}
    for column in (each for each in schema.used_columns if not (each.categories and each in schema.targets)):
        if column.format and (way := _way(column.format)):
            ways.setdefault(way, {})[column.name] = None
    return " ".join(f"Reads {listing(list(names), most=8)} {way}." for way, names in ways.items())


def _way(written: Format) -> str:
    if written.type == "category":
        return "as categories"
    ways = ["as dates"] if written.type == "date" else []
    if written.unit:
        ways.append(f"in {written.unit}")
    if written.date_order:
        ways.append(f"with the {written.date_order}")
    if written.decimal == ",":
        ways.append("with decimal commas")
    if written.has_flags:
        ways.append("without the flags after its numbers")
    if written.gaps:
        ways.append(f"with {listing([f'“{gap[:40]}”' for gap in written.gaps])} as gaps")
    return " ".join(ways)


def class_counts(dataset: Dataset) -> dict[str, int]:
    """How many samples each class has over all the splits. It is empty for data without classes."""
    if not (dataset.schema.has_classes and dataset.schema.labels):
        return {}
    validation = dataset.validation if dataset.can_validate else None
    splits = (each.targets.reshape(each.size, -1)[:, 0] for each in (dataset.train, validation, dataset.test) if each)
    found = np.bincount(np.concatenate(list(splits)).astype(int), minlength=len(dataset.schema.labels))
    return dict(zip(dataset.schema.labels, found.tolist(), strict=True))


def answer_of(column: Column, value: float) -> str:
    """A target's value as it stood in the table."""
    return (
        column.categories[int(value)]
        if column.categories
        else number_text(column.mean + column.std * float(value), column.std)
    )


def cell_of(column: Column, value: float) -> str:
    """An input's value, written in its column's format so that it reads back the same."""
    written = column.format or Format()
    if written.type == "date":
        return date_text(column.mean + column.std * float(value))
    if column.categories:
        return answer_of(column, value)
    unit = written.unit if written.unit in ("", "%") else f" {written.unit}"
    return answer_of(column, value).replace(".", written.decimal) + unit


def cells_of(schema: Schema, values: NDArray[np.float32]) -> list[str]:
    """A sample as it stood in the table."""

    def cell(column: Column, own: NDArray[np.float32]) -> str:
        if column.categories:
            return column.categories[own.argmax()] if own.any() else ""
        return "" if own[1:].any() else cell_of(column, own[0])

    return list(map(cell, schema.columns, np.split(values, np.cumsum([each.width for each in schema.columns]))))
