"""Bar charts: each class's probability, and how some values are spread."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from explorer.core.arrays import Array
from explorer.core.wording import share_text
from explorer.widgets.painted import RIGHT, Painted, draw_box, draw_text
from explorer.widgets.theme import font, theme

MOST_BARS, _ROW = 10, 42


class Bars(Painted):
    """A bar for each class's probability.

    Few classes keep their order, so that bars do not jump about. Of many, the likeliest are shown.
    """

    def __init__(self, most: int = MOST_BARS) -> None:
        super().__init__()
        self.rows: list[tuple[str, float]] = []
        self._most = most
        self.setMinimumHeight(most * 20)
        self.setMaximumHeight(most * _ROW)

    def display(self, labels: Sequence[str], probabilities: Sequence[float]) -> None:
        self.rows = list(zip(labels, probabilities, strict=True))
        if len(self.rows) > self._most:
            self.rows = sorted(self.rows, key=lambda row: -row[1])[: self._most]
        self.update()

    def draw(self, painter: QPainter) -> None:
        height = self.area.height() / self._most
        names = min(self.area.width() / 3, 16 + 8 * max((len(name) for name, _ in self.rows), default=0))
        highest = max((probability for _, probability in self.rows), default=0)
        for index, (name, probability) in enumerate(self.rows):
            wins = probability == highest > 0
            line = QRectF(0, index * height, self.area.width(), height)
            track = QRectF(names + 12, line.center().y() - 8, self.area.width() - names - 76, 16)
            draw_text(painter, QRectF(0, line.top(), names, height), name, font(13, wins), align=RIGHT)
            draw_box(painter, track, "hover", 4)
            track.setWidth(track.width() * probability)
            draw_box(painter, track, "accent" if wins else "faint", 4)
            if highest:
                share, role = (share_text(probability), "text") if wins else (f"{probability:.1%}", "muted")
                draw_text(painter, line, share, font(12, wins), role, RIGHT)


class Histogram(Painted):
    """A bar chart of how some values are spread."""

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
