"""A few lines of text, each cut to the width."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from explorer.widgets.painted import Painted, draw_box, draw_text
from explorer.widgets.theme import fix_height, font

_LINE = 16


class Lines(Painted):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def display(self, text: str) -> None:
        self.lines = text.splitlines()
        fix_height(self, _LINE * len(self.lines) + 8)
        self.setVisible(bool(text))
        self.update()

    def draw(self, painter: QPainter) -> None:
        draw_box(painter, self.area, "canvas", 5)
        for index, line in enumerate(self.lines):
            draw_text(painter, QRectF(6, 4 + index * _LINE, self.area.width() - 12, _LINE), line, font(11))
