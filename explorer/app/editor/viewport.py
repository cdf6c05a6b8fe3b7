"""An endless surface that pans and zooms."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QPainter, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

from explorer.graph.model import Point
from explorer.widgets.theme import theme

_ZOOM_RANGE = (0.02, 3.0)
_WORLD = 2e6


class Viewport(QGraphicsView):
    """A view of a scene that pans and zooms."""

    moved = Signal()

    def __init__(self, scene: QGraphicsScene) -> None:
        super().__init__(scene)
        self.setSceneRect(-_WORLD, -_WORLD, 2 * _WORLD, 2 * _WORLD)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setInteractive(False)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    @property
    def visible(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def point_at(self, pixel: QPointF) -> Point:
        point = self.viewportTransform().inverted()[0].map(pixel)
        return point.x(), point.y()

    def pan_by(self, shift: QPointF) -> None:
        for bar, amount in ((self.horizontalScrollBar(), shift.x()), (self.verticalScrollBar(), shift.y())):
            bar.setValue(bar.value() + round(amount * self.zoom))

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        pixel = around or QRectF(self.viewport().rect()).center()
        held = QPointF(*self.point_at(pixel))
        zoom = min(max(self.zoom * factor, _ZOOM_RANGE[0]), _ZOOM_RANGE[1])
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.pan_by(held - QPointF(*self.point_at(pixel)))
        self.moved.emit()

    def frame_on(self, area: QRectF, below: float = 0) -> None:
        """Shows all of it with `below` pixels to spare, at no more than life size, or than presentation mode's."""
        size = self.viewport().size()
        self.zoom_by(min(theme.scale, size.width() / area.width(), (size.height() - below) / area.height()) / self.zoom)
        self.centerOn(area.center() + QPointF(0, below / 2 / self.zoom))

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:  # type: ignore[override]
        painter.fillRect(rect, theme.color("canvas"))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = QPointF(event.angleDelta())
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.0015 ** turn.y(), event.position())
            return
        shift = QPointF(event.pixelDelta()) if event.phase() != Qt.ScrollPhase.NoScrollPhase else turn / 2
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not shift.x():
            shift = QPointF(shift.y(), 0)
        self.pan_by(-shift / self.zoom)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)
