"""The grid of cards."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from explorer.app.gallery.starters import STARTERS
from explorer.app.gallery.thumbnail import draw_thumbnail
from explorer.core.wording import count_text
from explorer.interop.catalog import CATALOG
from explorer.widgets.painted import RIGHT, draw_box, draw_paragraph, draw_text
from explorer.widgets.theme import font, theme

_NARROWEST, _HEIGHT = 236, 196
_NAME = Qt.ItemDataRole.UserRole


class Cards(QListWidget):
    """A grid with a card for each preset and starter."""

    def __init__(self) -> None:
        super().__init__()
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(24)
        self.setItemDelegate(_Card(self))
        self.setMouseTracking(True)
        self.setAccessibleName("Networks")
        theme.changed.connect(self._size_cards)

    @property
    def chosen(self) -> str | None:
        item = self.currentItem()
        return str(item.data(_NAME)) if item else None

    def display(self, names: list[str]) -> None:
        self.clear()
        for name in names:
            item = QListWidgetItem(CATALOG[name].card if name in CATALOG else STARTERS[name].title, self)
            item.setData(_NAME, name)
        self.setCurrentRow(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_cards()
        super().resizeEvent(event)

    def _size_cards(self) -> None:
        room = self.viewport().width() - 1
        self.setGridSize(QSize(room // max(1, int(room / theme.scale) // _NARROWEST), round(_HEIGHT * theme.scale)))


class _Card(QStyledItemDelegate):
    def __init__(self, cards: Cards) -> None:
        super().__init__(cards)
        self._cards = cards

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return self._cards.gridSize()

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(option.rect.topLeft())
        painter.scale(theme.scale, theme.scale)
        card = QRectF(QPointF(), option.rect.size().toSizeF() / theme.scale).adjusted(6.5, 6.5, -6.5, -6.5)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        edge = "accent" if selected else "faint" if option.state & QStyle.StateFlag.State_MouseOver else "border"
        draw_box(painter, card, "panel", 10, edge, 2 if selected else 1)

        left, top, width = card.left() + 14, card.top(), card.width() - 28
        picture = QRectF(left, top + 14, width, 66)
        title, sentence = QRectF(left, top + 90, width, 20), QRectF(left, top + 113, width, 34)
        facts = QRectF(left, card.bottom() - 28, width, 18)
        if entry := CATALOG.get(index.data(_NAME)):
            draw_thumbnail(painter, picture, entry.untrained.plan)
            draw_text(painter, title.adjusted(0, 0, -36, 0), entry.card, font(14, bold=True))
            draw_text(painter, title, str(entry.year or ""), font(12), "muted", RIGHT)
            draw_paragraph(painter, sentence, entry.tagline, font(12), "muted")
            draw_text(painter, facts, f"{count_text(entry.untrained.plan.parameters)} parameters", font(11))
            draw_text(painter, facts, entry.readiness, font(11), "muted", RIGHT)
        else:
            starter = STARTERS[index.data(_NAME)]
            theme.icon(f"{starter.icon}-thin", "muted").paint(painter, picture.adjusted(0, 6, 0, -6).toRect())
            draw_text(painter, title, index.data(), font(14, bold=True))
            draw_paragraph(painter, sentence, starter.tagline, font(12), "muted")
        painter.restore()
