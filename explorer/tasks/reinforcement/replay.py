"""The steps that an agent remembers. Each frame is stored once, and stacks are put together when they are drawn."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Array

_STEP = np.dtype([("action", np.int16), ("reward", np.float32), ("ended", bool), ("age", np.int32), ("is_last", bool)])
_MOST_SAVED_BYTES = 64_000_000


class Memories(NamedTuple):
    """A batch of transitions from the replay buffer."""

    observations: NDArray[Any]
    actions: NDArray[np.int16]
    rewards: NDArray[np.float32]
    """Of the steps that followed, discounted."""
    later: NDArray[Any]
    """The observation after those."""
    discounts: NDArray[np.float32]
    """What that one's worth is multiplied by. It is 0 if the episode ended, but not if it only ran out of time."""


class Replay:
    """A ring of rows, with a column for each player. An episode's last frame has a row too, with no action."""

    def __init__(self, capacity: int, num_envs: int, frame: NDArray[Any], stack: int) -> None:
        self._rows, self._stack, self.written, self._oldest = max(capacity // num_envs, 8 * stack), stack, 0, 0
        self._frames = np.zeros((self._rows, num_envs, *frame.shape), frame.dtype)
        self._steps = np.zeros((self._rows, num_envs), _STEP)

    def see(self, frames: list[NDArray[Any]], ages: list[int], are_last: list[bool]) -> None:
        row = self.written % self._rows
        self._frames[row], self._steps["age"][row], self._steps["is_last"][row] = frames, ages, are_last
        self.written += 1
        self._oldest = max(self._oldest, self.written - self._rows)

    def did(self, player: int, action: int, reward: float, ended: bool) -> None:
        """On seeing the newest frame."""
        step = self._steps[(self.written - 1) % self._rows, player]
        step["action"], step["reward"], step["ended"] = action, reward, ended

    def draw(self, count: int, rng: np.random.Generator | None, n_step: int, discount: float) -> Memories:
        """At random or, without a generator, the latest whose rewards are all in."""
        num_envs, newest = self._steps.shape[1], self.written - 1
        first, end = (self._oldest + (self._stack - 1) * bool(self._oldest)) * num_envs, newest * num_envs
        if rng:
            places = rng.integers(first, end, 2 * count)
        else:
            end = max(first + num_envs, end - (n_step - 1) * num_envs)
            places = np.arange(max(first, end - 2 * count), end)[::-1]
        rows, columns = np.divmod(places, num_envs)
        usable = np.flatnonzero(~self._steps["is_last"][rows % self._rows, columns])[:count]
        rows, columns = rows[usable], columns[usable]

        ahead = rows[:, None] + np.arange(n_step)
        steps = self._steps[ahead % self._rows, columns[:, None]]
        happened = (ahead < newest) & ~steps["is_last"]
        happened[:, 1:] &= ~steps["ended"][:, :-1]
        happened = np.logical_and.accumulate(happened, axis=1)
        lengths, goes_on = happened.sum(axis=1), ~(steps["ended"] & happened).any(axis=1)
        return Memories(
            self._observations(rows, columns),
            steps["action"][:, 0],
            ((steps["reward"] * happened) @ discount ** np.arange(n_step)).astype(np.float32),
            self._observations(rows + lengths, columns),
            (goes_on * discount**lengths).astype(np.float32),
        )

    def state(self) -> dict[str, Array]:
        """Of a large one, only the newest part."""
        kept = min(self.written - self._oldest, max(8 * self._stack, _MOST_SAVED_BYTES // self._frames[0].nbytes))
        rows = np.arange(self.written - kept, self.written) % self._rows
        steps = {name: self._steps[name][rows] for name in _STEP.names or ()}
        return {"written": np.array(self.written), "frames": self._frames[rows], **steps}

    def restore(self, state: dict[str, Array]) -> None:
        self.written, kept = int(state["written"]), min(len(state["frames"]), self._rows)
        self._oldest = self.written - kept
        rows = np.arange(self._oldest, self.written) % self._rows
        self._frames[rows] = state["frames"][-kept:]
        for name in _STEP.names or ():
            self._steps[name][rows] = state[name][-kept:]

    def _observations(self, rows: NDArray[np.int64], columns: NDArray[np.int64]) -> NDArray[Any]:
        if self._stack > 1:
            ages = self._steps["age"][rows % self._rows, columns]
            rows, columns = rows[:, None] - np.minimum(ages[:, None], np.arange(self._stack)[::-1]), columns[:, None]
        return np.asarray(self._frames[rows % self._rows, columns])
