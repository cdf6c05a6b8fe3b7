"""A text in which every character has a tint, and one is selected."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QFontDatabase, QMouseEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from explorer.widgets.theme import blend, theme

Tint = Callable[[int], float]
"""For a character's place: from −1, orange, to 1, blue."""


def shade(value: float) -> QColor:
    """The tint for a value from -1 to 1: its sign picks the colour, and its size the strength."""
    return blend("panel", "accent" if value > 0 else "contrast", 0.55 * min(1, abs(value)))


class TintedText(QPlainTextEdit):
    """A read-only text whose characters are tinted and can be picked."""

    picked = Signal(int)
    """How many characters lie up to the selected one, itself included."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName("The network's text")
        face = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        face.setPixelSize(15)
        self.setFont(face)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.text = ""
        self.tint: Tint = lambda _: 0
        self.offsets = [0]
        """Where each character starts. Qt counts an emoji as two."""
        self._painter = _Painter(self)
        self.cursorPositionChanged.connect(
            lambda: self.picked.emit(bisect_left(self.offsets, self.textCursor().position()))
        )
        theme.changed.connect(self._painter.rehighlight)

    def display(self, text: str) -> None:
        """A text that goes on from the one shown is only added to."""
        with QSignalBlocker(self):
            if not text.startswith(self.text):
                self.text, self.offsets = "", [0]
                self.clear()
            added, self.text = text[len(self.text) :], text
            self.offsets[-1:] = accumulate((1 + (ord(each) > 0xFFFF) for each in added), initial=self.offsets[-1])
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.insertPlainText(added)

    def paint_with(self, tint: Tint) -> None:
        self.tint = tint
        self._painter.rehighlight()

    def mark(self, place: int) -> None:
        selection = QTextEdit.ExtraSelection()
        cursor = QTextCursor(self.document())
        cursor.setPosition(self.offsets[max(0, place - 1)])
        cursor.setPosition(self.offsets[place], QTextCursor.MoveMode.KeepAnchor)
        selection.cursor = cursor
        selection.format.setBackground(theme.color("text"))
        selection.format.setForeground(theme.color("panel"))
        self.setExtraSelections([selection])
        self.ensureCursorVisible()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A click on the left half of a character means that character too."""
        super().mouseReleaseEvent(event)
        cursor = self.textCursor()
        if not cursor.hasSelection() and not cursor.atBlockEnd() and event.position().x() > self.cursorRect().left():
            self.moveCursor(QTextCursor.MoveOperation.NextCharacter)


class _Painter(QSyntaxHighlighter):
    def __init__(self, view: TintedText) -> None:
        super().__init__(view.document())
        self._view = view

    def highlightBlock(self, text: str) -> None:
        offsets, start, style = self._view.offsets, self.currentBlock().position(), QTextCharFormat()
        first = bisect_left(offsets, start)
        for place in range(first, min(first + len(text), len(offsets) - 1)):
            if abs(value := self._view.tint(place)) > 0.02:
                style.setBackground(shade(value))
                self.setFormat(offsets[place] - start, offsets[place + 1] - offsets[place], style)
