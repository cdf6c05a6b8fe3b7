"""Finding the columns of a table that give its target away."""

import numpy as np
from numpy.typing import NDArray

_FEWEST_ROWS, _MOST_ROWS = 20, 2000
_LEFT_OVER = 0.02
"""The share of the target's variety that such a column may leave unexplained."""
_LEFT_OVER_BY_DRIFT = 0.25


def drifts(times: NDArray[np.float64], truths: NDArray[np.float64]) -> bool:
    """Whether each row's target is much like that of the row before it in time. Rows come shuffled."""
    steps, by_chance = np.diff(truths[np.argsort(times, kind="stable")]), np.diff(truths)
    return len(times) >= _FEWEST_ROWS and bool((steps**2).sum() < _LEFT_OVER_BY_DRIFT * (by_chance**2).sum())


def gives_away(values: NDArray[np.float64], truths: NDArray[np.float64], are_classes: bool) -> bool:
    """Whether rows that are neighbours in this column all but always share their target. Rows come shuffled."""
    values, truths = np.nan_to_num(values[:_MOST_ROWS], nan=-1e300), truths[:_MOST_ROWS]
    if len(values) < _FEWEST_ROWS:
        return False
    if not are_classes:
        truths = np.searchsorted(np.sort(truths), truths).astype(np.float64)  # ranks, which no outlier sways

    def unlikeness(ordered: NDArray[np.float64]) -> NDArray[np.float64]:
        return (np.diff(ordered) != 0).astype(np.float64) if are_classes else np.diff(ordered) ** 2

    order = np.argsort(values, kind="stable")
    left, by_chance = unlikeness(truths[order]), unlikeness(truths).sum()
    is_tie = np.diff(values[order]) == 0
    if is_tie.mean() > 0.75:
        left = left[is_tie]
    elif are_classes:
        left = np.sort(left)[: 1 - len(np.unique(truths))]  # one boundary between each two classes is needed
    return bool(by_chance >= 10 and left.sum() <= _LEFT_OVER * by_chance * len(left) / len(order))
