"""Learning what each action is worth: its reward, plus the discounted worth of the best action after it."""

from collections import deque
from itertools import pairwise
from statistics import fmean

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss, mse_loss

from explorer.core.arrays import Array
from explorer.runtime.module import Network
from explorer.tasks.reinforcement.agent import Agent, Turn, as_input, greedy
from explorer.tasks.reinforcement.replay import Memories, Replay
from explorer.training.task import Batch, Metrics, Optimize

_VALIDATION_INTERVAL, _ATARI_VALIDATION_INTERVAL = 500, 10_000


class QLearning(Agent):
    """An agent that learns the actions' values.

    In each step, every player takes one action, and the network learns from one batch.
    """

    def setup(self) -> None:
        super().setup()
        self.validation_interval = _ATARI_VALIDATION_INTERVAL if self.games[0].rules.is_atari else _VALIDATION_INTERVAL
        self._loss = mse_loss if self.plan.outputs[0].output.loss == "mean squared error" else huber_loss
        self._target_network = Network(self.plan, self.network.wanted).place(self.device).requires_grad_(False).eval()
        self._steps, self._returns = 0, deque[float](maxlen=max(10, self.hparams.num_envs))
        self._episodes: list[list[int]] = [[] for _ in self.games]
        """Each player's seed and then its actions, from which its game can be played up to where it is."""

    @property
    def exploration(self) -> float:
        settled = min(1, self.progress / self.hparams.exploration_fraction) if self.hparams.exploration_fraction else 1
        return 1 + (self.hparams.exploration - 1) * settled

    def batch(self, seen: int, size: int) -> Batch:
        hparams, rng = self.hparams, self.rng(self._steps)
        self._play_a_turn(rng)
        while hparams.replay and self.replay.written * len(self.games) < min(size, hparams.memory // 2):
            self._play_a_turn(rng)
        count, mixing = (size, rng) if hparams.replay else (len(self.games), None)
        memories = self.replay.draw(count, mixing, hparams.n_step, hparams.discount)
        actions = torch.from_numpy(memories.actions.astype(np.int64)).to(self.device)
        return Batch((as_input(memories.observations, self.device),), self.targets(memories), (actions[:, None],))

    def targets(self, memories: Memories) -> Tensor:
        later, hparams = as_input(memories.later, self.device), self.hparams
        with self.network.inferring():
            values = (self._target_network if hparams.target_network else self.network)(later)[0]
            judged = self.network(later)[0] if hparams.double and hparams.target_network else values
        best: Tensor = values.gather(1, judged.argmax(dim=1, keepdim=True))[:, 0]
        rewards, discounts = (torch.from_numpy(each).to(self.device) for each in (memories.rewards, memories.discounts))
        return rewards.addcmul(discounts, best)

    def loss(self, outputs: list[Tensor], batch: Batch) -> tuple[Tensor, Metrics]:
        taken = outputs[0].gather(1, batch.extras[0])[:, 0]
        loss = self._loss(taken, batch.targets)
        exploration = torch.scalar_tensor(self.exploration)
        metrics = {"loss": loss.detach(), "mean_q": taken.detach().mean(), "exploration": exploration}
        return loss, metrics | ({"return": torch.scalar_tensor(fmean(self._returns))} if self._returns else {})

    def training_step(self, batch: Batch, optimize: Optimize) -> Metrics:
        metrics = super().training_step(batch, optimize)
        self._steps += 1
        if self._steps % self.hparams.target_interval == 0:
            self._target_network.load_state_dict(self.network.state_dict())
        return metrics

    def held_out_loss(self, episodes: list[list[Turn]]) -> float:
        def target(turn: Turn, following: Turn | None) -> float:
            worth = following.outputs.max() if following and not turn.outcome.ended else 0
            return turn.outcome.reward + self.hparams.discount * float(worth)

        pairs = [
            (float(turn.outputs[turn.action]), target(turn, following))
            for turns in episodes
            for turn, following in [*pairwise(turns), *[(turns[-1], None)] * turns[-1].outcome.ended]
        ]
        return self._loss(*torch.tensor(pairs or [(0.0, 0.0)]).T).item()

    def state(self) -> dict[str, Array]:
        state = {"steps": np.array(self._steps), "returns": np.array(self._returns), **self.replay.state()}
        state |= {f"episode {player}": np.array(episode) for player, episode in enumerate(self._episodes)}
        for key, tensors in self._target_network.snapshot().items():
            state |= {f"older {key} {name}": held for name, held in tensors.items()}
        return state

    def restore(self, state: dict[str, Array]) -> None:
        """A memory that was kept for another number of players is not taken over."""
        goes_on = "frames" in state and state["frames"].shape[1] == len(self.games)
        self._target_network.load_state_dict(self.network.state_dict())
        for player, game in enumerate(self.games):
            episode = state[f"episode {player}"].tolist() if goes_on else [self.practice_seed(self.rng(0, player))]
            seed, *actions = self._episodes[player] = episode
            game.reset(seed)
            for action in actions:
                game.act(action)
        frame, observation = self.games[0].frame, self.games[0].observation
        self.replay = Replay(self.hparams.memory, len(self.games), frame, observation.size // frame.size)
        if not goes_on:
            self._remember_frames()
            return
        self.replay.restore(state)
        self._steps = int(state["steps"])
        self._returns.extend(state["returns"].tolist())
        held = self._target_network.snapshot()
        self._target_network.load({key: {name: state[f"older {key} {name}"] for name in held[key]} for key in held})

    def _play_a_turn(self, rng: np.random.Generator) -> None:
        actions = greedy(self.outputs(np.array([game.observation for game in self.games])), self.exploration, rng)
        for player, (game, action) in enumerate(zip(self.games, actions.tolist(), strict=True)):
            if game.is_over:
                self._returns.append(game.score)
                self._episodes[player] = [self.practice_seed(rng)]
                game.reset(self._episodes[player][0])
            else:
                self._episodes[player].append(action)
                self.replay.did(player, action, *game.act(action))
        self._remember_frames()

    def _remember_frames(self) -> None:
        games = self.games
        self.replay.see([each.frame for each in games], [each.age for each in games], [each.is_over for each in games])
