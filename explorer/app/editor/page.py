"""The Build page, and the commands that work on it."""

from functools import partial

from pydantic import ValidationError
from PySide6.QtCore import QByteArray, QMimeData, QPoint, Qt
from PySide6.QtGui import QCursor, QGuiApplication
from PySide6.QtWidgets import QInputDialog, QMenu, QSplitter

from explorer.app.editor.canvas import Canvas
from explorer.app.editor.code_view import CodeView
from explorer.app.editor.editor import Editor
from explorer.app.editor.inspector import Inspector
from explorer.app.editor.offers import Offer
from explorer.app.editor.palette import Palette
from explorer.app.editor.picker import Picker, Row
from explorer.app.editor.plots import GradientLegend
from explorer.app.editor.problems import Problems
from explorer.app.editor.summary import Summary
from explorer.graph import edits, layout, storage
from explorer.graph.model import Block, Graph, Trail
from explorer.graph.plan import Step
from explorer.graph.summary import is_listed
from explorer.widgets.actions import Actions, Command
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import Page
from explorer.widgets.parts import STRETCH, action_button, button, clear, column, frame, label, row, tabs, tool

_TOOLS = ("undo", "redo", "quick_add", "group", "arrange", "find", "zoom_out", "zoom_in", "fit")
_ON_NODES = ("enter", "group", "ungroup", "repeat", "freeze", "cut", "copy", "duplicate", "delete")
_ON_CANVAS = ("quick_add", "paste", "select_all", "arrange", "fit", "leave", "delete")
_MIME = "application/x-nn-explorer-graph"


