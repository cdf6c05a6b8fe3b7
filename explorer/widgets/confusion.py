"""Predictions against the truth: a confusion matrix for classes, and a scatter plot for numbers."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QLineF, QPoint, QRectF, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy, QToolTip

from explorer.core.arrays import Array
from explorer.widgets.painted import CENTRE, RIGHT, Painted, draw_box, draw_text, outline
from explorer.widgets.parts import tip
from explorer.widgets.theme import blend, font, theme

_MOST_CLASSES = 60


class Confusion(Painted):
    """A confusion matrix whose cells can be clicked."""

    clicked = Signal(int)
    """The cell, counted along the rows."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: NDArray[np.int64] | None = None
        self._labels: tuple[str, ...] = ()
        self.setMinimumHeight(180)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def display(self, counts: NDArray[np.int64] | None, labels: tuple[str, ...] = ()) -> None:
        if counts is not self.counts:
            self.counts, self._labels = counts, labels
            self.update()

    def draw(self, painter: QPainter) -> None:
        if self.counts is None or len(self.counts) > _MOST_CLASSES:
            empty = self.counts is None
            self.draw_hint(painter, "It appears after the first validation." if empty else "Too many classes to draw.")
            return
        grid, count = self._grid(), len(self.counts)
        side = grid.width() / count
        shares = self.counts / np.maximum(1, self.counts.sum(axis=1, keepdims=True))
        for (truth, predicted), share in np.ndenumerate(shares):
            cell = QRectF(grid.left() + predicted * side, grid.top() + truth * side, side - 1, side - 1)
            strength = share if truth == predicted else min(0.7, 1.4 * share**0.6)
            painter.fillRect(cell, blend("canvas", "accent" if truth == predicted else "bad", strength))
            if share and side >= 18:
                text = str(self.counts[truth, predicted])
                role = "on_accent" if truth == predicted and share > 0.6 else "text"
                face = font(int(min(14, max(7, 1.25 * side / max(3, len(text))))))
                draw_text(painter, cell.adjusted(-4, 0, 4, 0), text, face, role, CENTRE)
        for index, name in enumerate(self._labels if side >= 10 else ()):
            beside = QRectF(0, grid.top() + index * side, grid.left() - 5, side)
            draw_text(painter, beside, name, font(10), "muted", RIGHT)
            below = QRectF(grid.left() + index * side, grid.bottom(), side, 14)
            draw_text(painter, below, name if side > 40 else name[: max(1, int(side // 9))], font(10), "muted", CENTRE)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self.describe(self.place(event.pos().toPointF()).toPoint())), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.counts is not None and (cell := self.cell_at(self.place(event.position()).toPoint())):
            self.clicked.emit(cell[0] * len(self.counts) + cell[1])

    def describe(self, pixel: QPoint) -> str:
        if self.counts is None or not (cell := self.cell_at(pixel)):
            return ""
        (truth, predicted), total = cell, self.counts[cell[0]].sum()
        return f"{self.counts[cell]} of {total} “{self._labels[truth]}” taken for “{self._labels[predicted]}”"

    def cell_at(self, pixel: QPoint) -> tuple[int, int] | None:
        grid = self._grid()
        if self.counts is None or not grid.adjusted(0, 0, -1, -1).contains(pixel):
            return None
        side = grid.width() / len(self.counts)
        return int((pixel.y() - grid.top()) / side), int((pixel.x() - grid.left()) / side)

    def _grid(self) -> QRectF:
        margin = min(66, 10 + 6 * max(map(len, self._labels), default=0))
        side = min(self.area.width() - margin, self.area.height() - 16)
        return QRectF(margin + (self.area.width() - margin - side) / 2, 0, side, side)


class Agreement(Painted):
    """A scatter plot of predicted numbers against the true ones."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs: Array | None = None
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def display(self, pairs: Array | None) -> None:
        self.pairs = pairs
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.pairs is None:
            self.draw_hint(painter, "While it trains, its predictions for validation rows appear here.")
            return
        side = min(self.area.width(), self.area.height() - 40) - 1
        box, least, most = QRectF(0, 0, side, side), self.pairs[:, 0].min(), self.pairs[:, 0].max()
        draw_box(painter, box, "canvas", 6, "border")
        painter.setPen(theme.color("faint"))
        painter.drawLine(QLineF(box.bottomLeft(), box.topRight()))
        across, up = (side * (0.05 + 0.9 * (self.pairs - least) / (most - least or 1)).clip(0.01, 0.99)).T
        outline(painter, "accent", 4)
        painter.drawPointsNp(across.copy(), side - up)
        below = QRectF(0, side + 2, side, 16)
        draw_text(painter, below, f"{least:.4g}", font(11), "muted")
        draw_text(painter, below, f"{most:.4g}", font(11), "muted", RIGHT)
        key = "True value across, prediction up. On the line is right."
        draw_text(painter, below.translated(0, 18), key, font(11), "muted", CENTRE)
