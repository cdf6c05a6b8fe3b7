"""The playground's data: points in a plane, and curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat

from explorer.core.errors import UserError
from explorer.data.columns import Column
from explorer.data.dataset import Dataset, Schema, Split
from explorer.data.games.maze import Maze
from explorer.data.schemas import TableSchema
from explorer.data.splitting import combined, divide, number_keys

REACH = 3.0
"""The plane runs from minus this to this, in the network's scaled input."""
DRAWN_POINTS, DRAWN_CURVE = "drawn points", "drawn curve"
COLOURS = ("blue", "orange")
_COUNT, _MOST_DRAWN = 600, 5000

Points = NDArray[np.float64]
"""Rows of x, y and a class, or for a curve, of x and y."""


@dataclass(frozen=True)
class Drawing:
    """What the user drew: points, a curve and a maze."""

    points: tuple[tuple[FiniteFloat, FiniteFloat, Annotated[int, Field(ge=0, le=1)]], ...] = ()
    curve: tuple[tuple[FiniteFloat, FiniteFloat], ...] = ()
    maze: Maze = field(default_factory=Maze)

    def with_points(self, earlier: Points, stroke: Sequence[tuple[float, float]], colour: int) -> "Drawing":
        """Sprays a few around each place of the stroke."""
        places = np.repeat(np.unique(np.round(np.array(stroke) * 4) / 4, axis=0), 2 if len(stroke) > 3 else 4, axis=0)
        sprayed = places + np.random.default_rng(len(earlier)).normal(0, 0.1, places.shape)
        points = [(x, y, int(side)) for x, y, side in earlier.tolist()]
        points += [(x, y, colour) for x, y in sprayed.tolist()]
        return replace(self, points=tuple(points[-_MOST_DRAWN:]))

    def with_curve(self, stroke: Sequence[tuple[float, float]]) -> "Drawing":
        x, y = np.array(sorted(stroke)).T
        even = np.unique(np.linspace(x[0], x[-1], _COUNT // 2))
        return replace(self, curve=tuple(zip(even.tolist(), np.interp(even, x, y).tolist(), strict=True)))


def _blobs(rng: np.random.Generator, side: NDArray[np.int64]) -> Points:
    return rng.normal(0, 0.5, (_COUNT, 2)) + 2.4 * side[:, None] - 1.2


def _xor(rng: np.random.Generator, side: NDArray[np.int64]) -> Points:
    flip = np.arange(_COUNT) // 2 % 2 * 2 - 1
    return rng.uniform(0.2, 2.6, (_COUNT, 2)) * np.stack([flip, flip * (1 - 2 * side)], axis=1)


def _circles(rng: np.random.Generator, side: NDArray[np.int64]) -> Points:
    radius = np.where(side, rng.uniform(1.8, 2.7, _COUNT), 1.3 * rng.random(_COUNT) ** 0.5)
    return _polar(radius, rng.uniform(0, 2 * np.pi, _COUNT))


def _spirals(rng: np.random.Generator, side: NDArray[np.int64]) -> Points:
    along = rng.random(_COUNT) ** 0.7
    return _polar(0.25 + 2.45 * along, np.pi * (3 * along + side)) + rng.normal(0, 0.06, (_COUNT, 2))


def _polar(radius: Points, angle: Points) -> Points:
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)


SETS: dict[str, Callable[[np.random.Generator, NDArray[np.int64]], Points]] = {
    "blobs": _blobs,
    "xor": _xor,
    "circles": _circles,
    "spirals": _spirals,
}
WAVE = "wave"
PLAYGROUND = (*SETS, DRAWN_POINTS, WAVE, DRAWN_CURVE)


def is_planar(data: Schema) -> bool:
    """Whether all that the network can be asked fits in a picture."""
    has_numbers = isinstance(data, TableSchema) and all(
        not each.categories and not each.has_gaps for each in data.columns
    )
    return has_numbers and (len(data.columns) == 2 or (len(data.columns) == 1 and not data.labels))


def schema_for(source: str) -> Schema:
    """The schema of a playground source: a curve, or points of two colours."""
    x, y = Column("x"), Column("y")
    if source in (WAVE, DRAWN_CURVE):
        return TableSchema(source, (), (1,), columns=(x,), targets=(y,))
    return TableSchema(source, COLOURS, (2,), columns=(x, y), targets=(Column("colour", COLOURS),))


def points_of(source: str, drawing: Drawing) -> Points:
    """A playground source's points, as rows that end in the target."""
    if source in SETS:
        side = np.arange(_COUNT) % 2
        return np.column_stack([SETS[source](np.random.default_rng(0), side), side])
    if source == WAVE:
        x = np.linspace(-2.8, 2.8, _COUNT // 2)
        return np.column_stack([x, np.sin(3 * x) * (1 + 0.25 * x) + 0.3 * x])
    if source == DRAWN_CURVE:
        return np.array(drawing.curve, float).reshape(-1, 2)
    return np.array(drawing.points, float).reshape(-1, 3)


def playground_dataset(source: str, drawing: Drawing) -> Dataset:
    """The dataset of a playground source. It refuses a drawing with too few points."""
    schema, points = schema_for(source), points_of(source, drawing).astype(np.float32)
    classes = points[:, -1].astype(np.intp) if schema.labels else None
    if len(points) < 6 or (classes is not None and np.bincount(classes, minlength=2).min() < 2):
        raise UserError(f"Draw {'some points of each colour' if schema.labels else 'a curve'} on the Play page first.")
    parts = divide(keys := combined(map(number_keys, points[:, :-1].T)), classes)
    return Dataset(schema, *parts.of(Split(points[:, :-1], points[:, -1:])), keys=parts.select(keys))
