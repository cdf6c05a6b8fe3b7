"""What is known of a table's column, and the names of classes."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import FiniteFloat

from explorer.data.folders import natural_order

MOST_CLASSES = 1000
ColumnType = Literal["number", "category", "date", "ignore"]


@dataclass(frozen=True)
class Column:
    name: str
    categories: tuple[str, ...] = ()
    """Empty for a column of numbers."""
    mean: FiniteFloat = 0
    deviation: FiniteFloat = 1
    has_gaps: bool = False
    """Whether the network is told when its number is missing."""

    @property
    def width(self) -> int:
        return len(self.categories) or 1 + self.has_gaps


def category_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".") or name


def categories_of(cells: Iterable[str]) -> tuple[str, ...]:
    """Spellings that differ only in case, width, spacing or a full stop are one category, named by the commonest."""
    spellings = {category_key(name): name for name, _ in reversed(Counter(cells).most_common())}
    return tuple(sorted(spellings.values(), key=natural_order))


def category_numbers(cells: Sequence[str], categories: Sequence[str]) -> NDArray[np.int64]:
    """−1 for a cell that is none of them."""
    places = {category_key(name): place for place, name in enumerate(categories)}
    by_spelling = {cell: places.get(category_key(cell), -1) for cell in set(cells)}
    return np.fromiter(map(by_spelling.__getitem__, cells), np.int64, len(cells))
