"""The games that have a name, and how any game is played."""

from typing import NamedTuple

from explorer.data.dataset import Schema
from explorer.data.games.maze import MAZE, MOVES, SIDE
from explorer.data.schemas import GameSchema

PREFIX = "gym:"
"""Starts the source of any other environment."""
PADDLE, CARTPOLE = "paddle", "cartpole"
STACK, SCREEN = 4, 84


class Rules(NamedTuple):
    """What is known of a game without starting it."""

    title: str
    environment: str = ""
    """Gymnasium's name for it, unless it is ours."""
    actions: tuple[str, ...] = ()
    shape: tuple[int, ...] = ()
    skip: int = 1
    """How many frames each action is held for."""
    pace: int = 30
    """Actions a second, at which it can be watched."""
    longest: int = 5000
    """The most actions in an episode."""
    seconds: float = 3e-5
    """Roughly what an action takes to simulate."""

    @property
    def is_atari(self) -> bool:
        return self.environment.startswith("ALE/")

    def schema(self, source: str) -> Schema:
        return GameSchema(source, self.actions, self.shape)


def atari(title: str, environment: str, actions: str = "") -> Rules:
    """The rules of an Atari game, which is seen as a stack of screens."""
    return Rules(title, environment, tuple(actions.split()), (STACK, SCREEN, SCREEN), 4, 15, 4500, 7e-4)


_SHOOTING = "noop fire right left rightfire leftfire"
GAMES = {
    MAZE: Rules("Maze", "", tuple(MOVES), (SIDE * SIDE,), pace=8, longest=100),
    CARTPOLE: Rules("CartPole", "CartPole-v1", ("left", "right"), (4,), pace=50),
    PADDLE: Rules("Paddle", "", ("noop", "left", "right"), (STACK, 24, 24), skip=2, pace=15),
    "pong": atari("Atari Pong", "ALE/Pong-v5", _SHOOTING),
    "breakout": atari("Atari Breakout", "ALE/Breakout-v5", "noop fire right left"),
    "beam-rider": atari(
        "Atari Beam Rider", "ALE/BeamRider-v5", "noop fire up right left upright upleft rightfire leftfire"
    ),
    "space-invaders": atari("Atari Space Invaders", "ALE/SpaceInvaders-v5", _SHOOTING),
}


def rules_of(source: str) -> Rules:
    """The rules of the game with this source, or default ones for another Gymnasium environment."""
    name = source.removeprefix(PREFIX)
    return GAMES.get(source) or (atari(name, name) if name.startswith("ALE/") else Rules(name, name))
