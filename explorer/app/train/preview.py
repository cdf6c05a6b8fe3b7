"""What the network does right now, and how its predictions are spread."""

from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from explorer.core.lazy import Lazy
from explorer.data.dataset import Dataset
from explorer.training.evaluation import Evaluation, Example, Preview
from explorer.training.experiment import Experiment
from explorer.training.run import Run
from explorer.widgets.confusion import Agreement, Confusion
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import Dialog, Pane, aside, column, frame, label, named, show_text
from explorer.widgets.picture_grid import Panels, PictureGrid, Tile
from explorer.widgets.plane import PlaneView
from explorer.widgets.theme import theme
from explorer.widgets.training_control import TrainingControl

_NONE = Preview()
_COLUMNS, _MOST, _SIDE = 8, 40, 92


class PreviewPanel(Pane):
    """The panel with a run's sample predictions and its confusion matrix."""

    samples_wanted = Signal(object, int)
    """A run, and a cell of its confusion matrix."""

    def __init__(self, opened: OpenProject, control: TrainingControl) -> None:
        super().__init__()
        self._opened, self._control = opened, control
        self.monitor: QWidget | None = None
        self._monitors: dict[Lazy[Any], QWidget] = {}
        self._run: Run | None = None
        self._shown = _NONE
        self._title, self._confusion_note = label(role="heading"), aside()
        self.examples = PictureGrid(4, height=258)
        self.passages = named(QPlainTextEdit(readOnly=True), "Predictions")
        self.panels, self.plane, self.agreement, self.confusion = Panels(8), PlaneView(), Agreement(), Confusion()
        self._views = [self.examples, self.passages, self.panels, self.plane, self.agreement]
        heading = label("Confusion matrix", "heading")
        self._matrix = frame(column(heading, self._confusion_note, self.confusion, spacing=4))
        self._layout = column(self._title, *self._views, self._matrix, margin=14, spacing=6)
        self.setLayout(self._layout)
        for view in self._views:
            view.hide()
        self.confusion.clicked.connect(lambda cell: self.samples_wanted.emit(self._run, cell))
        theme.changed.connect(self._write)

    def display(self, run: Run | None, shown: Experiment) -> None:
        self._run, preview, task = run, run.preview if run else _NONE, shown.task
        self.monitor = self._monitor(task.monitor) if task.monitor else None
        wanted = self.monitor or self._view_for(preview)
        for view in self._views:
            view.setVisible(view is wanted)
        title = "What it learns" if preview.panels and shown.metric == "accuracy" else task.preview_title
        show_text(self._title, title if wanted else "")
        self.examples.hint = task.preview_hint
        if preview is not self._shown:
            self._shown, plane = preview, preview.plane
            self.examples.display(list(map(_tile, preview.examples)))
            self.panels.display(preview.panels)
            points = plane.points if plane else np.empty((0, 3))
            self.plane.display(points, plane and plane.answers, bool(shown.data.labels))
            self.agreement.display(preview.pairs)
            self._write()
        scored = run.held_out if run else None
        self._matrix.setVisible(shown.metric == "accuracy")
        self.confusion.display(scored.confusion if scored else None, scored.labels if scored else ())
        key = "True class down, prediction across. Click a cell for its samples."
        show_text(self._confusion_note, f"{scored.split.title()} split. {key}" if scored else "")

    def _monitor(self, kind: Lazy[Any]) -> QWidget:
        if kind not in self._monitors:
            self._monitors[kind] = kind.get()(self._opened, self._control)
            self._views.append(self._monitors[kind])
            self._layout.insertWidget(1, self._monitors[kind])
        return self._monitors[kind]

    def _view_for(self, preview: Preview) -> QWidget | None:
        """Before there is a preview, the empty grid shows the task's hint."""
        if preview.panels or preview.passages:
            return self.panels if preview.panels else self.passages
        if preview.plane or preview.pairs is not None:
            return self.plane if preview.plane else self.agreement
        return self.examples if preview.examples or not (self._run and self._run.best) else None

    def _write(self) -> None:
        self.passages.clear()
        cursor, style = self.passages.textCursor(), QTextCharFormat()
        for given, answer, truth in self._shown.passages:
            verdict = "text" if truth is None else "good" if answer == truth else "bad"
            before, after = f"{given[:110]}\n" if given else "", f"  (is {truth})" if verdict == "bad" else ""
            for text, role in ((before, "muted"), (answer, verdict), (after, "muted"), ("\n\n", "text")):
                style.setForeground(theme.color(role))
                cursor.insertText(text, style)
        self.passages.verticalScrollBar().setValue(0)


def _tile(example: Example) -> Tile:
    if example.answer == example.truth:
        return Tile(example.pixels, ((example.answer, "good"), (f"{example.confidence:.0%}", "muted")))
    return Tile(example.pixels, ((example.answer, "bad"), (f"is {example.truth}", "muted")))


class SamplesDialog(Dialog):
    """A dialog with the samples behind one cell of the confusion matrix."""

    def __init__(self, parent: QWidget, dataset: Dataset, scored: Evaluation, cell: int) -> None:
        super().__init__(parent, "Samples")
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
