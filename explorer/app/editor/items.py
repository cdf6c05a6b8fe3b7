"""What is drawn on the canvas. Items only paint: the gestures decide what the mouse does."""

from itertools import pairwise
from math import dist, log10
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QStyleOptionGraphicsItem, QWidget

from explorer.core.wording import count_text, shape_text
from explorer.graph.fixes import Fix
from explorer.graph.geometry import input_point, output_point
from explorer.graph.layout import NODE_HEIGHT, NODE_WIDTH
from explorer.graph.model import Block, Node, Point
from explorer.graph.plan import Step
from explorer.graph.wiring import input_slots
from explorer.widgets.painted import CENTRE, RIGHT, draw_box, draw_paragraph, draw_text
from explorer.widgets.theme import blend, family_color, font, theme

BODY = QRectF(-NODE_WIDTH / 2, -NODE_HEIGHT / 2, NODE_WIDTH, NODE_HEIGHT)
_LEGIBLE = 0.4
"""Below this zoom, text is not drawn."""


class Look(NamedTuple):
    """All that a node's picture depends on, so that it is repainted only when this changes."""

    node: Node
    shapes: tuple[str, ...]
    parameters: int
    troubled: bool
    selected: bool
    gradient: float | None = None
    largest_gradient: float | None = None


def look_of(node: Node, step: Step, troubled: bool, selected: bool, *gradients: float | None) -> Look:
    shapes = tuple(shape_text(signal.shape) if signal else "" for signal in step.outputs)
    return Look(node, shapes, step.parameters, troubled, selected, *gradients)


class NodeItem(QGraphicsItem):
    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look = look
        self.setPos(*look.node.position)

    def display(self, look: Look) -> None:
        if look != self.look:
            self.look = look
            self.setPos(*look.node.position)
            self.update()

    def boundingRect(self) -> QRectF:
        return BODY.adjusted(-4, -6, 8, 20)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        draw_node(painter, self.look, detailed=painter.worldTransform().m11() >= _LEGIBLE)


def draw_node(painter: QPainter, look: Look, detailed: bool = True) -> None:
    """Around the origin."""
    node, layer = look.node, look.node.layer
    tint, surface = family_color(layer.family), theme.color("raised")
    fill = _fill(look)
    edge = (
        theme.color("accent") if look.selected else theme.color("bad") if look.troubled else blend(surface, tint, 0.6)
    )
    if not detailed:
        painter.fillRect(BODY, edge if look.selected or look.troubled else tint if look.gradient is None else fill)
        return
    if isinstance(layer, Block):
        draw_box(painter, BODY.translated(4, 4), fill, 7, blend(surface, tint, 0.45))
    draw_box(painter, BODY, fill, 7, edge, 2 if look.selected or look.troubled else 1)
    draw_box(painter, QRectF(BODY.left() + 7, BODY.top() + 8, 3, NODE_HEIGHT - 16), tint, 1.5)

    first = QRectF(BODY.left() + 17, BODY.top() + 4, NODE_WIDTH - 25, 17)
    second = first.translated(0, 15)
    count = count_text(look.parameters) if look.parameters else ""
    marker = "warning-circle-fill" if look.troubled else "snowflake" if node.frozen else ""
    if marker:
        theme.icon(marker, "bad" if look.troubled else "muted").paint(painter, int(first.right()) - 14, -15, 15, 15)
    draw_text(
        painter,
        first.adjusted(0, 0, -16 * bool(marker), 0),
        layer.heading,
        font(12 if len(layer.heading) <= 20 else 10, bold=True),
    )
    room = second.adjusted(0, 0, -QFontMetricsF(font(10)).horizontalAdvance(count) - 4, 0)
    draw_text(painter, room, "  ".join(filter(None, [node.name, layer.caption])), font(10), "muted")
    draw_text(painter, second, count, font(10), "muted", RIGHT)
    if look.gradient is not None and len(look.shapes) == 1:
        below = QRectF(BODY.left(), BODY.bottom() + 4, NODE_WIDTH / 2 - 8, 14)
        draw_text(painter, below, f"gradient {look.gradient:.1g}", font(10), "muted", RIGHT)
    _draw_ports(painter, look)


def _fill(look: Look) -> QColor:
    """Orange for the largest gradient, through plain, to blue for one that is ten thousand times smaller."""
    surface = theme.color("raised")
    if look.largest_gradient is None:
        return blend(surface, family_color(look.node.layer.family), 0.13)
    if look.gradient is None:
        return surface
    level = max(-1, 1 + log10(max(look.gradient, 1e-30) / max(look.largest_gradient, 1e-20)) / 2)
    return blend(surface, theme.color("contrast" if level > 0 else "accent"), 0.45 * min(1, abs(level)))


