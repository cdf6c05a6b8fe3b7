"""The keys by which a table's rows are split, and remembered as trained on."""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from explorer.data.dataset import Keys
from explorer.data.splitting import combined, keys_of, mixed, number_keys
from explorer.data.tables.cells import is_missing
from explorer.data.tables.fields import Field, Numbers, spelling_key
from explorer.data.tables.inference import FEW_VALUES

_FEW_COMBINATIONS = 100


def value_keys(values: Numbers) -> Keys:
    """A key for each number, however large or small."""
    mantissas, exponents = np.frexp(values)
    return combined([number_keys(mantissas), number_keys(np.where(np.isnan(values), 0.0, exponents))])


def word_keys(field: Field) -> Keys:
    """A key for each cell, which its other spellings share."""
    distinct = list(set(field.cells))
    spelt = ("" if is_missing(cell) else spelling_key(cell) for cell in distinct)
    keys = dict(zip(distinct, keys_of(spelt).tolist(), strict=True))
    return np.fromiter(map(keys.__getitem__, field.cells), np.uint64, len(field.cells))


def numbered(keys: Keys) -> Keys:
    """Tells equal keys apart as the first, second and so on. Adding or removing one leaves the others as they were."""
    order = np.argsort(keys, kind="stable")
    turns = np.empty(len(keys), np.uint64)
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return mixed(keys) + turns


def have_few_combinations(columns: Sequence[Keys], are_numbers: Sequence[bool]) -> bool:
    """Whether these inputs allow so few different rows that separate cases are bound to agree."""
    sizes = []
    for keys, is_number in zip(columns, are_numbers, strict=True):
        sizes.append(len(np.unique(keys)))
        if is_number and sizes[-1] > FEW_VALUES:
            return False
    return prod(sizes) <= _FEW_COMBINATIONS or len(np.unique(combined(columns))) <= FEW_VALUES


def mostly_disagree(keys: Keys, truths: NDArray[np.float64], are_classes: bool) -> bool:
    """Whether most rows have the inputs of another, and such rows have different targets."""
    order = np.argsort(keys, kind="stable")
    is_repeat = keys[order][1:] == keys[order][:-1]
    if 2 * is_repeat.sum() < len(keys):
        return False
    steps = np.diff(truths[order])[is_repeat]
    return bool((steps != 0).mean() > 0.6 if are_classes else (steps**2).mean() > truths.var())
