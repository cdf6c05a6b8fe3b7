"""A passing message over the bottom of the window."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

_WIDEST = 620


class Toast(QLabel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.hide()
        self.setProperty("role", "toast")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)

    def say(self, text: str) -> None:
        if not text or not (parent := self.parentWidget()):
            return
        self.setText(text)
        self.ensurePolished()
        width = min(_WIDEST, self.fontMetrics().horizontalAdvance(text) + 44)
        height = self.heightForWidth(width)
        self.setGeometry((parent.width() - width) // 2, parent.height() - height - 44, width, height)
        self.show()
        self.raise_()
        self._timer.start(2500 + 45 * len(text))
