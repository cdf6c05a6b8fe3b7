"""The Train page."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout

from explorer.app.train.charts import Charts
from explorer.app.train.data_panel import DataPanel
from explorer.app.train.preview import PreviewPanel, SamplesDialog
from explorer.app.train.runs_panel import RunsPanel
from explorer.app.train.start_panel import Forecast, StartChoice
from explorer.app.transfers import Transfers
from explorer.data.dataset import NO_DATA
from explorer.training.run import Run
from explorer.widgets.actions import Actions
from explorer.widgets.findings import Findings
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import Page
from explorer.widgets.parts import STRETCH, Grow, action_button, column, frame, label, scrolling, show_text
from explorer.widgets.settings_form import SettingsForm
from explorer.widgets.training_control import TrainingControl

_BUTTONS = {"new_run": (0, 0, 3), "continue": (0, 3, 3), "pause": (1, 0, 2), "step": (1, 2, 2), "stop": (1, 4, 2)}
"""For each action, the row, first column and span of its button."""


class TrainPage(Page):
    """The page with the data and hyperparameters, the curves of runs, and a preview."""

    def __init__(self, opened: OpenProject, control: TrainingControl, transfers: Transfers, actions: Actions) -> None:
        super().__init__()
        self._opened, self._control = opened, control
        self.data = DataPanel(opened)
        self.start, self.forecast = StartChoice(opened, transfers), Forecast(opened, transfers)
        self.hparams = SettingsForm(opened.project.task.settings)
        self.buttons = {name: action_button(actions[name], "primary" if name == "new_run" else "") for name in _BUTTONS}
        self.notice = label(role="problem", wrap=True)
        self.charts = Charts()
        self.runs, self.findings = RunsPanel(opened, control, actions), Findings()
        self.preview = PreviewPanel(opened, control)

        controls = QGridLayout()
        controls.setSpacing(6)
        for name, (line, start, span) in _BUTTONS.items():
            controls.addWidget(self.buttons[name], line, start, 1, span)
        heading = label("Hyperparameters", "heading")
        self._settings = column(self.data, self.start, 6, heading, self.hparams, STRETCH, margin=14)
        left = column(scrolling(frame(self._settings)), column(self.forecast.brief, controls, margin=14), spacing=0)
        centre = column(self.notice, self.forecast, self.findings, Grow(self.charts), self.runs, margin=12, spacing=10)
        self.lay_out(frame(left), frame(centre, "canvas"), self.preview, sides=(296, 320))

        self.hparams.edited.connect(control.change_setting)
        self.runs.picked.connect(self._show_runs)
        self.preview.samples_wanted.connect(self._show_samples)
        control.started.connect(self._refresh)
        for signal in (opened.changed, control.changed):
            signal.connect(self._refresh)
        control.progressed.connect(self._show_progress)

    @property
    def has_advice(self) -> bool:
        """Whether the user should see this page before a run starts."""
        return self._opened.project.data.source == NO_DATA or self.forecast.is_long(self.data.epoch_size)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        control = self._control
        project = self._opened.project
        if self.hparams.kind is not project.task.settings:
            self._swap_form(SettingsForm(project.task.settings))
        self.hparams.display(project.hparams)
        self.hparams.show_only(project.hparams.names_for(project.plan))
        show_text(self.notice, "" if control.job else control.refusal or control.failure)
        self.start.refresh()
        self.forecast.refresh(None if control.job or control.refusal else self.data.epoch_size)
        self.runs.refresh()
        self._show_runs()

    def _swap_form(self, form: SettingsForm) -> None:
        self._settings.replaceWidget(self.hparams, form)
        self.hparams.deleteLater()
        self.hparams = form
        form.edited.connect(self._control.change_setting)

    def _show_progress(self) -> None:
        job = self._control.job
        self._show_runs(in_turn=bool(job and not job.paused and job.latest.clock.seconds > 1))

    def _show_runs(self, in_turn: bool = False) -> None:
        if not self.isVisible():
            return
        runs, job = self.runs.shown, self._control.job
        in_front = next((run for run in runs if job and run.number == job.latest.number), runs[-1] if runs else None)
        self.charts.display(runs, runs[0] if runs else self._opened.project, in_turn)
        self.findings.display(runs[0].findings if len(runs) == 1 else ())
        self.runs.table.viewport().update()
        self.preview.display(in_front, in_front or self._opened.project)

    def _show_samples(self, run: Run, cell: int) -> None:
        dataset = self.data.dataset
        if dataset and dataset.schema == run.data and run.held_out:
            SamplesDialog(self, dataset, run.held_out, cell).show()
        else:
            self._opened.said.emit(f"Restore {run.name} first, to load its data.")
