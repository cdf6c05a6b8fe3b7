"""Small pictures in rows, with captions or in groups under titles."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from explorer.data.dataset import Pixels
from explorer.training.evaluation import Panel
from explorer.widgets.painted import CENTRE, Painted, draw_box, draw_picture, draw_text, outline, to_image
from explorer.widgets.plane import tinted
from explorer.widgets.theme import fix_height, font, theme

_LINE = 14
_TITLE = 22


class Tile(NamedTuple):
    """One picture of a grid."""

    pixels: Pixels
    lines: tuple[tuple[str, str], ...] = ()
    """Each a text and its colour's role."""


class PictureGrid(Painted):
    """Small pictures in rows, each with up to two lines below it."""

    def __init__(self, columns: int, height: int, hint: str = "") -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()
        self.hint = hint
        self._columns = columns
        fix_height(self, height)

    def display(self, tiles: Sequence[Tile]) -> None:
        self.tiles = tiles
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self.tiles:
            self.draw_hint(painter, self.hint)
            return
        width, height = self.area.width() / self._columns, self.area.height() / ceil(len(self.tiles) / self._columns)
        for index, (pixels, lines) in enumerate(self.tiles):
            row, column = divmod(index, self._columns)
            gap = 5 if lines else 2
            side = min(width, height - _LINE * len(lines)) - gap
            box = QRectF(column * width, row * height, width, side)
            draw_picture(painter, box, to_image(pixels))
            for number, (text, role) in enumerate(lines):
                line = QRectF(box.left() + 1, box.bottom() + 1 + number * _LINE, width - 2, _LINE)
                draw_text(painter, line, text, font(10 if number else 11), role, CENTRE)


class Panels(Painted):
    """A grid of pictures.

    In `signed` pictures, mid-grey stands for zero. One that is a single row is drawn as a curve.
    """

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
            draw_box(painter, box, "canvas", 4)
            ys = (box.center().y() - 0.42 * box.height() * signed.ravel()[::6]).tolist()
            pitch = box.width() / len(ys)
            outline(painter, "contrast", 1.5)
            painter.drawPolyline([QPointF(box.left() + at * pitch, y) for at, y in enumerate(ys)])
