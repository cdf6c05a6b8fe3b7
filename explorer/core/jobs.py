"""Work that runs on a worker thread. Requests go in, immutable answers come out, and nothing live is shared."""

import ctypes
import platform
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any, NamedTuple

from explorer.core.errors import Cancelled, explaining

_MALLOC_OPTIONS = {-1: 512 << 20, -2: 64 << 20, -3: 32 << 20}
"""M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD."""


class Status(NamedTuple):
    """How far a job has come, and what it is doing."""

    fraction: float | None = None
    text: str = "waiting"


class Job[T]:
    """A piece of work for a worker thread, which can report its progress and be stopped."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.status = Status()
        self.future: Future[T] = Future()
        self.stopping = Event()

    def work(self) -> T:
        raise NotImplementedError

    def stop(self) -> None:
        self.stopping.set()
        self.future.cancel()

    def check(self) -> None:
        if self.stopping.is_set():
            raise Cancelled

    def report(self, fraction: float | None, text: str) -> None:
        self.check()
        self.status = Status(fraction, text)

    def result(self) -> T:
        """Waits for the answer, or raises what the work raised."""
        if self.future.cancelled():
            raise Cancelled
        return self.future.result()


class Call[T](Job[T]):
    """A job that is one function, which has no progress to report."""

    def __init__(self, title: str, function: Callable[[], T]) -> None:
        super().__init__(title)
        self._function = function

    def work(self) -> T:
        self.report(None, "")
        result = self._function()
        self.check()
        return result


class Worker:
    """One thread that takes jobs in turn."""

    def __init__(self, name: str, prepare: Callable[[], None] | None = None) -> None:
        self._thread = ThreadPoolExecutor(1, name, prepare)
        self._jobs: list[Job[Any]] = []

    def submit(self, job: Job[Any]) -> None:
        job.future = self._thread.submit(explaining()(job.work))
        self._jobs = [*(each for each in self._jobs if not each.future.done()), job]

    def close(self) -> None:
        for job in self._jobs:
            job.stop()
        self._thread.shutdown()


def prepare_for_training() -> None:
    """Sets torch and the allocator up for speed.

    It runs first on the training thread, since threads that torch has already started would miss it.
    """
    import torch

    # Values near zero are many times slower to compute with, and dying gradients are full of them.
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # It would hand each large tensor's memory back after every step, and fault it in again at the next.
        for option, size in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, size)
