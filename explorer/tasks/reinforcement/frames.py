"""A game being shown: who plays, and what there is to see. Nothing here needs torch."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from explorer.core.arrays import Array
from explorer.data.dataset import Pixels
from explorer.data.games.maze import Cell
from explorer.training.evaluation import Panel


class Player(StrEnum):
    """Who chooses the actions in a game that is shown."""

    AGENT = "The agent"
    USER = "You"
    RANDOM = "Random"


class Frame(NamedTuple):
    """All that is shown of a game after one action."""

    score: float
    age: int
    is_over: bool
    picture: Pixels | None = None
    cell: Cell | None = None
    """In a maze, this stands in for the picture."""
    table: Array | None = None
    """In a maze, rows × columns × each move's worth."""
    values: Array | None = None
    """What the network gives for each action, here and now."""
    layers: tuple[Panel, ...] = ()


def action_for(keys: Collection[str], actions: Sequence[str]) -> int | None:
    """The action for the keys that are held, or None if the game waits.

    The keys are up, down, left, right, fire and the digits.
    """
    if "up" not in actions and "down" not in actions:  # in Pong, right is up
        keys = [{"up": "right", "down": "left"}.get(key, key) for key in keys]
    together = "".join(key for key in ("up", "down", "right", "left", "fire") if key in keys)
    numbered = (actions[int(key) - 1] for key in keys if key.isdigit() and int(key) <= len(actions))
    return next((actions.index(name) for name in (together, *keys, *numbered, "noop") if name in actions), None)
