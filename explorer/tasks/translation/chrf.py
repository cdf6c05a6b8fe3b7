"""The character n-gram F-score of translations (Popović, 2015), with sacreBLEU's usual settings."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

_LONGEST, _BETA = 6, 2


def chrf(answers: Sequence[str], references: Sequence[str]) -> float:
    """The chrF score of the whole set, from 0 to 100. Spaces are ignored."""
    totals = np.zeros((_LONGEST, 3))
    for pair in zip(answers, references, strict=True):
        for order in range(_LONGEST):
            ours, theirs = (_grams("".join(text.split()), order + 1) for text in pair)
            totals[order] += (ours & theirs).total(), ours.total() * bool(theirs), theirs.total()
    matches, written, wanted = totals[totals[:, 1:].all(axis=1)].T
    if not matches.any():
        return 0.0
    precision, recall = np.mean(matches / written), np.mean(matches / wanted)
    return float(100 * (1 + _BETA**2) * precision * recall / (_BETA**2 * precision + recall))


def _grams(text: str, length: int) -> Counter[str]:
    return Counter(text[at : at + length] for at in range(len(text) - length + 1))
