"""Samples and their right answers, split three ways."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.settings import Sizes
from explorer.core.wording import listing, plural
from explorer.data.columns import Column, ColumnType
from explorer.data.games.maze import MAZE, START, Maze
from explorer.data.images.framing import Framing
from explorer.data.images.pictures import FULL_RANGE, Levels

Pixels = NDArray[np.uint8]
Keys = NDArray[np.uint64]
"""A hash for each sample, which its copies share."""

NO_DATA = ""
"""The source of a network that came with its labels, but without anything to train on."""
RECORDED = "recordings"
"""The source that stands for the project's own recordings."""
PASTED = "pasted"
"""The source that stands for the text that the project holds."""

MOST_HELD_OUT = 2000


@dataclass(frozen=True)
class Schema:
    """What a project knows of its data without loading it. Each form of data has a subclass in schemas.py."""

    source: str
    """A dataset's name, the absolute path of a file or folder, RECORDED, PASTED or NO_DATA."""
    labels: tuple[str, ...]
    shape: Sizes
    """Of a sample."""
    groups: tuple[str, ...] = ()
    """For each class, the coarser group that it belongs to. A second head can learn these."""
    vocabulary: str = ""
    """The characters that a text network reads, in the order of their numbers."""
    columns: tuple[Column, ...] = ()
    targets: tuple[Column, ...] = ()
    """Of a table, what is read and what is predicted."""
    kind: str = ""
    """The id by which files name the subclass."""
    has_classes: ClassVar[bool] = True
    """False if its labels are characters or actions."""

    @property
    def is_unlabelled(self) -> bool:
        """Whether its samples come without anything to predict."""
        return not (self.labels or self.targets)

    @property
    def used_columns(self) -> tuple[Column, ...]:
        """Every column that is read from the file."""
        return *self.columns, *self.targets

    @property
    def levels(self) -> Levels:
        """The scale on which to read images of more than 8 bits."""
        return FULL_RANGE

    def answers(self, target: int) -> tuple[str, ...]:
        """What an output with this target chooses among. Nothing, if it gives a number."""
        if self.targets:
            return self.targets[target].categories
        return tuple(dict.fromkeys(self.groups)) if target else self.labels

    def fills(self, shape: Sizes) -> bool:
        """Whether a sample can be fed to an Input of this shape."""
        return shape == self.shape

    def describe(self) -> str:
        """What there is to learn, as a phrase."""
        if not self.targets:
            return plural(len(self.labels), "class") if self.labels else "No labels"
        inputs = listing([each.name for each in self.columns], most=8)
        return f"Predicts {listing([each.name for each in self.targets])} from {inputs}"

    def excerpt(self, split: "Split", count: int) -> str:
        """The split's first samples as lines of text. Empty if they are to be shown as images."""
        return ""


class Split(NamedTuple):
    """The inputs and targets of one part of a dataset."""

    inputs: NDArray[Any]
    """A row per sample: channels × height × width bytes, characters' numbers, or a table's scaled values."""
    targets: NDArray[Any]

    @property
    def size(self) -> int:
        return len(self.targets)

    def part(self, rows: NDArray[np.intp] | slice) -> "Split":
        return Split(self.inputs[rows], self.targets[rows])

    def first(self, count: int) -> Iterator[tuple[Any, Any]]:
        """The input and target of each of the first samples."""
        return zip(self.inputs[:count], self.targets[:count], strict=True)


class SplitKeys(NamedTuple):
    """What identifies each sample: its key or, for a picture, its signature."""

    train: NDArray[Any]
    validation: NDArray[Any]
    test: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples in training, validation and test splits, with their schema."""

    schema: Schema
    train: Split
    validation: Split
    """Picks the best weights."""
    test: Split | None
    """Chooses nothing: it is scored once, when a run ends."""
    framing: Framing = "photo"
    notes: tuple[str, ...] = ()
    """What was left out or assumed in reading it."""
    skipped: tuple[str, ...] = ()
    """A sentence for each file that could not be used."""
    possible_targets: tuple[str, ...] = ()
    column_types: tuple[tuple[str, ColumnType], ...] = ()
    """Of a table, with the columns that are not read."""
    maze: Maze = field(default_factory=Maze)
    keys: SplitKeys | None = None
    """By which weights remember the samples that they were trained on."""
    can_validate: bool = True
    """False if every validation sample has been trained on. They then serve as examples, and give no score."""

    @property
    def held_out_size(self) -> int:
        return (self.validation.size if self.can_validate else 0) + (self.test.size if self.test else 0)

    def without(self, validation: NDArray[np.bool_], test: NDArray[np.bool_]) -> "Dataset":
        """Without the held-out samples that are marked."""
        kept, keys = self, self.keys
        if validation.all():
            kept = replace(kept, can_validate=False)
        elif validation.any():
            kept = replace(kept, validation=self.validation.part(np.flatnonzero(~validation)))
            keys = keys and keys._replace(validation=keys.validation[~validation])
        if self.test and test.any():
            kept = replace(kept, test=None if test.all() else self.test.part(np.flatnonzero(~test)))
            keys = keys and keys._replace(test=keys.test[~test])
        return replace(kept, keys=keys)


def game_dataset(schema: Schema, maze: Maze) -> Dataset:
    """The dataset of a game. It has no samples: the agent gathers those by playing."""
    nothing = Split(np.empty((0, *schema.shape), np.uint8), np.empty(0))
    if schema.source == MAZE and maze.find(START) not in maze.distances():
        raise UserError("There is no way from the start to the goal. Take a wall away on the Play page.")
    return Dataset(schema, nothing, nothing, None, maze=maze)


def require_samples(count: int) -> None:
    """Refuses data with too few samples to train on."""
    if count < 3:
        raise UserError(f"Training needs at least 3 different samples, and the data has {count}.")


def hold_out(split: Split) -> tuple[Split, Split]:
    """Training and validation parts of a dataset that never changes."""
    order = np.random.default_rng(0).permutation(split.size)
    held = min(MOST_HELD_OUT, round(split.size / 10))
    return split.part(order[held:]), split.part(order[:held])
