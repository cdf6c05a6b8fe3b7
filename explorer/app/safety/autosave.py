"""Keeps an open project's draft up to date, with the run and the recording that are under way."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from explorer.app.safety.drafts import Draft, Origin
from explorer.core.jobs import Call
from explorer.project.document import Document
from explorer.project.project import Project
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import PlayPage
from explorer.widgets.training_control import TrainingControl

INTERVAL_MS = 5000


class Autosave(QObject):
    """The timer that keeps one project's draft up to date."""

    def __init__(self, opened: OpenProject, control: TrainingControl, page: Callable[[], PlayPage]) -> None:
        super().__init__(opened)
        self._opened, self._control, self._page = opened, control, page
        self.draft = Draft()
        self._written: tuple[object, ...] | None = None
        self._is_busy = self._has_failed = False
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self.catch_up)
        self._timer.start()

    def take_over(self, draft: Draft) -> None:
        self.draft, self._written = draft, self._state()

    def catch_up(self) -> None:
        if self._is_busy or (state := self._state()) == self._written:
            return
        self._is_busy = True
        job = Call("", partial(self.draft.write, self._work_so_far() if state else None, self._origin()))
        self._opened.runner.submit(job, self, lambda _: self._succeed(state), self._fail, "drafts")

    def close(self) -> None:
        self._timer.stop()
        self.draft.discard()

    def leave_draft(self) -> None:
        """Writes the draft at once, and leaves it for the next launch. Call it when the workers have ended."""
        self._timer.stop()
        if self._state():
            self.draft.write(self._work_so_far(), self._origin())
            self.draft.release()
        else:
            self.draft.discard()

    def _origin(self) -> Origin:
        document = self._opened.document
        return Origin(document.name, document.path, document.stamp)

    def _state(self) -> tuple[object, ...] | None:
        """It differs whenever there is other work to keep."""
        document, job = self._opened.document, self._control.job
        under_way = job and job.as_if_stopped, self._page().pending
        return (document.project, document.stamp, *under_way) if document.modified or any(under_way) else None

    def _work_so_far(self) -> Project:
        project, job = self._page().with_pending(self._opened.project), self._control.job
        document = Document(project, "")
        if job and (run := job.as_if_stopped) and run.clock.steps:
            document.record(run)
        return document.project

    def _succeed(self, state: tuple[object, ...] | None) -> None:
        self._written, self._is_busy, self._has_failed = state, False, False
        if not self._state():  # it was saved meanwhile
            self.catch_up()

    def _fail(self, message: str) -> None:
        if message and not self._has_failed:
            self._opened.said.emit(f"Autosave is not working, so save your work yourself. {message}")
        self._is_busy, self._has_failed = False, True
