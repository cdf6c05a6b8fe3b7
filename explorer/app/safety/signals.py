"""Being told to end by the system, when nobody is there to answer a question."""

import logging
import signal

from PySide6.QtCore import QCoreApplication, QTimer

from explorer.app.window import Window

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
_LOOK_AGAIN_MS = 50


def leave_drafts_on_signals(window: Window) -> None:
    """Makes SIGTERM and SIGHUP end the application, with its unsaved work kept for the next launch."""

    def receive(number: int, _: object) -> None:
        for each in _SIGNALS:
            signal.signal(each, signal.SIG_IGN)  # closing a terminal sends several
        # A handler can interrupt any line, so the work waits for the event loop.
        QTimer.singleShot(0, lambda: terminate(number))

    def terminate(number: int) -> None:
        if window.runner.is_waiting:  # for a save, perhaps
            QTimer.singleShot(_LOOK_AGAIN_MS, lambda: terminate(number))
            return
        try:
            for failure in window.terminate():
                logging.getLogger(__name__).error(failure)
        finally:
            QCoreApplication.exit(128 + number)

    for each in _SIGNALS:
        if signal.getsignal(each) is not signal.SIG_IGN:  # as under nohup
            signal.signal(each, receive)
