"""Learning the actions directly: those that did better than usual become more likely (REINFORCE; Williams, 1992)."""

from itertools import islice
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from explorer.runtime.sampling import softmax
from explorer.tasks.reinforcement.agent import Agent, Turn, as_input
from explorer.training.task import Batch, Metrics

_ENTROPY_BONUS = 0.01
_MOST_TURNS = 10_000


class PolicyGradient(Agent):
    """An agent that learns by policy gradient.

    In each step, every player plays an episode, and the network learns once from up to a batch of their turns.
    """

    validation_interval = 5

    def batch(self, seen: int, size: int) -> Batch:
        rng = self.rng(seen)
        for game in self.games:
            game.reset(self.practice_seed(rng))
        playing = self.play(self.games, lambda logits: (logits + rng.gumbel(size=logits.shape)).argmax(1), self.check)
        turns = list(islice(playing, _MOST_TURNS))
        chosen = rng.permutation(len(turns))[:size]
        observations = as_input(np.array([turns[at].observation for at in chosen]), self.device)
        advantages = torch.tensor(self._advantages(turns)[chosen], dtype=torch.float32)
        actions = torch.tensor([[turns[at].action] for at in chosen], device=self.device)
        return Batch((observations,), advantages.to(self.device), (actions,))

    def loss(self, outputs: list[Tensor], batch: Batch) -> tuple[Tensor, Metrics]:
        logs = outputs[0].log_softmax(dim=1)
        loss = -(logs.gather(1, batch.extras[0])[:, 0] * batch.targets).mean()
        entropy = -(logs.exp() * logs).sum(dim=1).mean()
        scored = torch.scalar_tensor(fmean(game.score for game in self.games))
        return loss - _ENTROPY_BONUS * entropy, {"loss": loss.detach(), "entropy": entropy.detach(), "return": scored}

    def held_out_loss(self, episodes: list[list[Turn]]) -> float:
        turns = [turn for episode in episodes for turn in episode]
        logs = np.log([softmax(turn.outputs)[turn.action] + 1e-30 for turn in turns])
        return float(-(logs * self._advantages(turns)).mean())

    def _advantages(self, turns: list[Turn]) -> NDArray[np.float64]:
        """For each turn, how much better than usual the discounted rewards were from there on."""
        returns, later = np.zeros(len(turns)), dict[int, float]()
        for at, turn in reversed(list(enumerate(turns))):
            player, (reward, ended) = turn.player, turn.outcome
            returns[at] = later[player] = reward + (not ended) * self.hparams.discount * later.get(player, 0)
        return (returns - float(returns.mean())) / (float(returns.std()) + 1e-6)
