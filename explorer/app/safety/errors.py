"""What the user sees of a failure that nobody foresaw."""

from types import TracebackType

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from explorer.core import log
from explorer.widgets.parts import STRETCH, aside, button, column, label, named, row


class ErrorReporter(QDialog):
    """The dialog that shows unexpected errors.

    There is only one, and it is not modal, so that a failure in every repaint cannot lock the user out.
    """

    _happened = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self._seen: set[str] = set()
        self.summary, self.details = label(wrap=True), named(QPlainTextEdit(readOnly=True), "Details")
        self.copy = button("Copy the details", lambda: QGuiApplication.clipboard().setText(self.details.toPlainText()))
        advice = aside("Your projects are still open. Save them, and restart if anything seems wrong.")
        buttons = row(self.copy, STRETCH, button("Close", self.close))
        self.setLayout(column(self.summary, advice, self.details, buttons, margin=16))
        self.resize(680, 380)
        self._happened.connect(self._display, Qt.ConnectionType.QueuedConnection)

    def hook(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        """Stands in for sys.excepthook, on any thread."""
        if error and (self.isHidden() or repr(error) not in self._seen):
            self._seen.add(repr(error))
            self._happened.emit(log.record(error))

    def _display(self, report: log.ErrorReport) -> None:
        self.summary.setText(report.summary)
        self.details.setPlainText(report.details)
        self.show()
