"""The samples behind one cell of the confusion matrix."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from explorer.data.dataset import Dataset
from explorer.training.evaluation import Evaluation
from explorer.widgets.parts import column, frame, label, named
from explorer.widgets.picture_grid import PictureGrid, Tile

_COLUMNS, _MOST, _SIDE = 8, 40, 92


class SamplesDialog(QDialog):
    def __init__(self, parent: QWidget, dataset: Dataset, scored: Evaluation, cell: int) -> None:
        super().__init__(parent)
        self.setWindowTitle("Samples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        split = dataset.test if scored.split == "test" else dataset.validation
        truth, answer = (scored.labels[each] for each in divmod(cell, len(scored.labels)))
        if split is None or scored.cells is None or len(scored.cells) != split.size:
            self.setLayout(column(label("The data has changed since this run."), margin=20))
            return
        rows = np.flatnonzero(scored.cells == cell)
        self.samples = split.part(rows[:_MOST])
        if text := dataset.schema.excerpt(self.samples, _MOST):
            view: QWidget = named(QPlainTextEdit(text, readOnly=True), "Samples")
        else:
            view = grid = PictureGrid(_COLUMNS, _SIDE * max(1, -(-self.samples.size // _COLUMNS)), "There are none.")
            grid.display([Tile(pixels) for pixels in self.samples.inputs])
        first = f", of which the first {_MOST} are shown" * (len(rows) > _MOST)
        self.heading = label(
            f"“{truth}” taken for “{answer}”: {len(rows):,} in the {scored.split} split{first}", "heading"
        )
        self.setLayout(column(frame(column(self.heading, view, margin=16))))
        self.setMinimumWidth(_COLUMNS * _SIDE + 32)
