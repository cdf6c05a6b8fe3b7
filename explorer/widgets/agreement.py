"""Predicted numbers against the true ones."""

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QSizePolicy

from explorer.core.arrays import Array
from explorer.widgets.painted import CENTRE, RIGHT, Painted, draw_box, draw_text
from explorer.widgets.theme import font, theme


class Agreement(Painted):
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
        draw_box(painter, box, theme.color("canvas"), 6, theme.color("border"))
        painter.setPen(theme.color("faint"))
        painter.drawLine(QLineF(box.bottomLeft(), box.topRight()))
        across, up = (side * (0.05 + 0.9 * (self.pairs - least) / (most - least or 1)).clip(0.01, 0.99)).T
        painter.setPen(QPen(theme.color("accent"), 4))
        painter.drawPointsNp(across.copy(), side - up)
        below = QRectF(0, side + 2, side, 16)
        draw_text(painter, below, f"{least:.4g}", font(11), "muted")
        draw_text(painter, below, f"{most:.4g}", font(11), "muted", RIGHT)
        draw_text(
            painter,
            below.translated(0, 18),
            "True value across, prediction up. On the line is right.",
            font(11),
            "muted",
            CENTRE,
        )
