"""Playing a game one action at a time, for someone to watch. It belongs to one worker thread."""

from functools import lru_cache

import numpy as np
import torch

from explorer.core.arrays import Array
from explorer.data.games.environments import MazeEnvironment
from explorer.data.games.game import Game
from explorer.data.games.maze import SIDE, Maze
from explorer.data.games.scenes import scene
from explorer.layers.layer import Family
from explorer.project.project import Project
from explorer.runtime.inspection import inspection_of
from explorer.runtime.module import Network, logit_keys
from explorer.tasks.reinforcement.agent import as_input, exploration_in_play, greedy
from explorer.tasks.reinforcement.frames import Frame, Player
from explorer.training.evaluation import Panel

_CPU = torch.device("cpu")
_MOST_LAYERS, _MOST_MAPS = 5, 16


class Rollout:
    """A game that is played one action at a time, for someone to watch."""

    def __init__(self, source: str, maze: Maze) -> None:
        self._game, self._rng = Game(source, maze, shown=True), np.random.default_rng()
        self._network = lru_cache(maxsize=1)(_network)

    def advance(self, project: Project, player: Player, action: int | None = None, restart: bool = False) -> Frame:
        """`action` is the user's. An untrained agent stands still."""
        game = self._game
        if game.is_over or restart:
            game.reset(int(self._rng.integers(2**31)))
            return self._frame(project)
        if player is Player.RANDOM:
            action = int(self._rng.integers(game.action_count))
        elif player is Player.AGENT and project.is_usable:
            outputs = self._run(project, game.observation[None])[0]
            action = int(greedy(outputs, exploration_in_play(game), self._rng)[0])
        if action is not None:
            game.act(action)
        return self._frame(project)

    def _frame(self, project: Project) -> Frame:
        game = self._game
        maze = game.environment if isinstance(game.environment, MazeEnvironment) else None
        frame = Frame(game.score, game.age, game.is_over, None if maze else scene(game), maze.cell if maze else None)
        if not project.is_usable:
            return frame
        seen = game.observation[None]
        values, *inner = self._run(project, seen)
        titles = ["What it sees", *(project.plan.by_key[key].path for key in self._network(project).wanted[1:])]
        layers = (
            Panel(title, inspection_of("", None, each[0]).maps[:_MOST_MAPS, None])
            for title, each in zip(titles, [seen.astype(np.float32), *inner], strict=True)
        )
        table = self._run(project, np.eye(SIDE * SIDE, dtype=np.float32))[0].reshape(SIDE, SIDE, -1) if maze else None
        return frame._replace(table=table, values=values[0], layers=tuple(layers))

    def _run(self, project: Project, observations: Array) -> list[Array]:
        with torch.inference_mode():
            return [each.numpy() for each in self._network(project)(as_input(observations, _CPU))]


def _network(project: Project) -> Network:
    plan = project.plan
    hidden = [step.key for step in plan.in_use if step.node.layer.family is Family.ACTIVATION][:_MOST_LAYERS]
    return Network.trained(plan, project.weights, [logit_keys(plan)[0], *hidden]).place(_CPU)
