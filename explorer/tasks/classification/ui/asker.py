"""Keeps asking the network about the feed's newest picture, one question at a time."""

from collections import deque
from functools import lru_cache, partial
from statistics import median
from time import perf_counter
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from explorer.core.errors import refusal_of
from explorer.core.jobs import Call
from explorer.project.project import Project
from explorer.runtime.inspection import Probe
from explorer.widgets.feed import Feed
from explorer.widgets.open_project import OpenProject
from explorer.widgets.runner import Newest
from explorer.widgets.training_control import TrainingControl

if TYPE_CHECKING:
    from explorer.tasks.classification.predictor import Answer, PicturePredictor


class Asker(QObject):
    """The link from the feed to the network, which keeps the newest prediction."""

    changed = Signal()
    """There is a new answer, or a new reason for having none."""

    def __init__(self, opened: OpenProject, control: TrainingControl, feed: Feed) -> None:
        super().__init__(feed)
        self._opened, self._control, self._feed = opened, control, feed
        self.answer: Answer | None = None
        self.taken_at = 0.0
        """When the picture that was answered was taken."""
        self.reason = ""
        self.probe = Probe()
        self.awake = False
        self._timings = deque[tuple[float, float]](maxlen=30)
        self._asked: Project | None = None
        self._asking, self._stale = Newest(opened.runner, self), False
        self._predictor = lru_cache(maxsize=1)(_predictor)
        for signal in (feed.changed, opened.changed, control.changed):
            signal.connect(self.ask)
        feed.switched.connect(self._timings.clear)
        control.progressed.connect(self._follow_run)

    @property
    def project(self) -> Project:
        return self._control.playing

    @property
    def pace(self) -> tuple[float, float] | None:
        """Answers a second, and the seconds from a frame's arrival to its answer, over the last thirty."""
        if len(self._timings) < 2:
            return None
        times, delays = zip(*self._timings, strict=True)
        return (len(times) - 1) / (times[-1] - times[0]), median(delays)

    def look(self, probe: Probe) -> None:
        self.probe = probe
        self.ask()

    def ask(self) -> None:
        """What changes during a question is asked about next, so frames never queue up."""
        self._stale = True
        if not self.awake or self._asking.job:
            return
        self._stale = False
        project, picture, probe = self.project, self._feed.picture, self.probe
        self._asked = project
        if refusal := refusal_of(project.require_usable):
            self._settle("It predicts once the run has been validated." if self._control.job else refusal)
        elif picture:
            job = Call("", lambda: self._predictor(project)(picture, probe))
            self._asking.submit(job, partial(self._answered, self._feed.taken_at), self._settle)
        else:
            self._settle("Give it something to look at, on the left.")

    def _follow_run(self) -> None:
        if self.awake and self.project is not self._asked:
            self.ask()

    def _answered(self, taken_at: float, answer: Answer) -> None:
        self.taken_at = taken_at
        self._timings.append((perf_counter(), perf_counter() - taken_at))
        self._settle("", answer)

    def _settle(self, reason: str, answer: Answer | None = None) -> None:
        self.answer, self.reason = answer, reason
        self.changed.emit()
        if self._stale:
            self.ask()


def _predictor(project: Project) -> PicturePredictor:
    from explorer.tasks.classification.predictor import PicturePredictor

    return PicturePredictor(project)
