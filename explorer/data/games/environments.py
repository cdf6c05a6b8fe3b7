"""Our own Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from explorer.data.games.maze import GOAL, MOVES, SIDE, START, Maze

Screen = NDArray[np.uint8]


class MazeEnvironment(gymnasium.Env[int, int]):
    """The maze as a Gymnasium environment.

    Every move costs a little, and the goal pays 1. Practice starts anywhere, so that every cell gets its value.
    """

    def __init__(self, maze: Maze, starts_anywhere: bool) -> None:
        self.observation_space = spaces.Discrete(SIDE * SIDE)  # type: ignore[assignment]
        self.action_space = spaces.Discrete(len(MOVES))  # type: ignore[assignment]
        self._maze, self._moves, self.cell = maze, list(MOVES.values()), maze.find(START)
        self._starts = list(maze.distances())[1:] if starts_anywhere else [self.cell]

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.cell = self._starts[self.np_random.integers(len(self._starts))]
        return self.cell[0] * SIDE + self.cell[1], {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        self.cell = self._maze.moved(self.cell, self._moves[action])
        arrived = self._maze[self.cell] == GOAL
        return self.cell[0] * SIDE + self.cell[1], 1 if arrived else -0.04, arrived, False, {}


class Paddle(gymnasium.Env[Screen, int]):
    """A game in which ten balls come down at an angle. Returning one pays 1, and missing it costs 1."""

    SIDE, WIDTH, BALLS = 24, 6, 10

    def __init__(self) -> None:
        self.observation_space = spaces.Box(0, 255, (self.SIDE, self.SIDE), np.uint8)
        self.action_space = spaces.Discrete(3)  # type: ignore[assignment]
        self._x, self._y, self._across, self._down = 0.0, 0, 0.0, 1

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Screen, dict[str, Any]]:
        super().reset(seed=seed)
        self._paddle, self._played, self._missed = (self.SIDE - self.WIDTH) // 2, 0, 0
        self._serve(self.np_random.uniform(0, self.SIDE - 2))
        return self._screen(), {"lives": self.BALLS}

    def step(self, action: int) -> tuple[Screen, float, bool, bool, dict[str, Any]]:
        right, floor, reward = self.SIDE - 2, self.SIDE - 3, 0
        self._paddle = min(self.SIDE - self.WIDTH, max(0, self._paddle + (0, -1, 1)[action]))
        self._x, self._y = self._x + self._across, self._y + self._down
        if not 0 <= self._x <= right:
            self._x, self._across = right - abs(right - abs(self._x)), -self._across
        if self._y == 0:
            self._serve(self._x)
        elif self._y == floor:
            reward = 1 if self._paddle - 2 < round(self._x) < self._paddle + self.WIDTH else -1
            self._played, self._missed, self._down = self._played + 1, self._missed + (reward < 0), -1
            if reward < 0:
                self._serve(self.np_random.uniform(0, right))
        return self._screen(), reward, self._played == self.BALLS, False, {"lives": self.BALLS - self._missed}

    def _serve(self, x: float) -> None:
        self._x, self._y, self._across, self._down = x, 0, self.np_random.uniform(-1, 1), 1

    def _screen(self) -> Screen:
        screen, x = np.zeros((self.SIDE, self.SIDE), np.uint8), round(self._x)
        screen[self._y : self._y + 2, x : x + 2] = screen[-1, self._paddle : self._paddle + self.WIDTH] = 255
        return screen
