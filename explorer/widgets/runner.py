"""The window's side of the worker threads. All that they do to Qt is to queue one signal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import shiboken6
from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal

from explorer.core.errors import Cancelled, UserError
from explorer.core.jobs import Job, Worker, prepare_for_training

Lane = Literal["training", "data", "writing", "drafts", "quick"]
"""Each has a thread, so that neither a run, a download nor a long text holds up an answer."""

_TICK_MS = 200


@dataclass(eq=False)
class _Pending:
    job: Job[Any]
    lane: Lane
    owner: QObject
    done: Callable[[Any], object]
    failed: Callable[[str], object] | None
    """Given the message, which is empty if the job was stopped."""


class Runner(QObject):
    """The worker threads, whose results it delivers on the window's thread."""

    ticked = Signal()
    """A few times a second while a long job runs, and when one starts or ends."""
    failed = Signal(str)
    _ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._workers = {lane: Worker(lane) for lane in get_args(Lane) if lane != "training"}
        self._workers["training"] = Worker("training", prepare_for_training)
        self._pending: list[_Pending] = []
        self.is_waiting = False
        self._tick = QTimer(self, interval=_TICK_MS)
        self._tick.timeout.connect(self.ticked)
        self._ended.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    @property
    def long_jobs(self) -> list[Job[Any]]:
        return [each.job for each in self._pending if each.lane != "quick" and each.job.title]

    @property
    def idle(self) -> bool:
        return not self._pending

    def submit[T](
        self,
        job: Job[T],
        owner: QObject,
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
        lane: Lane = "quick",
    ) -> None:
        """One of the callbacks is called on the window's thread, unless `owner` is gone by then."""
        self._workers[lane].submit(job)
        self._pending.append(_Pending(job, lane, owner, done, failed))
        job.future.add_done_callback(lambda _: self._ended.emit())
        self._pace()
        if lane != "quick":
            self.ticked.emit()

    def wait(self, job: Job[Any]) -> None:
        """Returns once a submitted job's callback has run. Meanwhile the window paints, but takes no input."""
        loop, timer = QEventLoop(), QTimer(interval=5)

        def look() -> None:
            self._collect()
            if all(each.job is not job for each in self._pending):
                loop.quit()

        timer.timeout.connect(look)
        timer.start()
        was_waiting, self.is_waiting = self.is_waiting, True
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        self.is_waiting = was_waiting
        timer.stop()

    def call[T](self, job: Job[T]) -> T:
        """Runs a job as if it were a function, without freezing the window."""
        self.submit(job, self, done=lambda _: None, failed=lambda _: None, lane="quick")
        self.wait(job)
        return job.result()

    def close(self) -> None:
        self._pending.clear()
        self._pace()
        for worker in self._workers.values():
            worker.close()

    def _collect(self) -> None:
        while finished := next((each for each in self._pending if each.job.future.done()), None):
            self._pending.remove(finished)
            self._pace()
            if shiboken6.isValid(finished.owner):
                self._deliver(finished)
            if finished.lane != "quick":
                self.ticked.emit()

    def _deliver(self, finished: _Pending) -> None:
        failed = finished.failed or self.failed.emit
        try:
            result = finished.job.result()
        except (Cancelled, UserError) as error:
            failed(str(error))
        except Exception as error:
            failed(f"Something unexpected went wrong: {error!r:.200}")
            raise
        else:
            finished.done(result)

    def _pace(self) -> None:
        if all(each.lane == "quick" for each in self._pending):
            self._tick.stop()
        elif not self._tick.isActive():
            self._tick.start()


class Newest:
    """A sender of jobs of which only the latest matters: submitting another drops the one before."""

    def __init__(self, runner: Runner, owner: QObject, lane: Lane = "quick") -> None:
        self._runner, self._owner, self._lane = runner, owner, lane
        self.job: Job[Any] | None = None

    def submit[T](self, job: Job[T], done: Callable[[T], object], failed: Callable[[str], object]) -> None:
        self.drop()
        self.job = job

        def if_newest(callback: Callable[[Any], object]) -> Callable[[Any], None]:
            def deliver(value: Any) -> None:
                if self.job is job:
                    self.job = None
                    callback(value)

            return deliver

        self._runner.submit(job, self._owner, if_newest(done), if_newest(failed), self._lane)

    def drop(self) -> None:
        if self.job:
            self.job.stop()
        self.job = None
