"""The two faces of the input square: a pad to draw on, and a viewfinder."""

from PIL import Image
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPainterPath, QPen

from explorer.data.images.preprocessing import Preprocessing
from explorer.widgets.feed import Feed
from explorer.widgets.painted import CENTRE, Painted, draw_box, draw_paragraph, draw_picture, from_picture, outline
from explorer.widgets.theme import font, theme

SIDE = 300
_PEN = 16


class Pad(Painted):
    """A square to draw on."""

    changed = Signal()
    is_enlarged = False

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(SIDE, SIDE)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._strokes: list[list[QPointF]] = []

    @property
    def picture(self) -> Image.Image | None:
        if not self._strokes:
            return None
        image = QImage(SIDE, SIDE, QImage.Format.Format_Grayscale8)
        image.fill(Qt.GlobalColor.black)
        with QPainter(image) as painter:
            self._draw_strokes(painter, QPen(Qt.GlobalColor.white))
        return Image.frombytes("L", (SIDE, SIDE), bytes(image.constBits()), "raw", "L", image.bytesPerLine())

    def clear(self) -> None:
        self._strokes = []
        self._announce()

    def draw(self, painter: QPainter) -> None:
        box = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        draw_box(painter, box, "canvas", 10, "border")
        if self._strokes:
            self._draw_strokes(painter, QPen(theme.color("text")))
        else:
            draw_paragraph(painter, box, "Draw here,\nor drop a picture.", font(14), "muted", CENTRE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        else:
            self._strokes.append([event.position()])
            self._announce()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._strokes and event.buttons() & Qt.MouseButton.LeftButton:
            self._strokes[-1].append(event.position())
            self._announce()

    def _announce(self) -> None:
        self.update()
        self.changed.emit()

    def _draw_strokes(self, painter: QPainter, pen: QPen) -> None:
        """The pen is finer for a small drawing, so that its loops stay open."""
        points = [point for stroke in self._strokes for point in stroke]
        extent = max(max(values) - min(values) for values in ([p.x() for p in points], [p.y() for p in points]))
        pen.setWidthF(min(_PEN, max(4, extent / 8)))
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen)
        for stroke in self._strokes:
            painter.drawPoint(stroke[0])
            painter.drawPolyline(stroke)


class Viewfinder(Painted):
    """The feed's picture, with the part that the network gets marked."""

    is_enlarged = False

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        self.preprocessing: Preprocessing | None = None
        feed.changed.connect(self.update)
        feed.switched.connect(self.update)

    def draw(self, painter: QPainter) -> None:
        feed, box = self._feed, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        draw_box(painter, box, "canvas", 10, "border")
        if not feed.picture:
            hint = "Waiting for a picture…" if feed.is_live else "Turn the camera on, or drop a picture."
            self.draw_hint(painter, hint)
            return
        if feed.is_live and feed.is_camera:
            painter.translate(self.width(), 0)
            painter.scale(-1, 1)  # people expect a mirror; the network gets the frame as it is
        small = feed.picture.reduce(max(1, max(feed.picture.size) // round(self.width() * self.devicePixelRatioF())))
        shown = draw_picture(painter, box.adjusted(1, 1, -1, -1), from_picture(small))
        if self.preprocessing and self.preprocessing.framing == "photo":
            _, height, width = self.preprocessing.shape
            crop = QRectF(shown) if self.preprocessing.stretch else QRectF(0, 0, width, height)
            crop.setSize(crop.size().scaled(shown.size() * self.preprocessing.crop, Qt.AspectRatioMode.KeepAspectRatio))
            crop.moveCenter(shown.center())
            outside = QPainterPath()
            outside.addRect(shown)
            outside.addRect(crop)
            painter.fillPath(outside, QColor(0, 0, 0, 110))
            outline(painter, "white", 1.5)
            painter.drawRect(crop)
