"""A document as the pages share it: they edit through it, and it tells them of every change."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from explorer.core.errors import UserError
from explorer.graph.model import Graph
from explorer.graph.planner import plan
from explorer.graph.storage import require_storable
from explorer.project.document import Document
from explorer.project.fitting import refit_note, reset_note
from explorer.project.project import Project
from explorer.project.starting import structure
from explorer.training.pace import Machine
from explorer.training.run import Run
from explorer.widgets.runner import Runner


class OpenProject(QObject):
    """A document that signals its changes."""

    changed = Signal()
    said = Signal(str)
    statistics_changed = Signal()

    def __init__(self, document: Document, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.runner = runner
        self.machine: Machine | None = None
        """Known once torch has started."""
        self.inspected: Run | None = None
        """The latest run, for as long as its layers are those on the canvas."""
        self._compared: tuple[Graph, Graph, bool] | None = None

    @property
    def project(self) -> Project:
        return self.document.project

    def edit(
        self, label: str, edit: Callable[[Project], Project], refits: bool = False, joins_last: bool = False
    ) -> bool:
        """One undo step. A refused edit changes nothing and says why. One that `refits` says what it did.

        One that `joins_last` is a consequence of the edit before, and is undone with it.
        """
        before = self.project
        try:
            after = edit(before)
            if after.graph is not before.graph:
                require_storable(after.graph)
        except UserError as error:
            self.said.emit(str(error))
            after = before
        if after is not before:
            self.document.commit(label, after, joins_last)
            refit = refit_note(before, after) if refits else ""
            self.said.emit(f"{refit} {reset_note(before, after) or _change_note(before, after)}".strip())
        self.changed.emit()  # also after a refusal, so that a form shows the real value again
        return after is not before

    def inspect(self, run: Run | None) -> bool:
        """Shows the run's layer statistics, if they apply. Gives whether that changes what there is to show."""
        before, self.inspected = self.inspected, run if run and run.statistics and self._is_on_canvas(run) else None
        return (before and before.statistics) is not (self.inspected and self.inspected.statistics)

    def _is_on_canvas(self, run: Run) -> bool:
        graph = self.project.graph
        if not self._compared or self._compared[0] is not run.graph or self._compared[1] is not graph:
            is_alike = run.graph is graph or structure(plan(run.graph)) == structure(self.project.plan)
            self._compared = run.graph, graph, is_alike
        return self._compared[2]

    def undo(self) -> None:
        self.document.undo()
        self.changed.emit()

    def redo(self) -> None:
        self.document.redo()
        self.changed.emit()


def _change_note(before: Project, after: Project) -> str:
    if before.changed_since or not (run := after.changed_since):
        return ""
    return f"The network has changed since {run.name}, so that run's scores do not apply to it."
