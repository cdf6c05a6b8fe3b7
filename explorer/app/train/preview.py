"""What the network does right now, and how its predictions are spread."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from explorer.data.dataset import Kind, Schema
from explorer.data.tables.points import is_planar
from explorer.tasks.reinforcement.ui.stage import Stage
from explorer.training.evaluation import Example, Preview
from explorer.training.experiment import Experiment
from explorer.training.run import Run
from explorer.widgets.agreement import Agreement
from explorer.widgets.confusion import Confusion
from explorer.widgets.panels import Panels
from explorer.widgets.parts import column, frame, label, named, show_text
from explorer.widgets.picture_grid import PictureGrid, Tile
from explorer.widgets.plane import PlaneView
from explorer.widgets.theme import theme

_HINT = "While it trains, its predictions for validation samples appear here."
_TITLES = {Kind.TEXT: "What it writes", Kind.GAME: "How it plays now"}
_NONE = Preview()


class PreviewPanel(QFrame):
    samples_wanted = Signal(object, int)
    """A run, and a cell of its confusion matrix."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.stage = stage
        self._run: Run | None = None
        self._shown = _NONE
        self._title, self._confusion_note = label(role="heading"), label(role="muted", wrap=True)
        self.examples = PictureGrid(4, height=258, hint=_HINT)
        self.passages = named(QPlainTextEdit(readOnly=True), "Predictions")
        self.panels, self.plane, self.agreement, self.confusion = Panels(8), PlaneView(), Agreement(), Confusion()
        self._views = (self.examples, self.passages, self.panels, self.plane, self.agreement, stage)
        self._matrix = frame(
            column(label("Confusion matrix", "heading"), self._confusion_note, self.confusion, spacing=4)
        )
        self.setLayout(column(self._title, *self._views, self._matrix, margin=14, spacing=6))
        for view in self._views:
            view.hide()
        self.confusion.clicked.connect(lambda cell: self.samples_wanted.emit(self._run, cell))
        theme.changed.connect(self._write)

    def display(self, run: Run | None, shown: Experiment) -> None:
        data = shown.data
        self._run, preview, writes = run, run.preview if run else _NONE, data.kind is Kind.TEXT
        wanted = self.panels if preview.panels else self._view_for(data)
        for view in self._views:
            view.setVisible(view is wanted)
        title = "What it learns" if preview.panels else _TITLES.get(data.kind, "Predictions")
        show_text(self._title, title if wanted else "")
        self.passages.setPlaceholderText("While it trains, watch noise become words here." if writes else _HINT)
        if preview is not self._shown:
            self._shown, plane = preview, preview.plane
            self.examples.display(list(map(_tile, preview.examples)))
            self.panels.display(preview.panels)
            self.plane.display(plane.points if plane else np.empty((0, 3)), plane and plane.answers, bool(data.labels))
            self.agreement.display(preview.pairs)
            self._write()
        scored = run.held_out if run else None
        self._matrix.setVisible(shown.metric == "accuracy")
        self.confusion.display(scored.confusion if scored else None, scored.labels if scored else ())
        show_text(
            self._confusion_note,
            f"{scored.split.title()} split. True class down, prediction across. Click a cell for its samples."
            if scored
            else "",
        )

    def _view_for(self, data: Schema) -> QWidget | None:
        if data.kind is Kind.GAME:
            return self.stage
        if is_planar(data):
            return self.plane
        if data.kind.is_tabular:
            return None if data.labels else self.agreement
        return self.passages if data.kind.is_text else self.examples

    def _write(self) -> None:
        self.passages.clear()
        cursor, style = self.passages.textCursor(), QTextCharFormat()
        for given, answer, truth in self._shown.passages:
            verdict = "text" if truth is None else "good" if answer == truth else "bad"
            pieces = [
                (f"{given[:110]}\n" * bool(given), "muted"),
                (answer, verdict),
                (f"  (is {truth})" * (verdict == "bad"), "muted"),
            ]
            for text, role in (*pieces, ("\n\n", "text")):
                style.setForeground(theme.color(role))
                cursor.insertText(text, style)
        self.passages.verticalScrollBar().setValue(0)


def _tile(example: Example) -> Tile:
    if example.answer == example.truth:
        return Tile(example.pixels, ((example.answer, "good"), (f"{example.confidence:.0%}", "muted")))
    return Tile(example.pixels, ((example.answer, "bad"), (f"is {example.truth}", "muted")))
