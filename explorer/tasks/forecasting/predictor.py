"""Asking a trained network what follows a series."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from explorer.core.wording import number_text
from explorer.data.inputs import table_in
from explorer.data.schemas import SeriesSchema
from explorer.data.tables.fields import Table
from explorer.data.tables.levels import History, history_of, scaled_changes
from explorer.project.prediction import Note, Prediction, Predictor, valued
from explorer.project.rows import RowNetwork


class SeriesPredictor(RowNetwork, Predictor):
    """A trained network that forecasts."""

    _data: SeriesSchema

    def predict(self, name: str, note: Note) -> Iterator[Prediction]:
        table, (target,) = self.read(name), self._data.targets
        history, (value,) = self.forecast(table)
        note(" ".join(history.notes))
        yield valued(name, value, f"the {history.next_of(target)} is {number_text(value, target.std)}")

    def read(self, name: str) -> Table:
        """The series in a file, with the columns that put it in order."""
        return table_in(name, (*(self._data.clock or ()), *self._data.columns))

    def forecast(self, table: Table, steps: int = 1) -> tuple[History, NDArray[np.float64]]:
        """The series so far, and what follows. Each forecast is fed back in; other columns stay as they last were."""
        window = self._data.shape[0]
        history = history_of(table, self._data.columns, self._data.clock, window)
        recent = history.levels[-window - 1 :]
        for _ in range(steps):
            (change,) = self.predicted(scaled_changes(recent[-window - 1 :], self._data.columns)[None])[0].values
            recent = np.vstack([recent, [recent[-1, 0] + change, *recent[-1, 1:]]])
        return history, recent[-steps:, 0]
