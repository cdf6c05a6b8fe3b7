"""What is drawn on the canvas. Items only paint: the gestures decide what the mouse does."""

from itertools import pairwise
from math import dist, hypot, log10
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QStyleOptionGraphicsItem, QWidget

from explorer.core.wording import count_text
from explorer.graph.fixes import Fix
from explorer.graph.geometry import input_point, output_point
from explorer.graph.layout import NODE_HEIGHT, NODE_WIDTH
from explorer.graph.model import Block, Node, Point
from explorer.graph.wiring import input_slots
from explorer.widgets.painted import CENTRE, RIGHT, draw_box, draw_paragraph, draw_text
from explorer.widgets.theme import blend, family_color, font, theme

BODY = QRectF(-NODE_WIDTH / 2, -NODE_HEIGHT / 2, NODE_WIDTH, NODE_HEIGHT)
_LEGIBLE = 0.4
"""Below this zoom, text is not drawn."""
_MOST_PLACES = 12
"""How many columns and rows a note tries, which bounds the work of each scroll."""


class Look(NamedTuple):
    """All that a node's picture depends on, so that it is repainted only when this changes."""

    node: Node
    shapes: tuple[str, ...]
    parameters: int
    troubled: bool
    selected: bool
    gradient: float | None = None
    largest_gradient: float | None = None


class NodeItem(QGraphicsItem):
    """A layer as it is drawn on the canvas."""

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
        return BODY.adjusted(-4, -8, 8, 20)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        draw_node(painter, self.look, detailed=painter.worldTransform().m11() >= _LEGIBLE)


def draw_node(painter: QPainter, look: Look, detailed: bool = True) -> None:
    """Draws a node around the origin."""
    node, layer = look.node, look.node.layer
    tint, surface = family_color(layer.family), theme.color("raised")
    fill = _fill(look)
    edge = theme.color("accent" if look.selected else "bad" if look.troubled else blend(surface, tint, 0.6))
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
    face = font(12 if len(layer.heading) <= 20 else 10, bold=True)
    draw_text(painter, first.adjusted(0, 0, -16 if marker else 0, 0), layer.heading, face)
    room = second.adjusted(0, 0, -QFontMetricsF(font(10)).horizontalAdvance(count) - 4, 0)
    draw_text(painter, room, "  ".join(filter(None, [node.name, layer.caption])), font(10), "muted")
    draw_text(painter, second, count, font(10), "muted", RIGHT)
    if look.gradient is not None and len(look.shapes) == 1:
        below = QRectF(BODY.left() - 4, BODY.bottom() + 4, NODE_WIDTH / 2 - 4, 14)
        draw_text(painter, below, f"grad norm {look.gradient:.1g}", font(10), "muted", RIGHT)
    _draw_ports(painter, look)


def _fill(look: Look) -> QColor:
    surface = theme.color("raised")
    if look.largest_gradient is None:
        return blend(surface, family_color(look.node.layer.family), 0.13)
    return surface if look.gradient is None else gradient_tint(look.gradient / max(look.largest_gradient, 1e-20))


def gradient_tint(share: float) -> QColor:
    """The colour for a share of the largest gradient norm: orange for all of it, through plain, to blue at 1/10,000."""
    level = max(-1, 1 + log10(max(share, 1e-30)) / 2)
    return blend("raised", "contrast" if level > 0 else "accent", 0.45 * min(1, abs(level)))


def _draw_ports(painter: QPainter, look: Look) -> None:
    node = look.node
    origin = QPointF(*node.position)
    for slot, shape in enumerate(look.shapes):
        port = QPointF(*output_point(node, slot)) - origin
        draw_text(painter, QRectF(port.x() + 8, port.y() + 4, NODE_WIDTH / 2, 14), shape, font(11))
        _draw_dot(painter, port, "muted", 2.5)
    for slot in range(input_slots(node)):
        port = QPointF(*input_point(node, slot)) - origin
        if slot < len(node.inputs) and node.inputs[slot]:  # every wire arrives from above
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("muted"))
            painter.drawConvexPolygon([port, port + QPointF(-4, -7), port + QPointF(4, -7)])
        else:
            _draw_dot(painter, port, "canvas", 3.5)


