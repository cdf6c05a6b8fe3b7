"""Leaving drafts when the system ends the application, and offering them back at the next launch."""

import logging
import signal
from datetime import datetime

from PySide6.QtCore import QCoreApplication, QTimer

from explorer.app.safety.drafts import Draft, claim_abandoned
from explorer.app.window import Window
from explorer.core.errors import UserError
from explorer.core.jobs import Call
from explorer.widgets import dialogs

RESTORE, DISCARD, LATER = "Restore", "Discard", "Ask next time"
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
_LOOK_AGAIN_MS = 50


def offer_recovery(window: Window) -> None:
    """Asks whether to restore, discard or leave any abandoned drafts, and does so."""
    if not (drafts := claim_abandoned()):
        return
    lines = (
        f"{each.origin.name}, from {datetime.fromtimestamp(each.path.stat().st_mtime):%d %b, %H:%M}" for each in drafts
    )
    text = "\n".join(["NN Explorer did not close properly. This unsaved work was kept:", "", *lines])
    answer = dialogs.ask(window, "Unsaved work", text, RESTORE, DISCARD, LATER)
    for draft in drafts:
        if answer == RESTORE:
            _restore(window, draft)
        elif answer == DISCARD:
            draft.discard()
        else:
            draft.release()


def _restore(window: Window, draft: Draft) -> None:
    try:
        window.add(window.runner.call(Call("Restoring", draft.read))).autosave.take_over(draft)
    except UserError as error:
        draft.release()
        dialogs.tell(window, "Not restored", str(error))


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
