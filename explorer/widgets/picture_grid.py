"""Small pictures in rows, each with up to two lines below it."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from explorer.data.dataset import Pixels
from explorer.widgets.painted import CENTRE, Painted, draw_picture, draw_text, to_image
from explorer.widgets.theme import fix_height, font

_LINE = 14


class Tile(NamedTuple):
    pixels: Pixels
    lines: tuple[tuple[str, str], ...] = ()
    """Each a text and its colour's role."""


class PictureGrid(Painted):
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