def _draw_dot(painter: QPainter, centre: QPointF, role: str, radius: float) -> None:
    painter.setPen(QPen(theme.color("muted"), 1))
    painter.setBrush(theme.color(role))
    painter.drawEllipse(centre, radius, radius)


class WireItem(QGraphicsPathItem):
    """A wire as it is drawn on the canvas."""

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
    """A path along the points, with its corners rounded."""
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
        self._size = round(12 * theme.scale)
        self._button_width = QFontMetricsF(font(self._size, bold=True)).horizontalAdvance(fix.label) + 20 if fix else 0
        width = max(250 * theme.scale, self._button_width + 2 * self._PADDING)
        self._colors = ("bad_wash", "bad") if is_problem else ("selected", "accent")
        room = QRectF(0, 0, width - 2 * self._PADDING, 999)
        text_height = QFontMetricsF(font(self._size)).boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
        self.box = QRectF(self._GAP, -16, width, text_height + 2 * self._PADDING + 31 * bool(fix))
        """In pixels from its anchor."""
        self._stem, self.hides_a_node = QPointF(), False
        self.setZValue(2)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)

    @property
    def button(self) -> QRectF:
        return QRectF(self._inner.left(), self._inner.bottom() - 24, self._button_width, 24) if self.fix else QRectF()

    @property
    def _inner(self) -> QRectF:
        return self.box.adjusted(self._PADDING, self._PADDING, -self._PADDING, -self._PADDING)

    def place(self, view: QRectF, nodes: list[QRectF], node_width: float) -> None:
        """Moves to the nearest place inside the view that hides no node, or else the least. All is in pixels.

        The anchor is the right edge of a node that is `node_width` wide.
        """
        width, height, gap = self.box.width(), self.box.height(), self._GAP
        lefts = {gap, *(x for node in nodes for x in (node.right() + gap, node.left() - gap - width))}
        tops = {-16, *(y for node in nodes for y in (node.bottom() + 2 * gap, node.top() - gap - height))}
        if view.intersects(QRectF(-node_width - 1, -1, node_width + 2, 2)):
            lefts = {max(view.left(), min(x, view.right() - width)) for x in lefts}
            tops = {max(view.top(), min(y, view.bottom() - height)) for y in tops}
        else:  # it leaves the view with its node
            lefts, tops = {gap}, {-16}
        nearest = sorted(lefts, key=lambda x: abs(x + (width + node_width) / 2))[:_MOST_PLACES]
        levels = sorted(tops, key=lambda y: abs(y + 16))[:_MOST_PLACES]
        boxes = [QRectF(x, y, width, height) for y in levels for x in nearest]

        def cost(box: QRectF) -> tuple[int, float]:
            return sum(map(box.intersects, nodes)), hypot(box.center().x() + node_width / 2 - gap, 3 * (box.top() + 16))

        self.prepareGeometryChange()
        self.box = min(boxes, key=cost)
        self.hides_a_node = any(map(self.box.intersects, nodes))
        self._stem = QPointF(-node_width if self.box.center().x() < -node_width / 2 else 0, 0)

    def boundingRect(self) -> QRectF:
        return self.box.united(QRectF(self._stem, self._stem + QPointF(1, 1))).adjusted(-1, -1, 1, 1)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        fill, edge = map(theme.color, self._colors)
        edge = blend(fill, edge, 0.5)
        painter.setPen(QPen(edge, 1))
        level = min(max(0, self.box.top() + 12), self.box.bottom() - 12)
        across = min(max(self._stem.x(), self.box.left()), self.box.right())
        painter.drawLine(self._stem, QPointF(across, level))
        draw_box(painter, self.box, fill, 7, edge)
        draw_paragraph(painter, self._inner, self.text, font(self._size))
        if self.fix:
            draw_box(painter, self.button, "accent", 5)
            draw_text(painter, self.button, self.fix.label, font(self._size, bold=True), "on_accent", CENTRE)
