"""Help for the widgets that draw themselves."""

from functools import cache

import numpy as np
from PIL import Image
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QIcon, QImage, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from explorer.data.dataset import Pixels
from explorer.layers.layer import Family
from explorer.widgets.theme import Ink, family_color, font, theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE, TOP = Qt.AlignmentFlag.AlignCenter, Qt.AlignmentFlag.AlignTop


class Painted(QWidget):
    """A widget that draws itself within `area`, in units that presentation mode enlarges."""

    is_enlarged = True

    @property
    def scale(self) -> float:
        return theme.scale if self.is_enlarged else 1

    @property
    def area(self) -> QRectF:
        return QRectF(0, 0, self.width() / self.scale, self.height() / self.scale)

    def place(self, pixel: QPointF) -> QPointF:
        return pixel / self.scale

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.scale, self.scale)
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def draw_hint(self, painter: QPainter, text: str) -> None:
        """What an empty view says."""
        draw_paragraph(painter, self.area.adjusted(12, 0, -12, 0), text, font(12), "muted", CENTRE)


def draw_text(
    painter: QPainter, box: QRectF, text: str, face: QFont, role: str = "text", align: Qt.AlignmentFlag = LEFT
) -> None:
    """Draws one line of text, shortened to fit."""
    painter.setFont(face)
    painter.setPen(theme.color(role))
    painter.drawText(box, align, QFontMetricsF(face).elidedText(text, Qt.TextElideMode.ElideRight, box.width()))


def draw_paragraph(
    painter: QPainter, box: QRectF, text: str, face: QFont, role: str = "text", align: Qt.AlignmentFlag = TOP
) -> None:
    """Draws text that wraps within the box."""
    painter.setFont(face)
    painter.setPen(theme.color(role))
    painter.drawText(box, align | Qt.TextFlag.TextWordWrap, text)


def outline(painter: QPainter, ink: Ink, width: float = 1) -> None:
    """Makes the painter draw lines of this colour and width, and fill nothing."""
    painter.setPen(QPen(theme.color(ink), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def draw_box(painter: QPainter, box: QRectF, fill: Ink, radius: float, edge: Ink = "", width: float = 1) -> None:
    """Draws a filled box with round corners."""
    painter.setPen(QPen(theme.color(edge), width) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(theme.color(fill))
    painter.drawRoundedRect(box, radius, radius)


def draw_arrow(painter: QPainter, line: QLineF, ink: Ink) -> None:
    """Draws the line with an arrowhead at its end."""
    outline(painter, ink, 1.2)
    painter.drawLine(line)
    for turn in (155, 205):
        painter.drawLine(QLineF.fromPolar(6, line.angle() + turn).translated(line.p2()))


def draw_picture(painter: QPainter, box: QRectF, image: QImage) -> QRectF:
    """Draws the image as large as fits, in the middle of the box. Gives where that is."""
    size = image.size().toSizeF().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
    target = QRectF(0, 0, size.width(), size.height())
    target.moveCenter(box.center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, size.width() < 3 * image.width())
    painter.drawImage(target, image)
    return target


def from_picture(picture: Image.Image) -> QImage:
    """The Qt image of a Pillow picture, in RGB."""
    return to_image(np.moveaxis(np.asarray(picture.convert("RGB")), 2, 0))


def to_image(pixels: Pixels) -> QImage:
    """The Qt image of pixels that are channels × height × width."""
    channels, height, width = pixels.shape
    layout = QImage.Format.Format_Grayscale8 if channels == 1 else QImage.Format.Format_RGB888
    return QImage(np.moveaxis(pixels, 0, 2).tobytes(), width, height, width * channels, layout).copy()


@cache
def swatch(family: Family) -> QIcon:
    """An icon of a square in the layer family's colour."""
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_box(painter, QRectF(6, 6, 20, 20), family_color(family), 6)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
