"""Keeps the canvas's items in step with the editor, and says what lies under a point."""

from math import dist

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QGraphicsScene

from explorer.app.editor.editor import Editor
from explorer.app.editor.items import BODY, Look, NodeItem, NoteItem, WireItem
from explorer.graph.fixes import fix_for
from explorer.graph.geometry import distance_to_route, input_point, output_point, route
from explorer.graph.layout import NODE_WIDTH
from explorer.graph.model import Graph, Node, Point, Port, Wire
from explorer.graph.wiring import input_slots
from explorer.training.diagnostics import gradient_of
from explorer.widgets.theme import theme

_PORT_REACH, _WIRE_REACH = 11, 7
_FIRST_STEP = "Drag layers from the list on the left onto this wire, or press Tab and type their names."


class Scene(QGraphicsScene):
    """The canvas's items: one for each node and wire, and at most one note."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.editor = editor
        self.graph = Graph()
        self.nodes: dict[str, NodeItem] = {}
        self.wires: dict[Wire, WireItem] = {}
        self.note: NoteItem | None = None
        self._lit: Wire | None = None
        editor.changed.connect(self.refresh)
        editor.opened.statistics_changed.connect(self._follow_run)
        theme.changed.connect(self._recolor)
        self.refresh()

    def refresh(self) -> None:
        self.display(self.editor.graph)
        self._show_note()

    def display(self, graph: Graph) -> None:
        """A gesture passes the graph as it would be, so that the user sees it before letting go."""
        editor, moved, self.graph = self.editor, graph is not self.graph, graph
        troubled = {each for step in editor.plan.problems for each in (step.node.id, *step.trail)}
        if self._is_blank:
            troubled.clear()
        for node_id in self.nodes.keys() - {node.id for node in graph.nodes}:
            self.removeItem(self.nodes.pop(node_id))
        statistics = editor.opened.inspected.statistics if editor.opened.inspected else {}
        norms = (each.gradient_norm for each in statistics.values())
        largest = max((norm for norm in norms if norm is not None), default=None)
        for node in graph.nodes:
            step = editor.plan.by_key[node.id]
            shapes, gradient = tuple(spec.text if spec else "" for spec in step.outputs), gradient_of(step, statistics)
            is_selected = node.id in editor.selection
            look = Look(node, shapes, step.parameters, node.id in troubled, is_selected, gradient, largest)
            if node.id not in self.nodes:
                self.nodes[node.id] = NodeItem(look)
                self.addItem(self.nodes[node.id])
            self.nodes[node.id].display(look)
        for wire in self.wires.keys() - set(graph.wires):
            self.removeItem(self.wires.pop(wire))
        for wire in graph.wires if moved else ():
            if wire not in self.wires:
                self.wires[wire] = WireItem()
                self.addItem(self.wires[wire])
            self.wires[wire].follow(route(graph, wire))
        self.highlight(editor.wire)
        if self.note:
            self.note.setVisible(graph is editor.graph)

    def highlight(self, lit: Wire | None) -> None:
        for wire in (each for each in (self._lit, lit) if each and each in self.wires):
            self.wires[wire].paint_as("accent" if wire == lit else "faint")
        self._lit = lit

    def _follow_run(self) -> None:
        if self.graph is self.editor.graph:  # and no gesture is under way
            self.refresh()

    def _recolor(self) -> None:
        for item in self.wires.values():
            item.paint_as()
        self.refresh()

    @property
    def routes(self) -> dict[Wire, list[Point]]:
        return {wire: item.corners for wire, item in self.wires.items()}

    @property
    def extent(self) -> QRectF:
        """Of the nodes."""
        xs, ys = zip(*([node.position for node in self.graph.nodes] or [(0, 0)]), strict=True)
        return BODY.adjusted(min(xs), min(ys), max(xs), max(ys))

    def node_at(self, point: Point, margin: float = 0) -> Node | None:
        box = BODY.adjusted(-margin, -margin, margin, margin).translated(*point)
        return next((node for node in reversed(self.graph.nodes) if box.contains(*node.position)), None)

    def port_at(self, point: Point, outputs: bool) -> Port | None:
        if not (node := self.node_at(point, _PORT_REACH)):
            return None
        count, place = (node.layer.output_count, output_point) if outputs else (input_slots(node), input_point)
        distance, slot = min(((dist(point, place(node, slot)), slot) for slot in range(count)), default=(999, 0))
        return Port(node.id, slot) if distance <= _PORT_REACH else None

    def wire_at(self, point: Point) -> Wire | None:
        near = ((distance_to_route(point, corners), wire) for wire, corners in self.routes.items())
        distance, wire = min(near, default=(999, None))
        return wire if distance <= _WIRE_REACH else None

    @property
    def _is_blank(self) -> bool:
        graph = self.editor.graph
        return len(graph.nodes) == 2 and len(graph.wires) == 1

    def _show_note(self) -> None:
        """One at a time, to keep the canvas calm: the selected node's problem, or else the first."""
        if self.note:
            self.removeItem(self.note)
        self.note = self._make_note()
        if self.note:
            self.addItem(self.note)

    def _make_note(self) -> NoteItem | None:
        editor = self.editor
        if self._is_blank:
            note = NoteItem(_FIRST_STEP, is_problem=False)
            note.setPos(self.extent.center())
            return note
        depth = len(editor.trail)
        here = [
            (*step.trail, step.node.id)[depth] for step in editor.plan.problems if step.trail[:depth] == editor.trail
        ]
        node_id = next((each for each in here if each in editor.selection), here[0] if here else None)
        step = editor.problem_in(node_id) if node_id else None
        if not node_id or not step or not step.problem:
            return None
        where = "" if step.key == node_id else f"{step.path}: "
        note = NoteItem(where + step.problem.message, fix_for(editor.plan, step))
        note.setPos(QPointF(*self.graph[node_id].position) + QPointF(NODE_WIDTH / 2, 0))
        return note
