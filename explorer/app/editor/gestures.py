"""What a drag on the canvas does. Each gesture lives from press to release and makes at most one edit."""

from math import dist
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPen

from explorer.app.editor.items import BODY, NoteItem, WireItem
from explorer.app.editor.landing import Landing, dropped_at, swapped_at
from explorer.graph import edits, wiring
from explorer.graph.geometry import input_point, output_point, route_between
from explorer.graph.layout import NODE_HEIGHT
from explorer.graph.model import Graph, Node, Point, Port, Wire
from explorer.widgets.theme import theme

if TYPE_CHECKING:
    from explorer.app.editor.canvas import Canvas

_SLACK = 4
"""Pixels that the mouse may slip during a click."""
_SNAP = 8


class Gesture:
    """One drag on the canvas, from press to release."""

    def __init__(self, canvas: Canvas, start: Point) -> None:
        self.canvas, self.scene, self.editor = canvas, canvas.items_scene, canvas.editor
        self.start = start
        self.dragged = False

    def moved_to(self, point: Point) -> None:
        self.dragged = self.dragged or dist(point, self.start) * self.canvas.zoom > _SLACK
        if self.dragged:
            self.drag(point)

    def drag(self, point: Point) -> None: ...

    def release(self, point: Point) -> None: ...

    def tidy(self) -> None:
        """Takes away what the gesture drew. It runs before release, and alone if the gesture is cancelled."""


class Pan(Gesture):
    """A drag that moves the view."""

    def drag(self, point: Point) -> None:
        self.canvas.pan_by(QPointF(*self.start) - QPointF(*point))


class Lasso(Gesture):
    """A drag that selects the layers inside a box."""

    def __init__(self, canvas: Canvas, start: Point, adding: bool) -> None:
        super().__init__(canvas, start)
        self._kept = self.editor.selection if adding else frozenset()
        wash = theme.color("accent")
        wash.setAlphaF(0.1)
        self._box = self.scene.addRect(QRectF(), QPen(theme.color("accent"), 0), wash)
        self.editor.select(self._kept)

    def drag(self, point: Point) -> None:
        box = QRectF(QPointF(*self.start), QPointF(*point)).normalized()
        self._box.setRect(box)
        caught = {node.id for node in self.editor.graph.nodes if box.intersects(BODY.translated(*node.position))}
        self.editor.select(self._kept | caught)

    def tidy(self) -> None:
        self.scene.removeItem(self._box)


class Move(Gesture):
    """A drag that moves the selected nodes.

    A single node that has no wires is wired in where it is let go, as if it came from the palette.
    """

    def __init__(self, canvas: Canvas, start: Point, grabbed: Node) -> None:
        super().__init__(canvas, start)
        self._grabbed, self._graph, self._routes = grabbed, self.editor.graph, self.scene.routes
        self._lanes = {node.position[0] for node in self._graph.nodes if node.id not in self.editor.selection}
        self._loose = self.editor.node and not any(grabbed.inputs) and not self._graph.wires_from(grabbed.id)

    def drag(self, point: Point) -> None:
        self.scene.display(self._moved(point))
        if self._loose:
            self.canvas.preview(None if self._swapped(point) else self._landing(point))

    def release(self, point: Point) -> None:
        if not self.dragged:
            self.editor.select([self._grabbed.id])
        elif self._loose and (swapped := self._swapped(point)):
            self.editor.edit(f"Replace with {self._grabbed.layer.title}", lambda _: swapped)
        elif self._loose and ((landing := self._landing(point)).source or landing.target):
            placed = edits.move(self._graph, {self._grabbed.id: landing.position})[self._grabbed.id]
            self.editor.edit(f"Connect {placed.name}", lambda graph: edits.add(graph, placed, *landing[1:]))
        else:
            self.editor.edit("Move", lambda _: self._moved(point))

    def tidy(self) -> None:
        self.canvas.preview(None)
        self.scene.refresh()

    def _moved(self, point: Point) -> Graph:
        across, down = point[0] - self.start[0], point[1] - self.start[1]
        x = self._grabbed.position[0]
        across = next((lane - x for lane in self._lanes if abs(lane - x - across) < _SNAP), across)
        places = {each: self._graph[each].position for each in self.editor.selection}
        return edits.move(self._graph, {each: (x + across, y + down) for each, (x, y) in places.items()})

    def _swapped(self, point: Point) -> Graph | None:
        return swapped_at(point, self._grabbed.layer, edits.remove(self._graph, [self._grabbed.id]))

    def _landing(self, point: Point) -> Landing:
        centre = self._moved(point)[self._grabbed.id].position
        return dropped_at(centre, self._grabbed.layer, edits.remove(self._graph, [self._grabbed.id]), self._routes)


