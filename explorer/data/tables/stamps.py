"""What a table's dates mean for its splits: copies of a record under other stamps, and rows that follow in time."""

from collections.abc import Collection, Mapping

import numpy as np

from explorer.data.dataset import Keys
from explorer.data.splitting import HELD_OUT_SHARE, Parts, keys_of, mixed
from explorer.data.tables.fields import Numbers
from explorer.data.tables.inference import FEW_VALUES
from explorer.data.tables.row_keys import have_few_combinations

_FEWEST_COPIES, _SHARE_OF_COPIES = 20, 0.05
"""So many rows may be alike, and agree on the target, by chance."""


def stamps_among(columns: Mapping[str, Keys], numbers: Collection[str], dates: list[str], truths: Numbers) -> list[str]:
    """The columns that say when or where a record was written down, and not which record it is.

    Dates are stamps unless they tell cases apart. Other columns, such as a batch number, are stamps if many rows with
    the same measurements and target differ only in them.
    """
    # Unlike a row's key, a sum lets a column be taken out again.
    terms = {name: mixed(keys + salt) for (name, keys), salt in zip(columns.items(), keys_of(columns), strict=True)}
    whole = sum(terms.values(), np.zeros(len(truths), np.uint64))
    stamps: list[str] = []
    others = [name for name in columns if name not in dates]
    if dates and others and not have_few_combinations([columns[n] for n in others], [n in numbers for n in others]):
        undated = whole - sum(terms[name] for name in dates)
        if not _has_many_more_repeats(undated, _count(whole)) or _repeats_agree(undated, whole, truths):
            stamps, whole = dates, undated

    others = [name for name in columns if name not in stamps]
    coarse = [name for name in others if _count(columns[name]) <= FEW_VALUES]
    measured, count = {name for name in others if name in numbers and name not in coarse}, _count(whole)
    for suspects in (*([name] for name in others), coarse):
        if suspects and len(others) - len(suspects) > 1 and measured.difference(suspects):
            rest = whole - sum(terms[name] for name in suspects)
            if _has_many_more_repeats(rest, count) and _repeats_agree(rest, whole, truths):
                return stamps + suspects
    return stamps


def divide_by_time(keys: Keys, times: Numbers) -> Parts:
    """The earliest rows train and the latest test. Copies go with the first of them, and undated rows train."""
    distinct, records = np.unique(keys, return_inverse=True)
    earliest = np.full(len(distinct), np.inf)
    np.minimum.at(earliest, records, np.nan_to_num(times, nan=-np.inf))
    ends = np.quantile(earliest, [1 - 2 * HELD_OUT_SHARE, 1 - HELD_OUT_SHARE], method="lower")
    splits, shuffled = np.searchsorted(ends, earliest[records]), np.argsort(mixed(keys), kind="stable")
    return Parts(*(shuffled[splits[shuffled] == each] for each in range(3)))


def _count(keys: Keys) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(keys))))


def _has_many_more_repeats(keys: Keys, count_before: int) -> bool:
    return count_before - _count(keys) > max(_FEWEST_COPIES, _SHARE_OF_COPIES * count_before)


def _repeats_agree(keys: Keys, whole: Keys, truths: Numbers) -> bool:
    """Whether rows that are equal by `keys` alone differ in their target less than half as often as any two rows do."""
    order = np.lexsort([whole, keys])
    differ = np.diff(truths[order])[(np.diff(keys[order]) == 0) & (np.diff(whole[order]) != 0)] != 0
    shares = np.unique(truths, return_counts=True)[1] / len(truths)
    return len(shares) == 1 or bool(2 * differ.mean() < 1 - (shares**2).sum())
