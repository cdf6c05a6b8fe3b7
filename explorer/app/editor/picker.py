"""A pop-up list that narrows as the user types. It serves quick-add and Find."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from explorer.layers.layer import Family
from explorer.widgets.painted import swatch
from explorer.widgets.parts import column, named

_MOST_ROWS = 200


class Row[T](NamedTuple):
    """One choice in a picker."""

    text: str
    detail: str
    family: Family
    value: T


class Picker[T](QFrame):
    """A pop-up with a search field, whose choice is passed to `pick`."""

    def __init__(
        self, parent: QWidget, placeholder: str, search: Callable[[str], list[Row[T]]], pick: Callable[[T], None]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self._owner = parent
        self._search: Callable[[str], list[Row[Any]]] = search
        self._pick: Callable[[Any], None] = pick
        self._rows: list[Row[Any]] = []
        self.field = named(QLineEdit(placeholderText=placeholder), placeholder)
        self.list = named(QListWidget(), "Matches")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.field, self.list, margin=6, spacing=4))
        self.setFixedSize(290, 236)
        self.field.textChanged.connect(self._narrow)
        self.list.itemClicked.connect(self._choose)
        self._narrow("")

    def open_at(self, pixel: QPoint) -> None:
        """As near to that point of the parent as keeps it inside."""
        room = self._owner.size() - self.size()
        x, y = max(0, min(pixel.x(), room.width())), max(0, min(pixel.y(), room.height()))
        self.move(self._owner.mapToGlobal(QPoint(x, y)))
        self.show()
        self.field.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.list.keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        else:
            super().keyPressEvent(event)

    def _narrow(self, text: str) -> None:
        self._rows = self._search(text)[:_MOST_ROWS]
        self.list.clear()
        for row in self._rows:
            QListWidgetItem(swatch(row.family), f"{row.text}   {row.detail}".rstrip(), self.list)
        if not self._rows:
            QListWidgetItem("Nothing matches.", self.list).setFlags(Qt.ItemFlag.ItemIsEnabled)
        self.list.setCurrentRow(0)

    def _choose(self) -> None:
        if self._rows:
            self.close()
            self._pick(self._rows[self.list.currentRow()].value)