class BuildPage(Page):
    """The page with the palette, the canvas and the inspector."""

    def __init__(self, opened: OpenProject, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self.editor = editor = Editor(opened)
        self.layers = Palette()
        self.canvas = Canvas(editor)
        self.inspector = Inspector(editor, actions)
        self.summary, self.code, self.problems = Summary(editor), CodeView(editor), Problems(editor)
        self.drawer = tabs({"Summary": self.summary, "Code": self.code, "Problems": self.problems})
        self.legend = GradientLegend(opened)
        self.drawer.setCornerWidget(self.legend)
        self.train = action_button(actions["new_run"], "primary", text="Train")
        self._crumbs = row(spacing=2)
        self._crumb_names: list[str] = []

        tools = (tool(actions[name]) for name in _TOOLS)
        bar = row(6, self._crumbs, STRETCH, *tools, 8, self.train, margin=4, spacing=2)
        centre = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        centre.addWidget(frame(column(frame(bar, "bar"), self.canvas, spacing=0)))
        centre.addWidget(frame(column(self.drawer)))
        centre.setStretchFactor(0, 1)
        centre.setCollapsible(0, False)
        centre.setSizes([400, 196])
        self.lay_out(self.layers, centre, self.inspector, sides=(236, 296))

        self.layers.chosen.connect(self._add)
        self.canvas.menu_wanted.connect(self._show_menu)
        self.canvas.settings_wanted.connect(self.inspector.focus_first_setting)
        self.problems.counted.connect(self._count_problems)
        editor.changed.connect(self._show_crumbs)
        self.problems.refresh()
        self._show_crumbs()

    def commands(self) -> dict[str, Command]:
        editor, canvas = self.editor, self.canvas
        piece = edits.without_block_ends(editor.graph, editor.selection)
        no_layers = None if piece else "Select one or more layers first."
        no_block = None if editor.node and isinstance(editor.node.layer, Block) else "Select a block first."
        fix = editor.evident_fix()
        frozen = bool(piece) and all(editor.graph[each].frozen for each in piece)
        freeze = "Unfreeze" if frozen else "Freeze"
        return {
            "cut": Command(self._cut, no_layers),
            "copy": Command(lambda: _to_clipboard(self._selected()), no_layers),
            "paste": Command(self._paste),
            "duplicate": Command(lambda: editor.paste(self._selected(), label="Duplicate"), no_layers),
            "delete": Command(editor.delete, None if editor.wire else no_layers),
            "select_all": Command(lambda: editor.select(node.id for node in editor.graph.nodes)),
            "find": Command(self._find),
            "quick_add": Command(canvas.quick_add),
            "fix": Command(partial(editor.apply, fix), text=fix.label)
            if fix
            else Command(lambda: None, "No problem has an evident fix."),
            "freeze": Command(
                lambda: editor.edit(freeze, lambda g: edits.freeze(g, piece, not frozen)), no_layers, freeze
            ),
            "group": Command(editor.group, no_layers),
            "ungroup": Command(editor.ungroup, no_block),
            "repeat": Command(self._ask_repeats, no_layers),
            "enter": Command(editor.enter, no_block),
            "leave": Command(editor.leave, None if editor.trail else "No block is open."),
            "arrange": Command(self._arrange),
            "zoom_in": Command(partial(canvas.zoom_by, 1.25)),
            "zoom_out": Command(partial(canvas.zoom_by, 0.8)),
            "fit": Command(canvas.fit),
        }

    def _add(self, offer: Offer) -> None:
        self.editor.add(offer.title, offer.make, self.canvas.keyboard_landing())
        self.canvas.reveal_selection()

    def _selected(self) -> Graph:
        return edits.extract(self.editor.graph, self.editor.selection)

    def _cut(self) -> None:
        _to_clipboard(self._selected())
        self.editor.delete()

    def _paste(self) -> None:
        piece = _from_clipboard()
        if not piece or not piece.nodes:
            self.editor.opened.said.emit("There are no layers on the clipboard. Copy some first.")
            return
        pixel = self.canvas.mapFromGlobal(QCursor.pos())
        self.editor.paste(piece, self.canvas.point_at(pixel.toPointF()) if self.canvas.rect().contains(pixel) else None)

    def _arrange(self) -> None:
        self.editor.edit("Lay out", layout.arrange)
        self.canvas.fit()

    def _ask_repeats(self) -> None:
        now = getattr(self.editor.node and self.editor.node.layer, "repeat", 1)
        times, given = QInputDialog.getInt(self, "Repeat", "How many times in a row?", max(2, now), 1, 1000)
        if given:
            self.editor.repeat(times)

    def _find(self) -> None:
        steps = [step for step in self.editor.plan.by_key.values() if step.key == step.node.id and is_listed(step)]

        def rows(text: str) -> list[Row[Step]]:
            words = text.lower().split()
            found = (s for s in steps if all(word in f"{s.path} {s.node.layer.heading}".lower() for word in words))
            return [Row(step.path, step.node.layer.heading, step.node.layer.family, step) for step in found]

        picker = Picker(self.canvas, "Find by name or type", rows, lambda s: self.editor.go_to(s.trail, [s.node.id]))
        picker.open_at(QPoint(self.canvas.width(), 0))

    def _show_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        names = _ON_NODES if self.editor.selection else _ON_CANVAS
        menu.addActions([self._actions[name] for name in names if self._actions[name].isEnabled()])
        menu.popup(at)

    def _count_problems(self, count: int) -> None:
        self.drawer.setTabText(self.drawer.indexOf(self.problems), f"Problems ({count})" if count else "Problems")

    def _show_crumbs(self) -> None:
        editor = self.editor
        trails: list[Trail] = [editor.trail[:depth] for depth in range(len(editor.trail) + 1)]
        names = ["Network", *(editor.plan.by_key[each].node.name for each in editor.trail)]
        if [*names, *editor.trail] == self._crumb_names:
            return
        self._crumb_names = [*names, *editor.trail]
        clear(self._crumbs)
        for name, trail in zip(names, trails, strict=True):
            if trail:
                self._crumbs.addWidget(label("›", "muted"))
            crumb = button(name, partial(editor.go_to, trail), role="link")
            crumb.setEnabled(trail != editor.trail)
            crumb.setMinimumWidth(20)
            self._crumbs.addWidget(crumb)


def _to_clipboard(piece: Graph) -> None:
    mime = QMimeData()
    mime.setData(_MIME, QByteArray(storage.to_json(piece)))
    QGuiApplication.clipboard().setMimeData(mime)


def _from_clipboard() -> Graph | None:
    mime = QGuiApplication.clipboard().mimeData()
    try:
        return storage.from_json(bytes(mime.data(_MIME).data())) if mime else None
    except ValidationError:
        return None
