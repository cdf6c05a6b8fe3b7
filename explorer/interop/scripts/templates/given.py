"""What a script knows of its project. Each value here is an example, which the export replaces."""

from collections.abc import Callable
from functools import partial

import torch

from explorer.data.columns import Column, Format
from explorer.data.images.preprocessing import Preprocessing
from explorer.layers.ends import Output
from explorer.training.heads import Head

OPTIMIZER: Callable[..., torch.optim.Optimizer] = partial(torch.optim.AdamW, weight_decay=0)

FROZEN: tuple[str, ...] = ("conv1",)
"""The layers that keep their weights and statistics."""

STEPS_PER_VALIDATION = 100

EVALUATION_BATCH = 256

INPUT_SHAPE: tuple[int, ...] = (1, 28, 28)
"""Of one sample, as the network reads it."""

PREPROCESSING = Preprocessing("symbol", (1, 28, 28), (0.13,), (0.31,))

WHITE: float | None = None
"""In pictures of more than 8 bits, the value that is white."""

COLUMNS: tuple[Column, ...] = (Column("mass", format=Format(unit="kg")),)
"""What the network reads, with each column's format and its categories or scale."""

CLOCK: tuple[Column, ...] | None = (Column("day", format=Format("date")),)
"""The columns that put the rows of a series in order."""

HEADS = [Head("output", Output(), 0, Column("class", ("even", "odd")))]
"""For each of the network's outputs, its loss and its classes or scale."""

VOCABULARY = "abc"
"""The characters, in the order of their numbers."""

CONTEXT: int | None = 64
"""How many characters the network can read at once, or None if there is no limit."""

LENGTHS = (41, 11)
"""Of the longest sentence and answer, with their end marks."""

ANSWER_COMES_FIRST = False
"""Among the network's two inputs."""
