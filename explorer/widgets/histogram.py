"""How some values are spread."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from explorer.core.arrays import Array
from explorer.widgets.painted import RIGHT, Painted, draw_text
from explorer.widgets.theme import font, theme


class Histogram(Painted):
    def __init__(self) -> None:
        super().__init__()
        self.bins: tuple[Array, Array] | None = None

    def display(self, bins: tuple[Array, Array] | None) -> None:
        self.bins = bins
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.bins is None:
            self.draw_hint(painter, "Pick a layer, and give the network something to look at.")
            return
        counts, edges = self.bins
        width, floor = self.area.width() / len(counts), self.area.height() - 18
        for index, count in enumerate(counts):
            height = max(bool(count), (floor - 8) * count / counts.max())
            painter.fillRect(QRectF(index * width, floor - height, width - 1, height), theme.color("accent"))
        for edge, side in ((edges[0], Qt.AlignmentFlag.AlignLeft), (edges[-1], RIGHT)):
            draw_text(painter, QRectF(0, floor + 2, self.area.width(), 16), f"{edge:.3g}", font(11), "muted", side)