class DrawWire(Gesture):
    """A drag that draws a wire from an output, or back from a free input. Grabbing a wired input picks its wire up."""

    def __init__(self, canvas: Canvas, start: Point, port: Port, from_output: bool) -> None:
        super().__init__(canvas, start)
        self._graph, self._clicked = self.editor.graph, port.node
        inputs = self._graph[port.node].inputs
        fed = None if from_output or port.slot == len(inputs) else inputs[port.slot]
        self._picked_up = Wire(fed, port) if fed else None
        self._anchor, self._forwards = fed or port, from_output or bool(fed)
        if fed:
            self._graph = wiring.disconnect(self._graph, port)
        self._line = WireItem()
        self._reason: NoteItem | None = None
        self.scene.addItem(self._line)

    def drag(self, point: Point) -> None:
        self.scene.display(self._graph)
        wire = self._wire_to(point)
        refusal = wire and wiring.refusal(self._graph, wire)
        if wire and not refusal:
            ends = self._output(wire.source), self._input(wire.target)
        else:
            ends = (self._output(self._anchor), point) if self._forwards else (point, self._input(self._anchor))
        self._line.follow(route_between(*ends, self._graph.nodes if wire else ()))
        self._line.paint_as("bad" if refusal else "accent", dashed=not wire or bool(refusal))
        self._explain(refusal, point)

    def release(self, point: Point) -> None:
        if not self.dragged:
            self.editor.select([self._clicked])
        elif wire := self._wire_to(point):
            self.editor.edit("Connect", lambda _: wiring.connect(self._graph, wire))
        elif self._picked_up:
            self.editor.edit("Delete the wire", lambda _: self._graph)
        elif self._forwards:
            self.canvas.quick_add(Landing((point[0], point[1] + NODE_HEIGHT / 2), source=self._anchor))
        else:
            self.canvas.quick_add(Landing((point[0], point[1] - NODE_HEIGHT / 2), target=self._anchor))

    def tidy(self) -> None:
        self.scene.removeItem(self._line)
        self._explain(None, self.start)
        self.scene.refresh()

    def _wire_to(self, point: Point) -> Wire | None:
        if not (under := self.scene.node_at(point, margin=10)):
            return None
        node, port = self._graph[under.id], self.scene.port_at(point, outputs=not self._forwards)
        if not self._forwards:
            return Wire(port or Port(node.id), self._anchor)
        if port and port.slot >= wiring.input_slots(node):
            port = None
        return Wire(self._anchor, port or wiring.free_input(node) or Port(node.id))

    def _explain(self, refusal: str | None, point: Point) -> None:
        if self._reason:
            self.scene.removeItem(self._reason)
        self._reason = NoteItem(refusal) if refusal else None
        if self._reason:
            self._reason.setPos(point[0] + 8, point[1])
            self.scene.addItem(self._reason)
            self.canvas.place_note(self._reason)

    def _output(self, port: Port) -> Point:
        return output_point(self._graph[port.node], port.slot)

    def _input(self, port: Port) -> Point:
        return input_point(self._graph[port.node], port.slot)
