"""The picture, with the part that the network gets marked."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from explorer.data.images.preprocessing import Preprocessing
from explorer.widgets.feed import Feed
from explorer.widgets.painted import Painted, draw_box, draw_picture, from_picture
from explorer.widgets.theme import theme


class Viewfinder(Painted):
    is_enlarged = False

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        self.preprocessing: Preprocessing | None = None
        feed.changed.connect(self.update)
        feed.switched.connect(self.update)

    def draw(self, painter: QPainter) -> None:
        feed, box = self._feed, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        draw_box(painter, box, theme.color("canvas"), 10, theme.color("border"))
        if not feed.picture:
            self.draw_hint(
                painter, "Waiting for a picture…" if feed.is_live else "Turn the camera on, or drop a picture."
            )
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
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(crop)
