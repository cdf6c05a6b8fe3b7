"""The application object and its window, as the user left them."""

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from explorer.paths import ASSETS
from explorer.ui.theme import theme
from explorer.ui.window import Window

_USUAL_SIZE = QSize(1440, 900)


def make_application() -> QApplication:
    app = QApplication.instance() or QApplication(["nn-explorer"])
    assert isinstance(app, QApplication)
    app.setOrganizationName("nn-explorer")
    app.setApplicationName("nn-explorer")
    app.setWindowIcon(QIcon(str(ASSETS / "icons" / "app.svg")))
    app.setStyle("Fusion")
    theme.apply(str(QSettings().value("theme", "system")))
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply())
    return app


def show_window() -> Window:
    window = Window()
    geometry = QSettings().value("geometry")
    if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
        room = window.screen().availableSize()
        window.resize(room.boundedTo(_USUAL_SIZE))
        if room.height() < _USUAL_SIZE.height() + 60:  # or the title bar would push the status bar off the screen
            window.setWindowState(Qt.WindowState.WindowMaximized)
    window.show()
    return window
