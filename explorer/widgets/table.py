"""A read-only table whose cells are worked out only when they come into view."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from explorer.widgets.painted import CENTRE, LEFT, RIGHT, draw_paragraph
from explorer.widgets.parts import tip
from explorer.widgets.theme import font, theme

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    def __init__(self, text_columns: int, help_by_column: Mapping[str, str]) -> None:
        super().__init__()
        self.count, self.columns = 0, list[str]()
        self.cells: Callable[[int], Sequence[str]] = lambda _: ()
        self.is_bold: Callable[[int], bool] = lambda _: False
        self._text_columns, self._help = text_columns, help_by_column
        self._bold = QFont()
        self._bold.setWeight(QFont.Weight.DemiBold)

    def rowCount(self, parent: _Index | None = None) -> int:
        return self.count

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.columns)

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.cells(index.row())[index.column()]
        if role == _Role.ToolTipRole and index.column() < self._text_columns:  # it may be cut short
            return tip(self.cells(index.row())[index.column()])
        if role == _Role.TextAlignmentRole:
            return self._alignment(index.column())
        return self._bold if role == _Role.FontRole and self.is_bold(index.row()) else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _Role.TextAlignmentRole:
            return self._alignment(section)
        if role == _Role.ToolTipRole:
            return tip(self._help.get(self.columns[section].lstrip("↓"), ""))
        return self.columns[section] if role == _Role.DisplayRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return LEFT if column < self._text_columns else RIGHT


class Table(QTableView):
    """A read-only table of text, whose rows can be selected."""

    picked = Signal(list)
    """The rows that the user selected."""

    def __init__(
        self, widths: Mapping[str, int], text_columns: int, hint: str = "", help_by_column: Mapping[str, str] = {}
    ) -> None:
        """`widths` are by column name. A column of width 0 shares what is left."""
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self._model = _Model(text_columns, help_by_column)
        self._hint, self._following = hint, False
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self._row_height = self.fontMetrics().height() + 6
        self.horizontalHeader().setHighlightSections(False)
        self.set_columns(list(widths.items()))
        theme.changed.connect(self._size_cells)
        self.selectionModel().selectionChanged.connect(self._announce)

    def set_columns(self, columns: Sequence[tuple[str, int]]) -> None:
        """Empties the table, and gives it columns of these names and widths."""
        self._model.beginResetModel()
        self._model.count, self._model.columns = 0, [name for name, _ in columns]
        self._model.endResetModel()
        self._widths = [width for _, width in columns]
        for section, width in enumerate(self._widths):
            mode = QHeaderView.ResizeMode.Fixed if width else QHeaderView.ResizeMode.Stretch
            self.horizontalHeader().setSectionResizeMode(section, mode)
        self._size_cells()

    def display(
        self, count: int, cells: Callable[[int], Sequence[str]], is_bold: Callable[[int], bool] = lambda _: False
    ) -> None:
        """Shows `count` rows, and stays scrolled as it was."""
        scrolled = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.count, self._model.cells, self._model.is_bold = count, cells, is_bold
        self._model.endResetModel()
        self.verticalScrollBar().setValue(scrolled)

    def highlight(self, rows: Iterable[int], scroll: bool = True) -> None:
        """Selects these rows without announcing it, and scrolls to them unless one is in view."""
        selection, rows = QItemSelection(), list(rows)
        for row in rows:
            selection.select(self._model.index(row, 0), self._model.index(row, self._model.columnCount() - 1))
        self._following = True
        self.selectionModel().select(selection, self.selectionModel().SelectionFlag.ClearAndSelect)
        self._following = False
        is_in_view = any(0 <= self.rowViewportPosition(row) < self.viewport().height() - 12 for row in rows)
        if scroll and rows and not is_in_view:
            self.scrollTo(selection.first().topLeft())

    def selected_rows(self) -> list[int]:
        return [index.row() for index in self.selectionModel().selectedRows()]

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._model.count:
            with QPainter(self.viewport()) as painter:
                draw_paragraph(painter, self.viewport().rect().toRectF(), self._hint, font(12), "muted", CENTRE)

    def _size_cells(self) -> None:
        self.verticalHeader().setDefaultSectionSize(round(self._row_height * theme.scale))
        self.horizontalHeader().setMinimumSectionSize(76 if theme.presenting else 52)
        for section, width in enumerate(self._widths):
            self.horizontalHeader().resizeSection(section, round(width * theme.scale))

    def _announce(self) -> None:
        if not self._following:
            self.picked.emit(self.selected_rows())
