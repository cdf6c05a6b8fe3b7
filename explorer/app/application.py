"""The application object and its window, as the user left them."""

import logging
import sys

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, QSize, Qt
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from explorer.app.window import Window
from explorer.core.paths import ASSETS
from explorer.widgets.theme import theme

_USUAL_SIZE = QSize(1440, 900)


def make_application() -> QApplication:
    """The Qt application, with its name, icon and theme set."""
    # Torch's compiler, which we never use, crashes on loading once video has brought in the graphics driver's LLVM.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    logging.getLogger("torch.utils.flop_counter").disabled = True  # it would complain of the lack
    app = QApplication.instance() or QApplication(["nn-explorer"])
    assert isinstance(app, QApplication)
    app.setOrganizationName("nn-explorer")
    app.setApplicationName("nn-explorer")
    app.setDesktopFileName("nn-explorer")
    app.setWindowIcon(QIcon(str(ASSETS / "icons" / "app.svg")))
    app.setStyle("Fusion")
    theme.apply(str(QSettings().value("theme", "system")))
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply())
    return app


class _Opener(QObject):
    """On macOS, a file that is double-clicked arrives as an event."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._open = window.open
        if sys.platform == "darwin" and (app := QApplication.instance()):
            app.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._open(event.file())
        return isinstance(event, QFileOpenEvent)


def show_window() -> Window:
    """Makes and shows the window, at its last size and place if they were saved."""
    window = Window()
    geometry = QSettings().value("geometry")
    if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
        room = window.screen().availableSize()
        window.resize(room.boundedTo(_USUAL_SIZE))
        if room.height() < _USUAL_SIZE.height() + 60:  # or the title bar would push the status bar off the screen
            window.setWindowState(Qt.WindowState.WindowMaximized)
    _Opener(window)
    window.show()
    return window
