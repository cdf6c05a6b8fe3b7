"""Starting, steering and recording one project's runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from explorer.core.errors import refusal_of
from explorer.data.dataset import RECORDED
from explorer.data.games.maze import MAZE
from explorer.data.sources import SOURCES
from explorer.data.tables.points import PLAYGROUND
from explorer.project import starting
from explorer.project.comparing import sweep_projects
from explorer.project.fitting import with_fitted_head, with_recordings_as_data
from explorer.project.loading import load_data
from explorer.project.project import Project, TrainedWeights, project_of
from explorer.project.training import Train
from explorer.training.checks import require_trainable
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.run import Best, Run
from explorer.widgets.actions import Command
from explorer.widgets.open_project import OpenProject


class TrainingControl(QObject):
    """What starts, steers and records one project's runs."""

    changed = Signal()
    """A run started, paused, went on or ended."""
    started = Signal()
    progressed = Signal()

    def __init__(self, opened: OpenProject) -> None:
        super().__init__(opened)
        self._opened = opened
        self.jobs: list[Train] = []
        """The one under way, then those that wait."""
        self.sweep: list[int] = []
        """The numbers of the runs that were last started together."""
        self.failure = ""
        """Why the last run was refused or broke off."""
        self._steered = opened.project.hparams
        self._device_note = ""
        self._live: tuple[Best, Project] | None = None
        self._now: Project | None = None
        self._seen: Run | None = None
        self._checked: tuple[Project, str | None] | None = None
        opened.runner.ticked.connect(self._look)
        opened.changed.connect(self._follow_project)
        opened.changed.connect(self._inspect)
        self._inspect()

    @property
    def job(self) -> Train | None:
        return self.jobs[0] if self.jobs else None

    @property
    def refusal(self) -> str | None:
        """Why a run cannot start, as far as is known without trying."""
        project = self._opened.project
        if not self._checked or self._checked[0] is not project:
            self._checked = project, _untrainable(project)
        source = SOURCES.get(project.data.source)
        return self._checked[1] or ("Download the data first." if source and source.bytes_to_fetch else None)

    @property
    def playing(self) -> Project:
        """What Play uses. While a run is under way, that is its network with its best weights so far."""
        run = self.job.latest if self.job else None
        if not run or not run.best:
            return self._opened.project
        if not self._live or self._live[0] is not run.best:
            self._live = run.best, project_of(run)
        return self._live[1]

    @property
    def performing(self) -> Project:
        """An agent is shown as it is now, whether that is its best or not."""
        if not self.job or not (weights := self.job.weights_now):
            return self._opened.project
        if not self._now or self._now.weights is not weights:
            run = self.job.latest
            trained = TrainedWeights(weights, None, run.data, f"{run.name}, as it is at step {run.clock.steps:,}")
            self._now = Project(run.graph, run.data, run.hparams, trained)
        return self._now

    def commands(self) -> dict[str, Command]:
        job, project = self.job, self._opened.project
        if not job:
            idle = "No run is under way."
            fresh = None if project.weights else "There are no trained weights to go on from."
            first = starting.continued_run if project.weights else starting.new_run
            return {
                "new_run": Command(partial(self.start, starting.new_run), self.refusal),
                "continue": Command(partial(self.start, starting.continued_run), self.refusal or fresh),
                "pause": Command(self.stop, idle),
                "step": Command(lambda: self._step(self.start(first, paused=True)), self.refusal),
                "stop": Command(self.stop, idle),
            }
        return {
            "new_run": Command(self.stop, "Stop the run that is under way first."),
            "continue": Command(partial(self._pause, job, False), None if job.paused else "The run is under way."),
            "pause": Command(partial(self._pause, job, True), "The run is paused." if job.paused else None),
            "step": Command(partial(self._step, job)),
            "stop": Command(self.stop),
        }

    def start(self, first: Callable[[Project, int], Run], paused: bool = False) -> Train:
        project = self._made_ready()
        self._submit([(first(project, starting.next_number(project)), project)], paused)
        return self.jobs[0]

    def start_sweep(self, setting: str, values: str) -> None:
        """Raises if any of the runs could not start."""
        project = self._made_ready()
        trials = sweep_projects(project, setting, values)
        for each in trials.values():
            require_trainable(each.plan, each.data, each.hparams)
        numbered = enumerate(trials.items(), starting.next_number(project))
        self._submit([(replace(starting.new_run(each, number), note=note), each) for number, (note, each) in numbered])

    def change_setting(self, name: str, value: object) -> None:
        def edited(project: Project) -> Project:
            hparams = project.hparams.changed(**{name: value})
            return project if hparams == project.hparams else replace(project, hparams=hparams)

        is_changed = self._opened.edit(f"Change {name.replace('_', ' ')}", edited)
        if is_changed and self.job and name not in Hyperparameters.live:
            self._opened.said.emit("This applies from the next run.")

    def start_afresh(self) -> None:
        """For when the data has just been redrawn."""
        self.stop_and_wait()
        if not self.refusal:
            self.start(starting.new_run)

    def stop(self) -> None:
        for job in reversed(self.jobs):
            job.stop()

    def stop_and_wait(self) -> None:
        self.stop()
        for job in self.jobs[:]:
            self._opened.runner.wait(job)

    def _made_ready(self) -> Project:
        if self._opened.project.data.source == RECORDED:
            self._opened.edit("Follow the recorded classes", with_recordings_as_data, refits=True)
        self._opened.edit("Match the class count", with_fitted_head, refits=True)
        return self._opened.project

    def _submit(self, runs: list[tuple[Run, Project]], paused: bool = False) -> None:
        opened = self._opened
        self.jobs = [Train(run, project, opened.document.name, watched=True, paused=paused) for run, project in runs]
        self.failure, self._steered, self.sweep = "", opened.project.hparams, [run.number for run, _ in runs]
        for job in self.jobs:
            opened.runner.submit(job, self, partial(self._record, job), partial(self._fail, job), lane="training")
        self.changed.emit()
        self.started.emit()

    def _step(self, job: Train) -> None:
        job.single_step()
        self.changed.emit()

    def _pause(self, job: Train, paused: bool) -> None:
        job.pause(paused)
        self.changed.emit()

    def _record(self, job: Train, run: Run) -> None:
        self.jobs.remove(job)
        document = self._opened.document
        if run.clock.steps and len(self.sweep) > 1:
            document.project = document.project.with_run(run)
        elif run.clock.steps:
            self.failure = run.divergence if run.state == "diverged" else ""
            remark = document.record(run)
            self._opened.said.emit(self.failure or remark)
        self._judge_sweep()
        self._opened.changed.emit()
        self.changed.emit()

    def _fail(self, job: Train, message: str) -> None:
        self.jobs.remove(job)
        self.failure = message or self.failure
        self._judge_sweep()
        self.changed.emit()

    def _judge_sweep(self) -> None:
        if len(self.sweep) > 1 and not self.jobs:
            runs = [run for run in self._opened.project.runs if run.number in self.sweep]
            self._opened.said.emit(_outcome(runs, len(self.sweep)))

    def _look(self) -> None:
        if self.job and (note := self.job.device_note) and note != self._device_note:
            self._device_note = note
            self._opened.said.emit(note)
        if self.job and self.job.latest is not self._seen:
            self._seen = self.job.latest
            self.progressed.emit()
            if self._inspect():
                self._opened.statistics_changed.emit()

    def _inspect(self) -> bool:
        runs = self._opened.project.runs
        return self._opened.inspect(self.job.latest if self.job else runs[-1] if runs else None)

    def _follow_project(self) -> None:
        before, hparams = self._steered, self._opened.project.hparams
        # Another optimizer's rate may be a thousand times this one's, and applies only to the next run.
        is_alike = (hparams.task, hparams.optimizer) == (before.task, before.optimizer)
        if self.job and is_alike and len(self.sweep) == 1:
            changes = {name: now for name, now in hparams if name in hparams.live and now != getattr(before, name)}
            self._steered = hparams
            self.job.steer(**changes)


def _outcome(sweep: list[Run], trials: int) -> str:
    if (ended := sum(run.state != "stopped" for run in sweep)) < trials:
        return f"The sweep has no winner, since only {ended} of its {trials} runs reached their end."
    best = max(sweep, key=lambda run: run.best_score)
    verdict = f"{best.name} ({best.note}) did best on validation. Select it and press Restore to use it."
    return verdict if best.best else ""


def _untrainable(project: Project) -> str | None:
    """A wrong class count is no obstacle, since Start puts it right."""
    is_drawn = project.data.source in (*PLAYGROUND, MAZE)
    if is_drawn and (lack := refusal_of(partial(load_data, project.data.source, project))):
        return lack
    return refusal_of(lambda: require_trainable(with_fitted_head(project).plan, project.data, project.hparams))
