"""The whole graph in a corner, while part of it is out of view."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QTransform

from explorer.app.editor.items import BODY
from explorer.app.editor.scene import Scene
from explorer.app.editor.viewport import Viewport
from explorer.widgets.painted import Painted, draw_box
from explorer.widgets.theme import family_color


class Minimap(Painted):
    """A small picture of the whole graph, on which a click moves the view."""

    is_enlarged = False

    def __init__(self, view: Viewport, scene: Scene) -> None:
        super().__init__(view)
        self._view, self._scene = view, scene
        self.setFixedSize(140, 96)
        view.moved.connect(self._follow)
        scene.editor.changed.connect(self._follow)

    def draw(self, painter: QPainter) -> None:
        frame = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        draw_box(painter, frame, "panel", 6, "border")
        shrink = self._shrink()
        for node in self._scene.graph.nodes:
            painter.fillRect(shrink.mapRect(BODY.translated(*node.position)), family_color(node.layer.family))
        seen = shrink.mapRect(self._view.visible).intersected(frame.adjusted(2, 2, -2, -2))
        draw_box(painter, seen, QColor(0, 0, 0, 0), 3, "accent")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._view.centerOn(self._shrink().inverted()[0].map(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def _follow(self) -> None:
        self.setVisible(self.underMouse() or not self._view.visible.contains(self._scene.extent))
        self.update()

    def _shrink(self) -> QTransform:
        extent = self._scene.extent
        scale = min((self.width() - 16) / extent.width(), (self.height() - 16) / extent.height(), 0.25)
        middle = QTransform.fromTranslate(self.width() / 2, self.height() / 2)
        return middle.scale(scale, scale).translate(-extent.center().x(), -extent.center().y())
