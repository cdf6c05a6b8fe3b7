"""The catalog's ImageNet networks on one plot: year or cost across, error up, size as area."""

from collections.abc import Callable
from math import log10, sqrt
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPen

from explorer.core.wording import count_text
from explorer.interop.catalog import CATALOG
from explorer.interop.preset import Preset
from explorer.layers.layer import Family
from explorer.widgets.painted import CENTRE, RIGHT, Painted, draw_text
from explorer.widgets.theme import family_color, font, theme


class Axis(NamedTuple):
    """A quantity that the chart can have across."""

    value: Callable[[Preset], float]
    limits: tuple[float, float]
    ticks: dict[float, str]


def _log_axis(count: Callable[[Preset], int], low: float, high: float) -> Axis:
    ticks = (factor * 10**power for power in range(5, 12) for factor in (1, 3))
    shown = {log10(tick): count_text(tick) for tick in ticks if low <= tick <= high}
    return Axis(lambda entry: log10(count(entry)), (log10(low), log10(high)), shown)


AXES = {
    "Multiply-adds": _log_axis(lambda entry: entry.project.plan.macs, 1.4e8, 4e10),
    "Parameters": _log_axis(lambda entry: entry.project.plan.parameters, 4e5, 4e8),
    "Year": Axis(lambda entry: entry.year or 0, (2011.3, 2019), {year: str(year) for year in range(2012, 2019)}),
}
_ERRORS = (3.0, 23.5)
_PERSON = 5
_COLORS = {
    "Deep stacks": Family.DENSE,
    "Inception": Family.ACTIVATION,
    "Skip connections": Family.CONVOLUTION,
    "Small and fast": Family.POOLING,
}


class Chart(Painted):
    """A bubble chart of the presets' published ImageNet errors."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[Preset] = []
        self._axis = next(iter(AXES))
        self._chosen: str | None = None

    def display(self, names: list[str]) -> None:
        """Variants that share a published result are plotted once."""
        marked = {(entry.card, entry.error): entry for name in reversed(names) if (entry := CATALOG[name]).error}
        self._entries = sorted(marked.values(), key=lambda entry: entry.name)
        self.update()

    def plot_against(self, axis: str) -> None:
        self._axis = axis
        self.update()

    def choose(self, name: str | None) -> None:
        self._chosen = name
        self.update()

    def bubble(self, entry: Preset) -> QRectF:
        centre = self._place(AXES[self._axis].value(entry), entry.error.percent if entry.error else 0)
        radius = max(4, 2 * sqrt(entry.project.plan.parameters / 1e6))
        return QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.place(event.position())
        under = [entry for entry in self._entries if self.bubble(entry).adjusted(-4, -4, 4, 4).contains(point)]
        if under:
            self.picked.emit(min(under, key=lambda entry: QLineF(self.bubble(entry).center(), point).length()).name)

    def draw(self, painter: QPainter) -> None:
        if not self._entries:
            self.draw_hint(painter, "None of these networks has a published ImageNet result. Try All networks.")
            return
        self._draw_axes(painter)
        entries = sorted(self._entries, key=lambda entry: -entry.project.plan.parameters)
        for entry in entries:
            color = family_color(_COLORS[entry.family])
            painter.setPen(QPen(theme.color("text"), 2) if entry.name == self._chosen else QPen(color, 1))
            painter.setBrush(QColor(color.red(), color.green(), color.blue(), 150))
            painter.drawEllipse(self.bubble(entry))
        taken = [self.bubble(entry) for entry in entries]
        for entry in entries:
            face = font(11, bold=entry.name == self._chosen)
            taken.append(_beside(self.bubble(entry), QFontMetricsF(face).horizontalAdvance(entry.title) + 2, taken))
            draw_text(painter, taken[-1], entry.title, face)

    def _draw_axes(self, painter: QPainter) -> None:
        axis, area = AXES[self._axis], self._area()
        dashed = QPen(theme.color("faint"), 1, Qt.PenStyle.DashLine)
        for error in range(_PERSON, int(_ERRORS[1]), 5):
            y = self._place(axis.limits[0], error).y()
            painter.setPen(dashed if error == _PERSON else theme.color("border"))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            draw_text(painter, QRectF(0, y - 8, area.left() - 8, 16), f"{error}%", font(11), "muted", RIGHT)
        person = self._place(axis.limits[0], _PERSON)
        draw_text(painter, QRectF(person.x() + 4, person.y() + 2, 200, 16), "a practised person", font(11), "muted")
        for value, text in axis.ticks.items():
            below = QRectF(self._place(value, 0).x() - 40, area.bottom() + 4, 80, 16)
            draw_text(painter, below, text, font(11), "muted", CENTRE)
        for row, (family, like) in enumerate(_COLORS.items()):
            line = QRectF(area.right() - 120, area.top() + 18 * row, 120, 16)
            painter.fillRect(QRectF(line.left() - 16, line.top() + 3, 10, 10), family_color(like))
            draw_text(painter, line, family, font(11), "muted")

    def _area(self) -> QRectF:
        return self.area.adjusted(44, 8, -8, -24)

    def _place(self, value: float, error: float) -> QPointF:
        area, (low, high) = self._area(), AXES[self._axis].limits
        up = (error - _ERRORS[0]) / (_ERRORS[1] - _ERRORS[0])
        return QPointF(area.left() + area.width() * (value - low) / (high - low), area.bottom() - area.height() * up)


def _beside(bubble: QRectF, width: float, taken: list[QRectF]) -> QRectF:
    """The place for a name that covers the least."""
    right, left, middle = bubble.right() + 4, bubble.left() - width - 4, bubble.center()
    corners = [(x, middle.y() - 7 + shift) for shift in (0, -9, 9) for x in (right, left)]
    corners += [(middle.x() - width / 2, y) for y in (bubble.bottom() + 1, bubble.top() - 15)]
    places = (QRectF(x, y, width, 14) for x, y in corners)
    return min(places, key=lambda place: sum((common := place & other).width() * common.height() for other in taken))
