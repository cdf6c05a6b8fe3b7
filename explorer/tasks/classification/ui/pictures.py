"""The pictures of the Look inside panel."""

from math import ceil, sqrt

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter

from explorer.core.arrays import Array
from explorer.data.dataset import Pixels
from explorer.widgets.painted import Painted, draw_picture, outline, to_image


class Seen(Painted):
    """What the network gets, under Grad-CAM's heat and a unit's receptive field."""

    def __init__(self) -> None:
        super().__init__()
        self.pixels: Pixels | None = None
        self.heat: Array | None = None
        self.region: QRectF | None = None
        """In shares of the picture's sides."""

    def draw(self, painter: QPainter) -> None:
        if self.pixels is None:
            self.draw_hint(painter, "What the network gets appears here.")
            return
        pixels = self.pixels if self.heat is None else self.pixels.mean(axis=0, keepdims=True).astype(np.uint8)
        shown = draw_picture(painter, self.area, to_image(pixels))
        if self.heat is not None:
            # Dark where it does not look, and from red to yellow where it does
            heat, (height, width) = self.heat, self.heat.shape
            rgba = 255 * np.stack([np.minimum(1, 2 * heat), heat**2, 0 * heat, 0.55 - 0.1 * heat], axis=-1)
            overlay = QImage(rgba.astype(np.uint8).tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(shown, overlay)
        if region := self.region:
            left, top = shown.left() + region.left() * shown.width(), shown.top() + region.top() * shown.height()
            outline(painter, "accent", 2.5)
            field = QRectF(left, top, region.width() * shown.width(), region.height() * shown.height())
            painter.drawRect(field & shown)


class Mosaic(Painted):
    """Equal pictures in a square grid."""

    hovered = Signal(object)
    """The picture's number, the row and the column under the mouse, or None."""

    def __init__(self) -> None:
        super().__init__()
        self.pictures: Pixels | None = None
        self.hint = ""
        self.setMouseTracking(True)

    def display(self, pictures: Pixels | None, hint: str = "") -> None:
        """Each is channels × height × width."""
        self.pictures, self.hint = pictures, hint
        self.update()

    def cell(self, number: int) -> QRectF:
        assert self.pictures is not None
        count, _, height, width = self.pictures.shape
        columns = min(count, ceil(sqrt(count * height / width)))
        scale = min(self.area.width() / columns / width, self.area.height() / ceil(count / columns) / height)
        row, column = divmod(number, columns)
        left = (self.area.width() - columns * width * scale) / 2
        return QRectF(left + column * width * scale, row * height * scale, width * scale - 1.5, height * scale - 1.5)

    def unit_at(self, point: QPointF) -> tuple[int, int, int] | None:
        for number, picture in enumerate(() if self.pictures is None else self.pictures):
            if (cell := self.cell(number)).contains(point):
                down, across = (point.y() - cell.top()) / cell.height(), (point.x() - cell.left()) / cell.width()
                return number, int(min(down, 0.999) * picture.shape[1]), int(min(across, 0.999) * picture.shape[2])
        return None

    def draw(self, painter: QPainter) -> None:
        if self.pictures is None:
            self.draw_hint(painter, self.hint)
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for number, picture in enumerate(self.pictures):
            painter.drawImage(self.cell(number), to_image(picture))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(self.unit_at(self.place(event.position())))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)
