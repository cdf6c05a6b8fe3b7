"""Which steps each step attends to."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QPainter

from explorer.core.arrays import Array
from explorer.data.text.characters import glyph
from explorer.widgets.painted import CENTRE, Painted, draw_paragraph
from explorer.widgets.theme import blend, font, theme

_MOST, _MARGIN, _LARGEST_CELL = 42, 16, 24
_NOTE = "Each row reads the characters along the top. The bluer, the more."


class AttentionMap(Painted):
    """A grid of attention weights, with a row for each step."""

    def __init__(self) -> None:
        super().__init__()
        self.weights: Array | None = None
        self._rows = self._columns = ""
        self._selected = 0

    def display(self, weights: Array | None, rows: str = "", columns: str = "", selected: int = 0) -> None:
        """Of a long text, the part that ends near the selected row is shown."""
        top = int(np.clip(selected + 4 - _MOST, 0, max(0, len(rows) - _MOST)))
        down = slice(top, top + _MOST)
        across = down if rows == columns else slice(None)
        self.weights = None if weights is None else weights[down, across]
        self._rows, self._columns, self._selected = rows[down], columns[across], selected - top
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.weights is None:
            self.draw_hint(painter, "Which characters each one reads appears here.")
            return
        rows, columns = self.weights.shape
        width = min(_LARGEST_CELL, (self.area.width() - _MARGIN - 1) / columns)
        height = min(_LARGEST_CELL, (self.area.height() - _MARGIN - 40) / rows)
        grid = QRectF(_MARGIN, _MARGIN, width * columns, height * rows)
        empty, full = theme.color("canvas"), theme.color("accent")
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(grid, empty)
        for row, column in np.argwhere(self.weights > 0.005).tolist():
            cell = QRectF(_MARGIN + column * width, _MARGIN + row * height, width, height)
            painter.fillRect(cell, blend(empty, full, float(self.weights[row, column]) ** 0.6))
        painter.setPen(theme.color("contrast"))
        painter.drawRect(QRectF(_MARGIN, _MARGIN + self._selected * height, grid.width(), height))

        face = font(int(np.clip(min(width, height) + 2, 7, 12)))
        for at, character in enumerate(self._rows):
            _draw_label(painter, QRectF(0, _MARGIN + at * height - 4, _MARGIN, height + 8), character, face)
        for at, character in enumerate(self._columns):
            _draw_label(painter, QRectF(_MARGIN + at * width - 4, 0, width + 8, _MARGIN), character, face)
        draw_paragraph(painter, QRectF(0, grid.bottom() + 6, self.area.width(), 34), _NOTE, font(11), "muted")


def _draw_label(painter: QPainter, box: QRectF, character: str, face: QFont) -> None:
    if character != " ":
        draw_paragraph(painter, box, glyph(character), face, align=CENTRE)
