"""Keeping samples that weights were trained on out of their scores."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from explorer.core.wording import plural
from explorer.data.dataset import Dataset, Schema, Split, SplitKeys
from explorer.data.images.signatures import has_copy, signatures_of, thumbnails_in
from explorer.data.schemas import GameSchema, ImageSchema, TextSchema
from explorer.data.seen import UNKNOWN, Seen
from explorer.data.sources import SOURCES, load, schema_of
from explorer.data.text.texts import without_passages

NO_RECORD = "Nothing records all that these weights were trained on, so the score cannot be vouched for."


def seen_in(dataset: Dataset) -> Seen:
    """What training on the dataset shows a network."""
    if isinstance(schema := dataset.schema, GameSchema):
        return Seen()
    if schema.source in SOURCES and schema == schema_of(schema.source):
        return Seen(sources=(schema.source,))
    return _samples_in(dataset)


def unseen(dataset: Dataset, seen: Seen | None) -> tuple[Dataset, str]:
    """The dataset without the held-out samples that were trained on, and what a reader of its scores must know."""
    if isinstance(dataset.schema, GameSchema):
        return dataset, ""
    seen = listed(seen, dataset.schema)
    kept, before = _without(dataset, seen), dataset.held_out_size
    remarks = []
    if not before:
        remarks.append("There is no score, because the samples are too few, or too much alike, to hold any out.")
    elif not kept.held_out_size:
        remarks.append("There is no score, because every held-out sample, or a copy of it, has been trained on.")
    elif dropped := before - kept.held_out_size:
        samples = plural(dropped, "held-out character" if isinstance(dataset.schema, TextSchema) else "held-out sample")
        remarks.append(f"The scores leave out {samples} that the weights had already been trained on.")
    if kept.held_out_size and not seen.is_complete:
        remarks.append(NO_RECORD)
    return kept, " ".join(remarks)


def listed(seen: Seen | None, data: Schema) -> Seen:
    """`seen` with the samples of its named datasets listed, as far as `data` could hold them too."""
    seen = seen or UNKNOWN
    for name in seen.sources:
        seen |= _samples_named(name, data)
    return seen


def _without(dataset: Dataset, seen: Seen) -> Dataset:
    if isinstance(dataset.schema, ImageSchema):
        known = np.concatenate([seen.pictures, seen.taught])
        if not len(known):
            return dataset
        keys = _keys(dataset)
        return dataset.without(has_copy(keys.validation, known), has_copy(keys.test, known))
    if not dataset.keys or not len(seen.keys):
        return dataset
    known = seen.keys.view(np.uint64)
    if isinstance(dataset.schema, TextSchema):
        return without_passages(dataset, known) or replace(dataset, can_validate=False)
    return dataset.without(np.isin(dataset.keys.validation, known), np.isin(dataset.keys.test, known))


def _samples_in(dataset: Dataset) -> Seen:
    if isinstance(dataset.schema, ImageSchema):
        return Seen(pictures=thumbnails_in(_keys(dataset).train)[0])
    return Seen(np.unique(dataset.keys.train).view(np.int64)) if dataset.keys else Seen()


def _samples_named(name: str, other: Schema) -> Seen:
    named = SOURCES.get(name)
    if name == other.source or (named and named.schema and named.schema.kind != other.kind):
        return Seen()
    return _samples_in(load(name)) if named and not named.bytes_to_fetch else Seen(is_complete=False)


def _keys(pictures: Dataset) -> SplitKeys:
    def of(split: Split | None) -> NDArray[np.float16]:
        return signatures_of(split.inputs if split else pictures.train.inputs[:0])

    return pictures.keys or SplitKeys(of(pictures.train), of(pictures.validation), of(pictures.test))
