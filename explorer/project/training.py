"""A run as a job that can be watched, paused, stepped and steered."""

from __future__ import annotations

from collections.abc import Callable
from queue import SimpleQueue
from time import perf_counter
from typing import TYPE_CHECKING

from explorer.core.jobs import Job, Status
from explorer.core.wording import duration_text
from explorer.data.tables.points import PLAYGROUND
from explorer.graph.planner import plan
from explorer.graph.weights import Weights
from explorer.project.loading import load_as_chosen
from explorer.project.project import Project
from explorer.training.run import Run

if TYPE_CHECKING:
    from explorer.training.trainer import Trainer

_REPORT_SECONDS = 0.1
KEEP_SECONDS = 10
_PATIENCE_WHEN_WATCHED = 0.05
_PREVIEW_SECONDS = 0.5
_PREVIEW_SHARE = 0.03
"""Of the time, at most, on showing sample predictions."""
_SECONDS_PER_LAYER = 0.03
"""Between two rounds of layer statistics."""
_PLAYGROUND_SECONDS = 5
"""Its runs would be over before anyone could see them, so they are slowed by this much."""


class Train(Job[Run]):
    """A job that trains a run. Its result is the run as it ended, also when it was stopped."""

    def __init__(
        self, run: Run, project: Project, title: str = "Training", watched: bool = False, paused: bool = False
    ) -> None:
        super().__init__(title)
        self.latest, self._project = run, project
        self.paused = paused
        self.device_note = ""
        self.weights_now: Weights = {}
        """Of an agent that is being watched."""
        self.as_if_stopped: Run | None = None
        """The run as it was at most KEEP_SECONDS ago, to go on from after a crash."""
        self._watched, self._keeping_due = watched, perf_counter() + KEEP_SECONDS / 2
        self._commands: SimpleQueue[Callable[[Trainer], None]] = SimpleQueue()
        self._report_due = self._preview_due = self._statistics_due = self._paced = 0.0
        self._least_seconds = _PLAYGROUND_SECONDS if watched and run.data.source in PLAYGROUND else 0

    def pause(self, paused: bool = True) -> None:
        self.paused = paused
        self._commands.put(self._publish)

    def single_step(self) -> None:
        self.paused = True
        self._commands.put(self._step_and_show)

    def steer(self, **settings: object) -> None:
        """For those hyperparameters that may change during a run."""

        def change(trainer: Trainer) -> None:
            trainer.hparams = trainer.hparams.changed(**settings)

        self._commands.put(change)

    def stop(self) -> None:
        super().stop()
        self._commands.put(lambda _: None)

    def work(self) -> Run:
        from explorer.runtime.device import choose_device
        from explorer.training.trainer import Trainer

        self.report(None, "preparing")
        device = choose_device(self.latest.hparams.device, plan(self.latest.graph))
        self.device_note = device.note
        dataset = load_as_chosen(self.latest.data, self._project, self.report)
        self.check()
        return self._drive(Trainer(self.latest, dataset, device, self.check))

    def _drive(self, trainer: Trainer) -> Run:
        self._paced = trainer.progress
        self._start = trainer.progress, self.latest.clock.seconds
        self._publish(trainer)
        while not trainer.done and not self.stopping.is_set():
            if self.paused or not self._commands.empty():
                self._commands.get()(trainer)
                continue
            trainer.step()
            if (owed := (trainer.progress - self._paced) * self._least_seconds) > 0.01:
                self._paced = trainer.progress
                self.stopping.wait(owed)
            if perf_counter() >= self._report_due:
                self._publish(trainer)
        self.status = Status(trainer.progress, "scoring")
        return trainer.finish(_PATIENCE_WHEN_WATCHED) if self._watched else trainer.finish()

    def _step_and_show(self, trainer: Trainer) -> None:
        trainer.wants_statistics = True
        trainer.step()
        self._preview_due = 0
        self._publish(trainer)

    def _publish(self, trainer: Trainer) -> None:
        began = perf_counter()
        with_preview = self._watched and began >= self._preview_due
        self.latest = trainer.report(with_preview)
        if with_preview and not self.latest.task.has_epochs:
            self.weights_now = trainer.task.network.snapshot()
        if began >= self._keeping_due or self.paused:
            self.as_if_stopped, self._keeping_due = trainer.as_it_stands("stopped"), began + KEEP_SECONDS
        now = perf_counter()
        self._report_due = now + _REPORT_SECONDS
        if with_preview:
            pause = 0 if self._least_seconds else max(_PREVIEW_SECONDS, (now - began) / _PREVIEW_SHARE)
            self._preview_due = now + pause
        if self._watched and now >= self._statistics_due:
            trainer.wants_statistics = True
            self._statistics_due = now + max(_PREVIEW_SECONDS, len(trainer.task.network.steps) * _SECONDS_PER_LAYER)
        self.status = Status(trainer.progress, self._describe(trainer))

    def _describe(self, trainer: Trainer) -> str:
        clock = self.latest.clock
        epoch = f"epoch {clock.samples / trainer.task.epoch_size:.1f}" if self.latest.task.has_epochs else ""
        parts = [f"step {clock.steps:,}", trainer.phases.title or epoch]
        gained, spent = trainer.progress - self._start[0], clock.seconds - self._start[1]
        if self.paused:
            parts.append("paused")
        elif gained > 0:
            left = (1 - trainer.progress) * spent / gained
            parts += [f"{self.latest.samples_per_second:,.0f} samples/s", f"{duration_text(left)} left"]
        return " · ".join(filter(None, parts))
