"""Labelled pictures, split three ways."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.errors import UserError
from explorer.layers.settings import Sizes

Pixels = NDArray[np.uint8]
Framing = Literal["symbol", "object", "photo"]
"""How the data's pictures are composed: pen strokes on black, one thing on black, or a whole scene."""

NO_DATA = ""
"""The source of a network that came with its labels, but without anything to train on."""

RECORDED = "recordings"
"""The source that stands for the project's own recordings."""

_VALIDATION_SHARE, _MOST_VALIDATION = 0.1, 2000


@dataclass(frozen=True)
class DataChoice:
    """What a project knows of its data without loading it."""

    source: str
    """A dataset's name, the absolute path of a folder, RECORDED or NO_DATA."""
    labels: tuple[str, ...]
    shape: Sizes
    groups: tuple[str, ...] = ()
    """For each class, the coarser group that it belongs to. A second head can learn these."""

    def answers(self, target: str) -> tuple[str, ...]:
        """What an output with this target chooses among."""
        return self.labels if target == "class" else tuple(dict.fromkeys(self.groups))

    @property
    def widths(self) -> tuple[int, int]:
        return len(self.answers("class")), len(self.answers("group"))


class Split(NamedTuple):
    images: Pixels
    """samples × channels × height × width"""
    targets: NDArray[np.int64]

    @property
    def size(self) -> int:
        return len(self.targets)


@dataclass(frozen=True, eq=False)
class Dataset:
    choice: DataChoice
    framing: Framing
    train: Split
    validation: Split
    """Picks the best weights."""
    test: Split | None
    """Chooses nothing: it is scored once, when a run ends."""
    augmented: bool = False


def hold_out(split: Split) -> tuple[Split, Split]:
    """Training and validation parts. They never depend on a run's seed, so runs can be compared."""
    if split.size < 3:
        raise UserError(f"Training needs at least 3 samples, and the data has {split.size}.")
    order = np.random.default_rng(0).permutation(split.size)
    held = min(_MOST_VALIDATION, max(1, round(split.size * _VALIDATION_SHARE)))
    train, validation = (Split(split.images[part], split.targets[part]) for part in (order[held:], order[:held]))
    return train, validation