def _draw_ports(painter: QPainter, look: Look) -> None:
    node = look.node
    origin = QPointF(*node.position)
    for slot, shape in enumerate(look.shapes):
        port = QPointF(*output_point(node, slot)) - origin
        draw_text(painter, QRectF(port.x() + 8, port.y() + 4, NODE_WIDTH / 2, 14), shape, font(11))
        _draw_port(painter, port, filled=True)
    for slot in range(input_slots(node)):
        wired = slot < len(node.inputs) and node.inputs[slot] is not None
        _draw_port(painter, QPointF(*input_point(node, slot)) - origin, wired)


def _draw_port(painter: QPainter, centre: QPointF, filled: bool) -> None:
    painter.setPen(QPen(theme.color("muted"), 1))
    painter.setBrush(theme.color("muted" if filled else "canvas"))
    painter.drawEllipse(centre, 2.5 if filled else 3.5, 2.5 if filled else 3.5)


class WireItem(QGraphicsPathItem):
    def __init__(self) -> None:
        super().__init__()
        self.corners: list[Point] = []
        self.setZValue(-1)
        self.paint_as()

    def follow(self, corners: list[Point]) -> None:
        if corners != self.corners:
            self.corners = corners
            self.setPath(rounded_path(corners))

    def paint_as(self, role: str = "faint", dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.setPen(QPen(theme.color(role), (1.5 if role == "faint" else 2.5) + theme.presenting, style))


def rounded_path(corners: list[Point]) -> QPainterPath:
    points = [corners[0], *(b for a, b in pairwise(corners) if a != b)]
    path = QPainterPath(QPointF(*points[0]))
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        path.lineTo(_towards(corner, before))
        path.quadTo(QPointF(*corner), _towards(corner, after))
    path.lineTo(*points[-1])
    return path


def _towards(corner: Point, other: Point) -> QPointF:
    share = min(0.5, 7 / dist(corner, other))
    return QPointF(*corner) + (QPointF(*other) - QPointF(*corner)) * share


class NoteItem(QGraphicsItem):
    """A sentence beside a node, and a button if there is an evident fix. Its size ignores the zoom."""

    _PADDING, _GAP = 10, 10

    def __init__(self, text: str, fix: Fix | None = None, is_problem: bool = True) -> None:
        super().__init__()
        self.text, self.fix = text, fix
        self._width, self._size = 250 * theme.scale, round(12 * theme.scale)
        self._colors = ("bad_wash", "bad") if is_problem else ("selected", "accent")
        room = QRectF(0, 0, self._width - 2 * self._PADDING, 999)
        self._text_height = QFontMetricsF(font(self._size)).boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
        self._box = QRectF(self._GAP, -16, self._width, self._text_height + 2 * self._PADDING + 31 * bool(fix))
        self._stem = 0.0
        self.setZValue(2)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)

    @property
    def button(self) -> QRectF:
        if not self.fix:
            return QRectF()
        width = QFontMetricsF(font(self._size, bold=True)).horizontalAdvance(self.fix.label) + 20
        inner = self._inner
        return QRectF(inner.left(), inner.bottom() - 24, min(width, inner.width()), 24)

    @property
    def _inner(self) -> QRectF:
        return self._box.adjusted(self._PADDING, self._PADDING, -self._PADDING, -self._PADDING)

    def keep_inside(self, view: QRectF, node_width: float) -> None:
        """Moves up, or to the node's other side, rather than be cut off. Both are in pixels from its anchor."""
        self.prepareGeometryChange()
        flipped = view.right() < self._GAP + self._width and view.left() < -node_width - self._GAP - self._width
        self._stem = -node_width if flipped else 0
        top = max(min(-16, view.bottom() - self._box.height() - 6), 12 - self._box.height())
        self._box.moveTo(self._stem - self._GAP - self._width if flipped else self._GAP, top)

    def boundingRect(self) -> QRectF:
        return self._box.adjusted(-self._GAP, -1, self._GAP, 1)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        fill, edge = map(theme.color, self._colors)
        edge = blend(fill, edge, 0.5)
        painter.setPen(QPen(edge, 1))
        painter.drawLine(QPointF(self._stem, 0), QPointF(self._box.center().x(), 0))
        draw_box(painter, self._box, fill, 7, edge)
        draw_paragraph(painter, self._inner, self.text, font(self._size))
        if self.fix:
            draw_box(painter, self.button, theme.color("accent"), 5)
            draw_text(painter, self.button, self.fix.label, font(self._size, bold=True), "on_accent", CENTRE)
