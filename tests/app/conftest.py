"""The window's tests run on a display of their own: Xvfb where there is one, or else offscreen."""

import gc
import os
import shutil
import subprocess
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from explorer.app.application import make_application
from tests.app.user import User


@pytest.fixture(scope="session")
def qapp():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if shutil.which("Xvfb"):
        # It ends by itself when the last client goes, which is after Qt has shut down.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-terminate"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    return make_application()


@pytest.fixture
def user(qtbot, tmp_path):
    """Someone in front of a fresh window. A test that leaves a thread or a window behind fails."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    gc.disable()
    someone = User(qtbot)
    yield someone
    someone.leave()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    for thread in threading.enumerate():
        if thread.name == "capture":  # the window does not wait for a slow driver
            thread.join(timeout=10)
    assert not [
        thread.name
        for thread in threading.enumerate()
        if thread.name.startswith(("training", "data", "writing", "drafts", "quick", "capture"))
    ]
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
