"""Any environment as an agent meets it: flat observations, or small grey frames with each action held for several."""

from collections import deque
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from PIL import Image

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.dataset import Schema
from explorer.data.games.environments import MazeEnvironment, Paddle
from explorer.data.games.maze import MAZE, Maze
from explorer.data.games.rules import GAMES, PADDLE, PREFIX, SCREEN, STACK, rules_of
from explorer.data.schemas import GameSchema

_MOST_NOOPS = 30


class Outcome(NamedTuple):
    """What one action in a game led to."""

    reward: float
    """To learn from. In Atari games only its sign counts, so that one setup suits them all."""
    ended: bool
    """Nothing after it is worth anything. A lost life counts, but running out of time does not."""


class Game:
    """A Gymnasium environment in play, with its score and its latest frames."""

    def __init__(self, source: str, maze: Maze, practising: bool = False, shown: bool = False) -> None:
        self.rules = rules_of(source)
        self.environment = MazeEnvironment(maze, practising) if source == MAZE else _environment(source, shown)
        space, actions = self.environment.observation_space, self.environment.action_space
        if not isinstance(actions, spaces.Discrete):
            raise UserError(
                f"{self.rules.title} does not have a fixed list of actions to choose from, which an agent needs."
            )
        self._has_screen = isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) > 1
        if not self._has_screen and not space.is_np_flattenable:
            raise UserError(f"The observations of {self.rules.title} cannot be laid out as a row of numbers.")
        self._first_action, self.action_count = int(actions.start), int(actions.n)
        self._frames = deque[NDArray[Any]](maxlen=STACK if self._has_screen else 1)
        self.score, self.age, self.is_over, self._lives = 0.0, 0, True, 0

    def schema(self, source: str) -> Schema:
        self.reset(0)
        meanings: list[str] = getattr(self.environment.unwrapped, "get_action_meanings", list)()
        names = (
            self.rules.actions
            or tuple(map(str.lower, meanings))
            or tuple(f"action {n + 1}" for n in range(self.action_count))
        )
        return GameSchema(source, names, self.observation.shape)

    @property
    def frame(self) -> NDArray[Any]:
        return self._frames[-1]

    @property
    def observation(self) -> NDArray[Any]:
        """One frame does not show which way things move, so a screen comes with those before it."""
        return np.array(self._frames) if self._has_screen else self.frame

    def reset(self, seed: int) -> None:
        seen, facts = self.environment.reset(seed=seed)
        for _ in range(seed % (_MOST_NOOPS + 1) * self.rules.is_atari):  # or every game would start alike
            seen, *_, facts = self.environment.step(0)
        self._frames.extend([self._framed([seen])] * STACK)
        self.score, self.age, self.is_over, self._lives = 0.0, 0, False, facts.get("lives", 0)

    def act(self, action: int) -> Outcome:
        seen, reward = [], 0.0
        for _ in range(self.rules.skip):
            observation, gained, ended, timed_out, facts = self.environment.step(self._first_action + action)
            seen.append(observation)
            reward += float(gained)
            if ended or timed_out:
                break
        self._frames.append(self._framed(seen))
        self.score, self.age = self.score + reward, self.age + 1
        self.is_over = ended or timed_out or self.age >= self.rules.longest
        lost_life, self._lives = facts.get("lives", 0) < self._lives, facts.get("lives", 0)
        return Outcome(float(np.sign(reward)) if self.rules.is_atari else reward, ended or lost_life)

    def _framed(self, seen: list[Any]) -> NDArray[Any]:
        if not self._has_screen:
            is_row = isinstance(seen[-1], np.ndarray) and seen[-1].ndim == 1 and seen[-1].dtype == np.float32
            return np.array(
                seen[-1] if is_row else spaces.flatten(self.environment.observation_space, seen[-1]), np.float32
            )
        # The Atari draws some things only in every other frame.
        screen: NDArray[np.uint8] = np.maximum(seen[-1], seen[-2:][0]) if self.rules.is_atari else seen[-1]
        if screen.ndim == 2 and max(screen.shape) <= SCREEN:
            return screen
        return np.asarray(Image.fromarray(screen).convert("L").resize((SCREEN, SCREEN), Image.Resampling.BOX))


def source_of(name: str) -> str:
    """The data source for Gymnasium's name of an environment."""
    return next(
        (source for source, rules in GAMES.items() if rules.environment.lower() == name.lower()),
        PREFIX + _registered(name),
    )


def _registered(name: str) -> str:
    """Gymnasium would import any module that a name mentions, so only those that it already knows get through."""
    if name.upper().startswith("ALE/"):
        try:
            import ale_py
        except ImportError:
            raise UserError("Atari games need the ale-py package: pip install ale-py") from None
        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    known = {each.lower(): each for each in gymnasium.registry}
    if name.lower() not in known:
        alike = [each for key, each in known.items() if key.startswith(name.lower().partition("-v")[0])]
        raise UserError(
            f"There is no file, folder or installed environment called {name}. Try {listing(alike or ['Acrobot-v1'])}."
        )
    return known[name.lower()]


def _environment(source: str, shown: bool) -> gymnasium.Env[Any, Any]:
    rules = rules_of(source)
    if source == PADDLE:
        return Paddle()
    options: dict[str, Any] = (
        {"frameskip": 1, "repeat_action_probability": 0, "obs_type": "grayscale"} if rules.is_atari else {}
    )
    try:
        return gymnasium.make(
            _registered(rules.environment),
            disable_env_checker=True,
            render_mode="rgb_array" if shown else None,
            **options,
        )
    except (gymnasium.error.Error, ImportError) as error:
        raise UserError(f"{rules.title} cannot be started: {error}") from None
