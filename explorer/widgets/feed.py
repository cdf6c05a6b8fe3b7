"""The picture that the network is asked about: a still one, or the newest of a camera, a video or a folder."""

from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from threading import Event, Thread
from time import perf_counter

from PIL import Image
from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal

from explorer.core.errors import UserError
from explorer.data.images.pictures import Levels, open_picture

Deliver = Callable[[Image.Image], None]
Fail = Callable[[str], None]
Opener = Callable[[Deliver, Fail], Callable[[], None]]
"""Starts a source of frames, and gives what closes it."""

ALTERNATIVES = "You can open a video, a folder or pictures instead."
PATIENCE_MS = 6000
_SLIDE_MS = 100


class Feed(QObject):
    """The current picture, from a still or a live source."""

    changed = Signal()
    """There is a new picture."""
    switched = Signal()
    """A source started or stopped."""
    _arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.picture: Image.Image | None = None
        self.taken_at = 0.0
        self.is_camera = False
        self.trouble = ""
        self._capture: _Capture | None = None
        self._watchdog = QTimer(self, singleShot=True)
        self._watchdog.timeout.connect(self._give_up)
        self._arrived.connect(self._take_newest, Qt.ConnectionType.QueuedConnection)

    @property
    def is_live(self) -> bool:
        return self._capture is not None

    def show(self, picture: Image.Image | None) -> None:
        self.stop()
        self._set(picture, perf_counter())

    def start(self, opener: Opener, is_camera: bool = False) -> None:
        self.show(None)
        self.is_camera = is_camera
        self._capture = _Capture(opener, self._arrived.emit)
        self._watchdog.start(PATIENCE_MS)
        self.switched.emit()

    def stop(self, trouble: str = "") -> None:
        capture, self._capture, self.trouble = self._capture, None, trouble
        self._watchdog.stop()
        if capture:
            capture.close()
            self._set(None, perf_counter())
        self.switched.emit()

    def _set(self, picture: Image.Image | None, taken_at: float) -> None:
        self.picture, self.taken_at = picture, taken_at
        self.changed.emit()

    def _take_newest(self) -> None:
        if not self._capture:
            return
        if self._capture.failure:
            self.stop(f"{self._capture.failure} {ALTERNATIVES}" if self.is_camera else self._capture.failure)
        elif (newest := self._capture.newest) and newest[0] is not self.picture:
            self._watchdog.start(PATIENCE_MS)
            self._set(*newest)

    def _give_up(self) -> None:
        if not self.is_camera:
            self.stop("No pictures came from that file.")
        elif self.picture:
            self.stop(f"The camera has stopped sending pictures. Was it unplugged? {ALTERNATIVES}")
        else:
            self.stop(
                "The camera sends no pictures. Another program may be using it, or this one may not be allowed to. "
                + ALTERNATIVES
            )


class _Capture:
    """A source on a thread of its own, since a driver may block. It keeps only the newest frame."""

    def __init__(self, opener: Opener, notify: Callable[[], None]) -> None:
        self.newest: tuple[Image.Image, float] | None = None
        self.failure = ""
        self._notify, self._closing = notify, Event()
        self._thread = Thread(target=self._run, args=[opener], name="capture", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=0.25)

    def _run(self, opener: Opener) -> None:
        loop, timer = QEventLoop(), QTimer(interval=20)
        timer.timeout.connect(lambda: loop.quit() if self._closing.is_set() else None)
        timer.start()
        close = opener(self._deliver, self._fail)
        loop.exec()
        timer.stop()
        close()
        timer.timeout.disconnect()

    def _deliver(self, picture: Image.Image) -> None:
        self.newest = picture, perf_counter()
        self._announce()

    def _fail(self, reason: str) -> None:
        self.failure = reason
        self._announce()

    def _announce(self) -> None:
        if not self._closing.is_set():
            self._notify()


def open_pictures(paths: Sequence[Path], levels: Levels, deliver: Deliver, fail: Fail) -> Callable[[], None]:
    """Delivers the readable pictures in turn, round and round, and gives the function that stops it."""
    upcoming, timer = cycle(paths), QTimer(interval=_SLIDE_MS)

    def show_next() -> None:
        for _ in paths:
            try:
                return deliver(open_picture(next(upcoming), levels))
            except UserError:
                continue
        return fail("There are no pictures there that can be read.")

    timer.timeout.connect(show_next)
    timer.start()
    return timer.stop
