"""What all agents share: playing whole episodes, and being scored on some that they never learn from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from explorer.data.games.environments import Paddle
from explorer.data.games.game import Game, Outcome
from explorer.data.games.maze import MAZE
from explorer.tasks.reinforcement import AgentSettings
from explorer.training.evaluation import Evaluation, Preview
from explorer.training.task import Check, SplitName, Task

Actions = NDArray[np.int64]

_VALIDATION_EPISODES, _TEST_EPISODES, _ATARI_EPISODES = 10, 20, 3
_TEST_SEEDS, _PRACTICE_SEEDS = 1000, 2000
"""Where each range starts. Those for validation come first."""
_ATARI_EXPLORATION = 0.05
"""As DeepMind scored. Without it, an agent that never presses Fire would wait for ever."""


class Turn(NamedTuple):
    """One action of one player, with what it saw and what followed."""

    player: int
    observation: NDArray[Any]
    outputs: NDArray[np.float32]
    action: int
    outcome: Outcome


def as_input(observations: NDArray[Any], device: torch.device) -> Tensor:
    """The observations as a tensor on the device, with pixels scaled from 0 to 1."""
    inputs = torch.from_numpy(observations).to(device)
    return inputs if inputs.is_floating_point() else (inputs / 255).contiguous(memory_format=torch.channels_last)


def greedy(outputs: NDArray[np.float32], exploration: float, rng: np.random.Generator) -> Actions:
    """Epsilon-greedy actions: each row's best or, with probability `exploration`, a random one."""
    count, choices = outputs.shape
    return np.where(rng.random(count) < exploration, rng.integers(choices, size=count), outputs.argmax(axis=1))


def exploration_in_play(game: Game) -> float:
    """The probability of a random action outside training, which is zero except in Atari games."""
    return _ATARI_EXPLORATION * game.rules.is_atari


class Agent(Task):
    """A task that makes its own samples by playing."""

    hparams: AgentSettings

    def setup(self) -> None:
        self.has_test = True
        self.games = [self._game(practising=True) for _ in range(self.hparams.num_envs)]
        self._for_scoring: list[Game] = []

    def held_out_loss(self, episodes: list[list[Turn]]) -> float:
        raise NotImplementedError

    def evaluate(self, split: SplitName, check: Check) -> Evaluation:
        if split == "validation":
            return self._score(0, _VALIDATION_EPISODES, check)[0]
        scored, episodes = self._score(_TEST_SEEDS, _TEST_EPISODES, check)
        return Evaluation({"loss": self.held_out_loss(episodes), **scored.metrics}, scored.score, split="test")

    def preview(self) -> Preview:
        """The window plays a game of its own, at a speed that can be watched."""
        return Preview()

    def outputs(self, observations: NDArray[Any]) -> NDArray[np.float32]:
        with self.network.inferring():
            outputs: NDArray[np.float32] = self.network(as_input(observations, self.device))[0].cpu().numpy()
        return outputs

    def practice_seed(self, rng: np.random.Generator) -> int:
        return int(rng.integers(_PRACTICE_SEEDS, 2**31))

    def play(
        self, games: Sequence[Game], choose: Callable[[NDArray[np.float32]], Actions], check: Check
    ) -> Iterator[Turn]:
        """All at once, until each is over."""
        while playing := [player for player, game in enumerate(games) if not game.is_over]:
            check()
            observations = np.array([games[player].observation for player in playing])
            outputs = self.outputs(observations)
            for player, seen, own, action in zip(playing, observations, outputs, choose(outputs).tolist(), strict=True):
                yield Turn(player, seen, own, action, games[player].act(action))

    def _judges(self, count: int, check: Check) -> list[Game]:
        most = 1 if self.dataset.schema.source == MAZE else _ATARI_EPISODES if self.games[0].rules.is_atari else count
        while len(self._for_scoring) < min(count, most):
            check()
            self._for_scoring.append(self._game(practising=False))
        return self._for_scoring[:count]

    def _game(self, practising: bool) -> Game:
        return Game(self.dataset.schema.source, self.dataset.maze, practising)

    def _score(self, first_seed: int, count: int, check: Check) -> tuple[Evaluation, list[list[Turn]]]:
        games, rng = self._judges(count, check), np.random.default_rng(first_seed)
        for seed, game in enumerate(games, first_seed):
            game.reset(seed)
        episodes: list[list[Turn]] = [[] for _ in games]
        for turn in self.play(games, lambda outputs: greedy(outputs, exploration_in_play(games[0]), rng), check):
            episodes[turn.player].append(turn._replace(observation=np.empty(0)))
        metrics = {"return": fmean(game.score for game in games)}
        if isinstance(games[0].environment, Paddle):
            metrics["balls_returned"] = (1 + metrics["return"] / Paddle.BALLS) / 2
        return Evaluation(metrics, metrics["return"]), episodes
