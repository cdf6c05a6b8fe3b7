"""The canvas turns mouse, keys and drops into gestures and edits."""

from PySide6 import QtGui
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtWidgets import QToolTip

from explorer.app.editor import gestures, offers
from explorer.app.editor.editor import Editor
from explorer.app.editor.items import BODY, NoteItem, WireItem
from explorer.app.editor.landing import Landing, dropped_at, swapped_at, typed_after
from explorer.app.editor.minimap import Minimap
from explorer.app.editor.picker import Picker
from explorer.app.editor.scene import Scene
from explorer.app.editor.viewport import Viewport
from explorer.graph.geometry import input_point, output_point, route_between
from explorer.graph.model import Point, Trail, Wire
from explorer.widgets.parts import tip
from explorer.widgets.theme import theme

_Button, _Key = Qt.MouseButton, Qt.Key
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class Canvas(Viewport):
    """The view of the graph, on which layers are added, moved and wired."""

    menu_wanted = Signal(QPoint)
    settings_wanted = Signal()

    def __init__(self, editor: Editor) -> None:
        scene = Scene(editor)
        super().__init__(scene)
        self.editor, self.items_scene = editor, scene
        self.minimap = Minimap(self, scene)
        self._gesture: gestures.Gesture | None = None
        self._space_held, self._scale = False, theme.scale
        self._trail: Trail | None = None
        self._previews = [WireItem(), WireItem()]
        for item in self._previews:
            scene.addItem(item)
        self.setAccessibleName("The network")
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        editor.opened.changed.connect(self._cancel_gesture)
        editor.opened.changed.connect(self._make_room_for_note)
        editor.changed.connect(self._fit_on_arrival)
        editor.changed.connect(self._place_overlays)
        for signal in (self.moved, editor.opened.statistics_changed, theme.changed):
            signal.connect(self._place_overlays)
        editor.revealed.connect(self.reveal_selection)
        theme.changed.connect(self._follow_scale)

    def fit(self) -> None:
        """Shows the whole graph, and leaves room for a note that would hide some of it."""
        self.frame_on(area := self.items_scene.extent.adjusted(-24, -14, 24, 22))
        if (note := self.items_scene.note) and note.hides_a_node:
            self.frame_on(area, below=note.box.height() + 8)

    def reveal_selection(self) -> None:
        area = QRectF()
        for node_id in self.editor.selection:
            area |= BODY.translated(*self.editor.graph[node_id].position)
        if not area.isNull():
            self.ensureVisible(area, 24, 28)

    def quick_add(self, landing: Landing | None = None) -> None:
        place = landing or self.keyboard_landing()

        def add(typed: offers.Match) -> None:
            self.editor.add(typed.offer.title, typed.make, place)
            self.reveal_selection()

        picker = Picker(self, "Add a layer, such as: conv 16 5", offers.rows, add)
        picker.open_at(self.mapFromScene(QPointF(*place.position) + BODY.topRight() + QPointF(8, 0)))

    def keyboard_landing(self) -> Landing:
        centre = self.visible.center()
        return typed_after(self.editor.node, self.editor.wire, self.editor.graph, (centre.x(), centre.y()))

    def preview(self, landing: Landing | None) -> None:
        """Shows the wires that a layer would get there."""
        graph = self.editor.graph
        point, source, target = landing or Landing((0, 0))
        on_wire = Wire(source, target) if source and target else None
        self.items_scene.highlight(on_wire or self.editor.wire)
        ends = (
            source and (output_point(graph[source.node], source.slot), point),
            target and (point, input_point(graph[target.node], target.slot)),
        )
        for item, pair in zip(self._previews, ends, strict=True):
            item.setVisible(bool(pair) and on_wire not in self.items_scene.wires)
            if pair:
                item.follow(route_between(*pair))
                item.paint_as("accent", dashed=True)

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        if not self._gesture:
            self._gesture = self._begin(event)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        point = self.point_at(event.position())
        if self._gesture:
            self._gesture.moved_to(point)
            return
        on_port = self.items_scene.port_at(point, outputs=True) or self.items_scene.port_at(point, outputs=False)
        shape = Qt.CursorShape.CrossCursor if on_port else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if self._fix_at(event.position()) else shape)

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        gesture, self._gesture = self._gesture, None
        if not gesture:
            return
        point = self.point_at(event.position())
        gesture.tidy()
        gesture.release(point)
        self._place_overlays()
        if event.button() == _Button.RightButton and not gesture.dragged:
            node = self.items_scene.node_at(point)
            if not node or node.id not in self.editor.selection:
                self.editor.select([node.id] if node else [], None if node else self.items_scene.wire_at(point))
            self.menu_wanted.emit(event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent) -> None:
        point = self.point_at(event.position())
        if event.button() != _Button.LeftButton or event.modifiers() & _ADDING or self._fix_at(event.position()):
            self.mousePressEvent(event)
        elif node := self.items_scene.node_at(point):
            self.editor.select([node.id])
            self._open_selection()
        else:
            wire = self.items_scene.wire_at(point)
            self.quick_add(Landing(point, *(wire or ())))

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab belongs to quick-add. Shift+Tab still leaves the canvas."""
        return not next and super().focusNextPrevChild(next)

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        match event.key():
            case _Key.Key_Tab:
                self.quick_add()
            case _Key.Key_Space:
                self._space_held = True
            case _Key.Key_Return | _Key.Key_Enter:
                self._open_selection()
            case _Key.Key_Up | _Key.Key_Down:
                self._walk(1 if event.key() == _Key.Key_Down else -1)
            case _Key.Key_Escape if self._gesture:
                self._cancel_gesture()
            case _Key.Key_Escape if self.editor.selection or self.editor.wire:
                self.editor.select()
            case _Key.Key_Escape:
                self.editor.leave()
            case _:
                event.ignore()

    def keyReleaseEvent(self, event: QtGui.QKeyEvent) -> None:
        if event.key() == _Key.Key_Space and not event.isAutoRepeat():
            self._space_held = False

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        event.setAccepted(offers.dragged(event.mimeData()) is not None)

    def dragMoveEvent(self, event: QtGui.QDragMoveEvent) -> None:
        if offer := offers.dragged(event.mimeData()):
            swapped = swapped_at(self.point_at(event.position()), offer.sample, self.editor.graph)
            self.items_scene.display(swapped or self.editor.graph)
            self.preview(None if swapped else self._landing_of(offer, event))
            event.accept()

    def dragLeaveEvent(self, event: QtGui.QDragLeaveEvent) -> None:
        self.items_scene.display(self.editor.graph)
        self.preview(None)

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        self.preview(None)
        if offer := offers.dragged(event.mimeData()):
            if swapped := swapped_at(self.point_at(event.position()), offer.sample, self.editor.graph):
                self.editor.edit(f"Replace with {offer.title}", lambda _: swapped)
            else:
                self.editor.add(offer.title, offer.make, self._landing_of(offer, event))
            self.setFocus()
            event.accept()

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_on_arrival()
        self.moved.emit()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QtGui.QHelpEvent):
            return super().viewportEvent(event)
        node = self.items_scene.node_at(self.point_at(QPointF(event.pos())))
        step = self.editor.problem_in(node.id) if node else None
        QToolTip.showText(event.globalPos(), tip(step.problem.message if step and step.problem else ""), self)
        return True

    def _begin(self, event: QtGui.QMouseEvent) -> gestures.Gesture | None:
        scene, editor, point = self.items_scene, self.editor, self.point_at(event.position())
        adding = bool(event.modifiers() & _ADDING)
        if event.button() != _Button.LeftButton or self._space_held:
            return gestures.Pan(self, point)
        if (note := self._fix_at(event.position())) and note.fix:
            editor.apply(note.fix)
            return None
        for from_output in (True, False):
            if port := scene.port_at(point, from_output):
                return gestures.DrawWire(self, point, port, from_output)
        if node := scene.node_at(point):
            if adding:
                editor.select(editor.selection ^ {node.id})
                return None
            if node.id not in editor.selection:
                editor.select([node.id])
            return gestures.Move(self, point, node)
        if wire := scene.wire_at(point):
            editor.select(wire=wire)
            return None
        return gestures.Lasso(self, point, adding)

    def _cancel_gesture(self) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.tidy()

    def fix_button(self) -> QRectF:
        """Where the note's button is, in pixels."""
        note = self.items_scene.note
        return note.button.translated(self.viewportTransform().map(note.pos())) if note else QRectF()

    def place_note(self, note: NoteItem, node_width: float = 0) -> QRectF:
        """Moves a note clear of the layers and the canvas's edges. Gives its box, in pixels."""
        anchor = self.viewportTransform().map(note.pos())
        view = QRectF(self.viewport().rect()).adjusted(4, 4, -4, -4).translated(-anchor)
        to_pixels = self.viewportTransform().mapRect
        nodes = (to_pixels(BODY.translated(*node.position)).translated(-anchor) for node in self.editor.graph.nodes)
        note.place(view, list(filter(view.intersects, nodes)), node_width * self.zoom)
        return note.box.translated(anchor)

    def _place_overlays(self) -> None:
        covered = self.place_note(note, BODY.width()) if (note := self.items_scene.note) else QRectF()
        corner = self.rect().bottomRight() - self.minimap.rect().bottomRight() - QPoint(10, 10)
        in_the_way = covered.intersects(QRectF(corner, self.minimap.size())) and not self.minimap.underMouse()
        self.minimap.move(QPoint(10, corner.y()) if in_the_way else corner)

    def _make_room_for_note(self) -> None:
        if (note := self.items_scene.note) and note.hides_a_node and self.visible.contains(self.items_scene.extent):
            self.fit()

    def _fix_at(self, pixel: QPointF) -> NoteItem | None:
        return self.items_scene.note if self.fix_button().contains(pixel) else None

    def _landing_of(self, offer: offers.Offer, event: QtGui.QDropEvent) -> Landing:
        point: Point = self.point_at(event.position())
        return dropped_at(point, offer.sample, self.editor.graph, self.items_scene.routes)

    def _open_selection(self) -> None:
        trail = self.editor.trail
        self.editor.enter()
        if self.editor.trail == trail:
            self.settings_wanted.emit()

    def _walk(self, direction: int) -> None:
        order, node = self.editor.graph.ordered, self.editor.node
        index = order.index(node) + direction if node else 0
        if 0 <= index < len(order):
            self.editor.go_to(self.editor.trail, [order[index].id])

    def _follow_scale(self) -> None:
        self.zoom_by(theme.scale / self._scale)
        self._scale = theme.scale

    def _fit_on_arrival(self) -> None:
        if self._trail != self.editor.trail:
            self.fit()
            self._cancel_gesture()
            # Until the page is on screen, the canvas does not have its real size.
            self._trail = self.editor.trail if self.isVisible() else None
