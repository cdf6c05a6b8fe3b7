"""Metrics over time."""

import numpy as np
from numpy.typing import NDArray


class Curves:
    """Rows are only ever appended, so another thread can be handed views instead of copies."""

    def __init__(self, earlier: dict[str, NDArray[np.float64]]) -> None:
        self._buffers = dict(earlier)
        self._lengths = {name: len(rows) for name, rows in earlier.items()}

    def add(self, part: str, step: int, metrics: dict[str, float]) -> None:
        for metric, value in metrics.items():
            name = f"{part} {metric}"
            rows, length = self._buffers.get(name, np.empty((0, 2))), self._lengths.get(name, 0)
            if length == len(rows):
                rows = self._buffers[name] = np.concatenate([rows, np.empty((max(64, length), 2))])
            rows[length] = step, value
            self._lengths[name] = length + 1

    def so_far(self) -> dict[str, NDArray[np.float64]]:
        return {name: rows[: self._lengths[name]] for name, rows in self._buffers.items()}
