"""Asking a trained network about the rows of a table, or about what follows a series."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from explorer.core.errors import explaining
from explorer.core.files import replacing
from explorer.core.naming import free_name
from explorer.core.wording import number_text
from explorer.data.columns import Column
from explorer.data.tables.cells import is_number
from explorer.data.tables.encoding import encoded, unseen
from explorer.data.tables.fields import Field, Table, table_of
from explorer.data.tables.levels import latest_levels, scaled_changes
from explorer.data.tables.sheets import Sheet
from explorer.interop.table import inert
from explorer.project.project import Project
from explorer.runtime.module import Network, detached, score_keys
from explorer.training.checks import require_fed
from explorer.training.outputs import heads_of

_BATCH = 4096


class Predicted(NamedTuple):
    """One target, for every row."""

    column: Column
    answers: NDArray[np.float64] | NDArray[np.int64]
    probabilities: NDArray[np.float32] | None = None

    def texts(self) -> list[str]:
        if self.column.categories:
            return [self.column.categories[int(each)] for each in self.answers.tolist()]
        return [number_text(each, self.column.std) for each in self.answers.tolist()]


class Answered(NamedTuple):
    """A table with the network's answers in front."""

    name: str
    length: int
    columns: dict[str, Sequence[str]]
    remarks: list[str]

    def save(self, path: Path) -> None:
        rows = [list(self.columns), *zip(*self.columns.values(), strict=True)]
        text = io.StringIO()
        csv.writer(text).writerows([cell if is_number(cell) else inert(cell) for cell in row] for row in rows)
        with explaining(f"{path} could not be written"), replacing(path) as file:
            file.write(text.getvalue().encode("utf-8-sig"))


class RowPredictor:
    def __init__(self, project: Project) -> None:
        plan, self._data = project.plan, project.data
        self._network = Network.trained(plan, project.require_usable().weights, score_keys(plan))
        require_fed(plan, project.data, project.hparams)
        self._heads = heads_of(plan, project.data)[: len(project.data.targets)]

    def table_of(self, sheet: Sheet) -> Table:
        return table_of(sheet, (*(self._data.clock or ()), *self._data.columns))

    def typed(self, cells: Mapping[str, str]) -> list[Predicted]:
        return self.rows(Table("The row", [Field(name, [cell.strip()]) for name, cell in cells.items()], [1], True))

    def answered(self, sheet: Sheet) -> Answered:
        table = self.table_of(sheet)
        answers: dict[str, Sequence[str]] = {f"predicted {each.column.name}": each.texts() for each in self.rows(table)}
        given = {free_name(field.name, answers): field.cells for field in table.fields}
        return Answered(table.name, len(table.lines), answers | given, self.remarks(table))

    def rows(self, table: Table) -> list[Predicted]:
        return self._answers(encoded(table, self._data.columns))

    def remarks(self, table: Table) -> list[str]:
        """What was left out of the file, and what it holds that training did not."""
        return [*table.notes, *unseen(table, self._data.columns)]

    def forecast(self, table: Table, steps: int = 1) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The series so far, and what follows. Each forecast is fed back in; other columns stay as they last were."""
        window = self._data.shape[0]
        levels = latest_levels(table, self._data.columns, self._data.clock, window)
        recent = levels[-window - 1 :]
        for _ in range(steps):
            (change,) = self._answers(scaled_changes(recent[-window - 1 :], self._data.columns)[None])[0].answers
            recent = np.vstack([recent, [recent[-1, 0] + change, *recent[-1, 1:]]])
        return levels[:, 0], recent[-steps:, 0]

    def _answers(self, samples: NDArray[np.float32]) -> list[Predicted]:
        with torch.inference_mode():
            batches = [self._network(batch) for batch in torch.split(torch.from_numpy(samples), _BATCH)]
            outputs = (torch.cat(each).flatten(1) for each in zip(*batches, strict=True))
            return [
                Predicted(
                    head.column,
                    detached(head.answers(scores)),
                    detached(head.probabilities(scores)) if head.column.categories else None,
                )
                for head, scores in zip(self._heads, outputs, strict=False)
            ]
