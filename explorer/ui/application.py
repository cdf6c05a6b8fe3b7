"""The application object and its window, as the user left them."""

from PySide6.QtCore import QByteArray, QSettings, QSize
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from explorer.paths import ASSETS
from explorer.ui.theme import theme
from explorer.ui.window import Window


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
        window.resize(window.screen().availableSize().boundedTo(QSize(1440, 900)))
    window.show()
    return window
