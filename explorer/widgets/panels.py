"""Groups of small pictures, each under a title."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QSizePolicy

from explorer.data.dataset import Pixels
from explorer.training.evaluation import Panel
from explorer.widgets.painted import Painted, draw_box, draw_text, to_image
from explorer.widgets.plane import tinted
from explorer.widgets.theme import font, theme

_TITLE = 22


class Panels(Painted):
    """In `signed` pictures, mid-grey stands for zero. One that is a single row is drawn as a curve."""

    def __init__(self, columns: int, signed: bool = False, hint: str = "") -> None:
        super().__init__()
        self.panels: Sequence[Panel] = ()
        self._columns, self._signed, self._hint = columns, signed, hint
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

    def display(self, panels: Sequence[Panel]) -> None:
        self.panels = panels
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self.panels:
            self.draw_hint(painter, self._hint)
            return
        columns = [min(self._columns, max(self._columns // 2, len(panel.pictures))) for panel in self.panels]
        heights = [ceil(len(panel.pictures) / count) / count for panel, count in zip(self.panels, columns, strict=True)]
        width, top = min(self.area.width(), (self.area.height() - _TITLE * len(heights)) / sum(heights)), 0.0
        for (title, pictures), count, height in zip(self.panels, columns, heights, strict=True):
            draw_text(painter, QRectF(0, top, self.area.width(), _TITLE), title, font(11), "muted")
            for index, picture in enumerate(pictures):
                (row, column), side = divmod(index, count), width / count
                self._draw_one(painter, QRectF(column * side, top + _TITLE + row * side, side - 3, side - 3), picture)
            top += _TITLE + height * width

    def _draw_one(self, painter: QPainter, box: QRectF, picture: Pixels) -> None:
        signed = picture[0, :, :, None] / 127.5 - 1
        if not self._signed:
            painter.fillRect(box.adjusted(-1, -1, 1, 1), theme.color("faint"))
            painter.drawImage(box, to_image(picture))
        elif picture.shape[1] > 1:
            painter.drawImage(box, tinted(0.8 * np.concatenate([-signed, signed], axis=2).clip(0, 1)))
        else:
            draw_box(painter, box, theme.color("canvas"), 4)
            heights = signed.ravel()[::6].tolist()
            painter.setPen(QPen(theme.color("contrast"), 1.5))
            painter.drawPolyline(
                [
                    QPointF(box.left() + box.width() * at / len(heights), box.center().y() - 0.42 * box.height() * each)
                    for at, each in enumerate(heights)
                ]
            )
