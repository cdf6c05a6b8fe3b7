"""Starting the application."""

import gc
import importlib
import os
import signal
import sys
import threading

from explorer.core.errors import UserError

_COLLECT_MS = 500


def launch(network: str | None = None) -> int:
    """Runs the window, with any network open in it, and gives the exit status."""
    gc.disable()  # left to itself, it may run on a worker and destroy Qt objects there, which crashes
    sys.setswitchinterval(0.001)  # the window waits this long for a busy worker, many times in each repaint
    if sys.platform == "win32":
        importlib.import_module("torch")  # it fails to load after Qt's copy of the C++ runtime
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & os.environ.keys():
        raise UserError("There is no display to open the window on. See 'nn-explorer --help' for what needs none.")
    from explorer.interop.opening import open_network

    document = open_network(network) if network else None
    try:
        from PySide6.QtCore import QTimer

        from explorer.app.application import make_application, show_window
        from explorer.app.safety.errors import ErrorReporter
        from explorer.app.safety.recovery import leave_drafts_on_signals, offer_recovery
    except ImportError as error:
        raise UserError(f"Qt cannot start: {error}. The README names the system libraries that it needs.") from None

    app = make_application()
    window = show_window()
    sys.excepthook = hook = ErrorReporter(window).hook
    threading.excepthook = lambda caught: hook(*caught[:3])
    app.processEvents()
    if document:
        window.add(document)
    window.start_torch()

    # The timer also gives Python the chance to notice signals.
    collector = QTimer(app, interval=_COLLECT_MS)
    collector.timeout.connect(lambda: _collect_garbage() if window.machine else None)
    collector.start()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    leave_drafts_on_signals(window)
    QTimer.singleShot(0, lambda: offer_recovery(window))
    return app.exec()


def _collect_garbage() -> None:
    """It is quick once torch has started, and its objects are frozen."""
    due = [generation for generation in range(3) if gc.get_count()[generation] > gc.get_threshold()[generation]]
    if due:
        gc.collect(max(due))
