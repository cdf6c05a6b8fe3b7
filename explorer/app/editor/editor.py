"""Which graph is on the canvas, what is selected in it, and the edits that act on the selection."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, Signal

from explorer.app.editor.landing import Landing, pasted_at
from explorer.app.editor.offers import USUAL_CHANNELS
from explorer.graph import edits, grouping, wiring
from explorer.graph.fixes import Fix, fix_for
from explorer.graph.model import Block, Graph, Node, Point, Trail, Wire
from explorer.graph.plan import Plan, Step
from explorer.layers.layer import Layer
from explorer.project.project import Project
from explorer.widgets.open_project import OpenProject


class Editor(QObject):
    """The open graph and its selection, with the edits that act on them."""

    changed = Signal()
    revealed = Signal()
    """The selection should be brought into view."""

    def __init__(self, opened: OpenProject) -> None:
        super().__init__(opened)
        self.opened = opened
        self.trail: Trail = ()
        self.selection: frozenset[str] = frozenset()
        self.wire: Wire | None = None
        opened.changed.connect(self._follow)

    @property
    def graph(self) -> Graph:
        return self.opened.project.graph.inside(self.trail)

    @property
    def plan(self) -> Plan:
        return self.opened.project.plan

    @property
    def node(self) -> Node | None:
        """The selected node, if there is just one."""
        return self.graph[next(iter(self.selection))] if len(self.selection) == 1 else None

    def select(self, node_ids: Iterable[str] = (), wire: Wire | None = None) -> None:
        selection = frozenset(node_ids)
        if (selection, wire) != (self.selection, self.wire):
            self.selection, self.wire = selection, wire
            self.changed.emit()

    def go_to(self, trail: Trail, node_ids: Iterable[str] = ()) -> None:
        self.trail, self.selection, self.wire = trail, frozenset(node_ids), None
        self.changed.emit()
        self.revealed.emit()

    def reveal(self, key: str) -> None:
        if step := self.plan.by_key.get(key):
            self.go_to(step.trail, [step.node.id])

    def enter(self) -> None:
        if self.node and isinstance(self.node.layer, Block):
            self.go_to((*self.trail, self.node.id))

    def leave(self) -> None:
        if self.trail:
            self.go_to(self.trail[:-1], self.trail[-1:])

    def edit(self, label: str, edit: Callable[[Graph], Graph], select_new: bool = False) -> None:
        def edited(project: Project) -> Project:
            before = self.graph
            after = edit(before)
            if after == before:
                return project
            if select_new:
                self.selection = frozenset(node.id for node in after.nodes if node.id not in before)
                self.wire = None
            return project.with_graph(project.graph.edited_inside(self.trail, lambda _: after))

        self.opened.edit(label, edited)

    def add(self, title: str, make: Callable[[int], Layer], landing: Landing) -> None:
        source = landing.source
        signal = self.plan.by_key[source.node].outputs[source.slot] if source else None

        def added(graph: Graph) -> Graph:
            shape = (signal and signal.shape) or (USUAL_CHANNELS,)
            layer = make(shape[-1] if len(shape) == 2 else shape[0])
            return edits.add(graph, edits.new_node(graph, layer, landing.position), source, landing.target)

        self.edit(f"Add {title}", added, select_new=True)

    def delete(self) -> None:
        if wire := self.wire:
            self.edit("Delete the wire", lambda graph: wiring.disconnect(graph, wire.target))
        else:
            self.edit("Delete", lambda graph: edits.remove(graph, self.selection))

    def paste(self, piece: Graph, at: Point | None = None, label: str = "Paste") -> None:
        """Adds a copy of the piece, clear of every other layer."""
        shift = pasted_at(at, piece, self.graph)
        self.edit(label, lambda graph: edits.paste(graph, edits.with_ids(piece), shift), select_new=True)
        self.revealed.emit()

    def group(self) -> None:
        self.edit("Group", lambda graph: grouping.group(graph, self.selection), select_new=True)

    def ungroup(self) -> None:
        self.edit("Ungroup", lambda graph: grouping.ungroup(graph, next(iter(self.selection))), select_new=True)

    def repeat(self, times: int) -> None:
        """Repeats the selected block, or makes one of the selected layers first."""
        block = self.node if self.node and isinstance(self.node.layer, Block) else None

        def repeated(graph: Graph) -> Graph:
            graph = graph if block else grouping.group(graph, self.selection)
            return edits.configure(graph, (block or graph.nodes[-1]).id, repeat=times)

        self.edit("Repeat", repeated, select_new=not block)

    def problem_in(self, node_id: str) -> Step | None:
        """The step with this node's problem, or for a block, the first one inside."""
        problems = (step for step in self.plan.problems if node_id in (step.node.id, *step.trail))
        return next(problems, None)

    def evident_fix(self) -> Fix | None:
        """For the selected layer, or else for the first problem that has one."""
        selected = [step for node_id in self.selection if (step := self.problem_in(node_id))]
        return next(filter(None, (fix_for(self.plan, step) for step in (*selected, *self.plan.problems))), None)

    def apply(self, fix: Fix) -> None:
        self.opened.edit(fix.label, lambda project: project.with_graph(fix.apply(project.graph)))

    def _follow(self) -> None:
        """Undo can take away the block that is open, or what was selected."""
        graph, trail = self.opened.project.graph, list[str]()
        for block_id in self.trail:
            if block_id not in graph:
                break
            graph = graph.inside((block_id,))
            trail.append(block_id)
        self.trail = tuple(trail)
        self.selection = frozenset(each for each in self.selection if each in graph)
        self.wire = self.wire if self.wire and self.wire in graph.wires else None
        self.changed.emit()
