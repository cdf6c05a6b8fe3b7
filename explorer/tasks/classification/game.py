"""Rock, paper, scissors."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from explorer.core.wording import listing

BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}
FRAMES = 5
"""How many frames a move is read from."""
_SURE = 0.6

Outcome = Literal["win", "lose", "draw", "no hand", "unsure"]


class Round(NamedTuple):
    """The moves and outcome of one round."""

    outcome: Outcome
    yours: str | None
    computers: str


def refusal(labels: Sequence[str]) -> str | None:
    """Why a network with these labels cannot play, or None if it can."""
    unknown = [move for move in BEATS if move not in (label.lower() for label in labels)]
    if not unknown:
        return None
    return f"This network does not know {listing(unknown)} yet. Teach it, or open the trained one from the gallery."


class Match:
    """A match of several rounds against the computer."""

    def __init__(self, best_of: int, rng: random.Random | None = None) -> None:
        self.best_of = best_of
        self.yours = self.computers = 0
        self._rng = rng or random.SystemRandom()
        self._committed: str | None = None

    @property
    def is_over(self) -> bool:
        return max(self.yours, self.computers) > self.best_of // 2

    def begin_round(self) -> None:
        """The computer picks its move now, before it sees anything."""
        self._committed = self._rng.choice(list(BEATS))

    def settle(self, frames: Sequence[Mapping[str, float]]) -> Round:
        """`frames` are probabilities by label. Any label that is not a move counts as no hand."""
        computers, self._committed = self._committed, None
        assert computers, "a round must be begun before it is settled"
        means = {label.lower(): fmean(frame[label] for frame in frames) for label in frames[0]}
        yours = max(means, key=means.__getitem__)
        if yours not in BEATS:
            return Round("no hand", None, computers)
        if means[yours] < _SURE:
            return Round("unsure", None, computers)
        outcome: Outcome = "draw" if yours == computers else "win" if BEATS[yours] == computers else "lose"
        self.yours += outcome == "win"
        self.computers += outcome == "lose"
        return Round(outcome, yours, computers)
