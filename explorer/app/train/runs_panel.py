"""The list of runs: picking those to show, seeing what differs, and going back to one."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QInputDialog, QMessageBox

from explorer.core.errors import UserError
from explorer.core.settings import setting_text
from explorer.core.wording import choice_text, listing
from explorer.data.sources import title_of
from explorer.interop.catalog import CATALOG
from explorer.project.comparing import MOST_TRIALS, differences, restored
from explorer.project.project import Project
from explorer.training.evaluation import score_text
from explorer.training.run import Run
from explorer.widgets import dialogs
from explorer.widgets.actions import Actions
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, Pane, action_button, aside, button, column, label, named, row, tip
from explorer.widgets.table import Table
from explorer.widgets.theme import fix_height
from explorer.widgets.training_control import TrainingControl

_COLUMNS = {
    "Run": 80,
    "Network": 104,
    "Data": 104,
    "Hyperparameters": 0,
    "State": 68,
    "Steps": 54,
    "Validation": 74,
    "Test": 56,
}
_MOST_DIFFERENCES, _LONGEST_NAME = 4, 40


class RunsPanel(Pane):
    """The table of a project's runs, and above it what differs between those that are selected."""

    picked = Signal()

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__("card")
        self._opened, self._control = opened, control
        self._numbers: list[int] = []
        self._selected: tuple[Project, Run, Project] | None = None
        self.table = named(Table(_COLUMNS, 5, "No runs yet. Press New run to watch the network learn."), "Runs")
        fix_height(self.table, 112)
        self.differences = named(Table({}, 1 + MOST_TRIALS, "They are set up alike."), "Differences")
        self.differences.setSelectionMode(Table.SelectionMode.NoSelection)
        self.note = aside()
        self._hint = label("Ctrl-click to compare, right-click for more.", "muted")
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, key, command in (("Rename…", "F2", self._rename), ("Delete…", "Del", self._delete)):
            self.table.addAction(text, key, command).setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.use = button("Use these weights", self._use_weights, role="link")
        self.restore = button("Restore", self._restore, role="link")
        self.restore.setToolTip(tip("Brings back its network, data, hyperparameters and best weights."))
        links = (action_button(actions[name], "link") for name in ("sweep", "export_results"))
        heading = row(label("Runs", "heading"), self._hint, STRETCH, self.use, self.restore, *links)
        # What comes and goes is above the table, which therefore stays under the mouse.
        self.setLayout(column(self.differences, self.note, heading, self.table, margin=10, spacing=2))
        self.table.picked.connect(lambda rows: self._pick([self._newest_first()[index].number for index in rows]))
        control.started.connect(lambda: self._pick(control.sweep))

    @property
    def shown(self) -> list[Run]:
        """Those that were picked, oldest first, or else the newest."""
        runs = self._newest_first()
        picked = [run for run in runs if run.number in self._numbers][:MOST_TRIALS]
        return sorted(picked, key=lambda run: run.number) or runs[:1]

    def selected_project(self) -> Project:
        """The project as the selected run left it. Raises unless that is one run that has ended with weights."""
        shown, project = self.shown, self._opened.project
        if not shown:
            return project
        if len(shown) > 1:
            raise UserError("Several runs are selected. Select one.")
        if (run := shown[0]).state == "running" or not run.best:
            raise UserError(f"{run.name} has no results{' yet' if run.state == 'running' else ''}. Select another run.")
        if not self._selected or self._selected[:2] != (project, run):
            self._selected = project, run, restored(project, run)
        return self._selected[2]

    def refresh(self) -> None:
        runs, shown = self._newest_first(), {run.number for run in self.shown}
        self.table.display(len(runs), lambda at: self._cells(runs[at]))
        self.table.highlight(index for index, run in enumerate(runs) if run.number in shown)
        self._describe()

    def _newest_first(self) -> list[Run]:
        live = {job.latest.number: job.latest for job in self._control.jobs}
        return [*live.values(), *(run for run in reversed(self._opened.project.runs) if run.number not in live)]

    def _describe(self) -> None:
        shown, project = self.shown, self._opened.project
        run = shown[0] if len(shown) == 1 and shown[0].state != "running" else None
        is_in_use = run is project.run_in_use
        is_alike = run and (run.graph, run.hparams, run.data) == (project.graph, project.hparams, project.data)
        self.use.setVisible(bool(run and not is_in_use and project.can_use(run)))
        self.restore.setVisible(bool(run) and not (is_in_use and is_alike))
        self._hint.setVisible(len(shown) == 1 and len(project.runs) > 1 and self.restore.isHidden())
        self.note.setVisible(len(shown) == 1 and project.changed_since is not None)
        if since := project.changed_since:
            self.note.setText(f"* The network has changed since {since.name}, whose scores do not apply to the canvas.")
        self.differences.setVisible(len(shown) > 1)
        if len(shown) > 1:
            rows = [(name, *values) for name, values in differences(shown).items()]
            self.differences.set_columns([("What differs", 164), *((run.name, 0) for run in shown)])
            self.differences.display(len(rows), rows.__getitem__)
            fix_height(self.differences, 34 + 22 * min(len(rows) or 1, _MOST_DIFFERENCES))
        for action, most in zip(self.table.actions(), (1, len(project.runs)), strict=True):
            action.setEnabled(0 < len(self._ended()) <= most)

    def _ended(self) -> list[Run]:
        """The selected runs, unless one of them is under way."""
        runs = self._newest_first()
        picked = [run for run in runs if run.number in self._numbers] or runs[:1]
        return [] if any(run.state == "running" for run in picked) else picked[::-1]

    def _cells(self, run: Run) -> tuple[str, ...]:
        state: str = run.state
        if job := next((job for job in self._control.jobs if job.latest.number == run.number), None):
            run = job.latest
            state = "waiting" if job.status.fraction is None else "paused" if job.paused else "running"
        rates = dict.fromkeys([run.first_rate or run.hparams.learning_rate, run.hparams.learning_rate])
        project, rate = self._opened.project, " → ".join(map(setting_text, rates))
        mark = " *" if project.changed_since else " ✓"
        return (
            run.name + mark if project.trained and project.trained.run == run.number else run.name,
            CATALOG[run.network].title if run.network in CATALOG else "Custom",
            title_of(run.data.source),
            run.note or f"{choice_text(run.hparams.optimizer)} {rate}, batch {run.hparams.batch_size}",
            state,
            f"{run.clock.steps:,}",
            *(score_text(scored, run.metric) for scored in run.scores),
        )

    def _pick(self, numbers: list[int]) -> None:
        self._numbers = numbers
        self._describe()
        self.picked.emit()

    def _use_weights(self) -> None:
        run = self.shown[0]
        self._opened.edit(f"Use the weights of {run.name}", lambda project: project.using(run))

    def _restore(self) -> None:
        run = self.shown[0]
        self._opened.edit(f"Restore {run.name}", lambda project: restored(project, run))

    def _rename(self) -> None:
        (run,) = self._ended()
        title, given = QInputDialog.getText(self, "Rename a run", "Name", text=run.name)
        if given:
            self._opened.document.rename_run(run, title.strip()[:_LONGEST_NAME])
            self._opened.changed.emit()

    def _delete(self) -> None:
        runs = self._ended()
        text = f"Delete {listing([run.name for run in runs])}? This cannot be undone. The weights on the canvas stay."
        if dialogs.offer(self, "Delete runs", text, "Delete", QMessageBox.StandardButton.Cancel):
            for run in runs:
                self._opened.document.delete_run(run)
            self._numbers = []
            self._opened.changed.emit()
