"""Points in a plane over the network's answer everywhere, or a curve with the network's fit."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy

from explorer.core.arrays import Array
from explorer.data.tables.points import REACH
from explorer.widgets.painted import Painted, draw_box, outline, to_image
from explorer.widgets.theme import MANY, theme


def tinted(shares: Array) -> QImage:
    """An image of the classes' colours over the background. `shares` are rows × columns × classes."""
    roles = ["panel", *(MANY[index % len(MANY)] for index in range(shares.shape[2]))]
    background, *colors = np.array([theme.color(role).getRgb() for role in roles])[:, :3]
    return to_image(np.moveaxis((background + shares @ (colors - background)).astype(np.uint8), 2, 0))


class PlaneView(Painted):
    """A plot of points or a curve over the network's predictions."""

    stroked = Signal(list, bool)
    """The places that the mouse went through, and whether that was with the right button."""

    def __init__(self, drawable: bool = False) -> None:
        super().__init__()
        self.points: Array = np.empty((0, 3))
        self.answers: Array | None = None
        self._has_classes, self._drawable = True, drawable
        self._stroke: list[QPointF] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.CrossCursor if drawable else Qt.CursorShape.ArrowCursor)

    def display(self, points: Array, answers: Array | None, has_classes: bool) -> None:
        self.points, self.answers, self._has_classes = points, answers, has_classes
        self.update()

    @property
    def square(self) -> QRectF:
        side = min(self.area.width(), self.area.height()) - 1
        return QRectF((self.area.width() - side) / 2, (self.area.height() - side) / 2, side, side)

    def pixel(self, x: float, y: float) -> QPointF:
        return self.square.center() + QPointF(x, -y) * (self.square.width() / (2 * REACH))

    def draw(self, painter: QPainter) -> None:
        square, is_curve = self.square, self.points.shape[1] == 2
        draw_box(painter, square, "panel", 0, "border")
        painter.setClipRect(square)
        if self.answers is not None and not is_curve:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(square, tinted(0.45 * self._leanings(self.answers)))
        self._draw_points(painter, is_curve)
        if self.answers is not None and is_curve:
            xs, ys = np.linspace(-REACH, REACH, self.answers.size), self.answers.ravel().clip(-9, 9)
            outline(painter, "contrast", 2.5)
            painter.drawPolyline(list(map(self.pixel, xs.tolist(), ys.tolist(), strict=True)))
        outline(painter, "muted", 3)
        painter.drawPolyline(self._stroke)

    def _leanings(self, answers: Array) -> Array:
        """No colour where it is undecided, or for a number, where that is the mean."""
        if not self._has_classes:
            return np.concatenate([-answers / 2, answers / 2], axis=2).clip(0, 1)
        even = 1 / answers.shape[2]
        leanings: Array = ((answers - even) / (1 - even)).clip(0, 1)
        return leanings

    def _draw_points(self, painter: QPainter, is_curve: bool) -> None:
        radius = max(2, self.square.width() / 150)
        centre, scale = self.square.center(), self.square.width() / (2 * REACH)
        if is_curve:
            kinds: Array = np.zeros(len(self.points), int)
        else:
            kinds = self.points[:, 2].astype(int) if self._has_classes else self.points[:, 2] > 0
        for kind in np.unique(kinds).tolist():
            # Classes differ in shape too.
            cap = Qt.PenCapStyle.SquareCap if kind % 2 else Qt.PenCapStyle.RoundCap
            painter.setPen(QPen(theme.color(MANY[kind % len(MANY)]), (2 - kind % 2 / 4) * radius, c=cap))
            x, y = self.points[kinds == kind, :2].astype(float).T
            painter.drawPointsNp(centre.x() + scale * x, centre.y() - scale * y)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawable and self.square.contains(self.place(event.position())):
            self._stroke.append(self.place(event.position()))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        scale = 2 * REACH / self.square.width()
        places = [((offset := each - self.square.center()).x() * scale, -offset.y() * scale) for each in self._stroke]
        self._stroke = []
        self.update()
        if places:
            self.stroked.emit(places, event.button() == Qt.MouseButton.RightButton)
