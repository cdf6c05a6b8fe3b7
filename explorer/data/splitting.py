"""Dividing samples into training, validation and test splits, each by a hash of its own contents."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.data.dataset import MOST_HELD_OUT, Keys, Split, SplitKeys, require_samples

Rows = NDArray[np.intp]
TRAIN, VALIDATION, TEST = range(3)
HELD_OUT_SHARE = 0.15
"""Of the samples, for validation and again for the test."""


class Parts(NamedTuple):
    """The rows of each split."""

    train: Rows
    validation: Rows
    test: Rows

    def of(self, everything: Split) -> tuple[Split, Split, Split | None]:
        test = everything.part(self.test) if len(self.test) else None
        return everything.part(self.train), everything.part(self.validation), test

    def select(self, keys: Keys) -> SplitKeys:
        return SplitKeys(*(keys[rows] for rows in self))


def key_of(content: bytes) -> int:
    """A 64-bit hash of the content."""
    return int.from_bytes(blake2b(content, digest_size=8).digest())


def keys_of(texts: Iterable[str]) -> Keys:
    """A key for each text. Those that differ only in letter case or spacing get the same key."""
    return np.fromiter((key_of(" ".join(text.casefold().split()).encode()) for text in texts), np.uint64)


def number_keys(values: NDArray[np.floating]) -> Keys:
    """A key for each number, at the precision that a network reads. NaN is a value too."""
    with np.errstate(over="ignore"):
        single = np.nan_to_num(values, nan=-np.inf).astype(np.float32) + np.float32(0)  # so that −0 is 0
    return mixed(single.view(np.uint32).astype(np.uint64))


def combined(columns: Iterable[Keys]) -> Keys:
    """A key for each row, from those of its cells in this order."""
    keys, *others = columns
    for other in others:
        keys = mixed(keys) + other
    return keys


def mixed(keys: Keys) -> Keys:
    """SplitMix64, which spreads any keys evenly. Stored projects rely on it, so it never changes."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)


def divide(keys: Keys, classes: NDArray[np.integer] | None = None, with_test: bool = True) -> Parts:
    """The rows of each split, in an order that the keys decide."""
    require_samples(len(np.unique(keys)))
    splits = splits_of(keys, classes, with_test)
    shuffled = np.argsort(mixed(mixed(keys)), kind="stable")
    return Parts(*(shuffled[splits[shuffled] == each] for each in (TRAIN, VALIDATION, TEST)))


def splits_of(keys: Keys, classes: NDArray[np.integer] | None = None, with_test: bool = True) -> NDArray[np.intp]:
    """Puts each sample in the split that its key falls in, whatever the other samples are.

    There are three exceptions, and none of them adds a sample to the test split. Every class trains, something
    validates, and validation samples past MOST_HELD_OUT train instead.
    """
    places = mixed(keys) / 2.0**64
    splits = np.full(len(keys), TRAIN)
    splits[places < 2 * HELD_OUT_SHARE] = VALIDATION
    splits[places < HELD_OUT_SHARE] = TEST if with_test else TRAIN
    classes = np.zeros(len(keys), np.intp) if classes is None else classes
    for untrained in np.setdiff1d(classes, classes[splits == TRAIN]):
        splits[places == places[classes == untrained].max()] = TRAIN
    validating = np.unique(places[splits == VALIDATION])
    if len(validating) > MOST_HELD_OUT:
        splits[(splits == VALIDATION) & (places >= validating[MOST_HELD_OUT])] = TRAIN
    if not len(validating):
        spare = splits == TEST if TEST in splits else classes == np.bincount(classes).argmax()
        splits[places == places[spare].min()] = VALIDATION
    return splits
