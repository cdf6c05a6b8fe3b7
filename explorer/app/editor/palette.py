"""The searchable list that layers are dragged from."""

from collections.abc import Iterable
from itertools import groupby

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QDrag, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from explorer.app.editor import offers
from explorer.app.editor.items import BODY, Look, draw_node
from explorer.graph.model import Node
from explorer.widgets.painted import swatch
from explorer.widgets.parts import Pane, aside, column, named, search_box, tip
from explorer.widgets.theme import font, theme

_MOST_USED = ("Convolution", "ReLU", "Max pooling", "Flatten", "Dense")
_HINT = "Drag a layer onto the canvas."


class Palette(Pane):
    """The panel that lists the layers and blocks to add."""

    chosen = Signal(object)
    """An offer, to be added without dragging."""

    def __init__(self) -> None:
        super().__init__()
        self.search = search_box("Search layers")
        self.list = named(_List(), "Layers")
        self.setLayout(column(self.search, self.list, aside(_HINT), margin=10))
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        theme.changed.connect(self._narrow)
        self._narrow()

    def _narrow(self) -> None:
        self.list.clear()
        if text := self.search.text().strip():
            found = offers.search(text)
            self._add_section("" if found else "No layer matches", found)
            self.list.setCurrentRow(0)
            return
        self._add_section("Most used", [offers.OFFERS[title] for title in _MOST_USED])
        for family, members in groupby(offers.search(""), key=lambda offer: offer.family):
            self._add_section(family, members)

    def _add_section(self, heading: str, members: Iterable[offers.Offer]) -> None:
        if heading:
            self._add_heading(heading.upper())
        for offer in members:
            QListWidgetItem(swatch(offer.family), offer.title, self.list).setToolTip(tip(offer.explanation))

    def _add_heading(self, text: str) -> None:
        heading = QListWidgetItem(text, self.list)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setFont(font(10, bold=True))
        heading.setForeground(theme.color("muted"))
        heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
        heading.setSizeHint(QSize(40, 24))

    def _choose(self) -> None:
        if offer := self.list.offer:
            self.chosen.emit(offer)


class _List(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setDragEnabled(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)

    @property
    def offer(self) -> offers.Offer | None:
        item = self.currentItem()
        return offers.OFFERS.get(item.text()) if item else None

    def startDrag(self, supported: Qt.DropAction) -> None:
        if offer := self.offer:
            drag = QDrag(self)
            drag.setMimeData(offers.to_mime(offer))
            drag.setPixmap(self._picture(offer))
            drag.setHotSpot(QPoint(-10, -10))  # beside the cursor, so that the wire under it stays in view
            drag.exec(Qt.DropAction.CopyAction)

    def _picture(self, offer: offers.Offer) -> QPixmap:
        pixmap = QPixmap(BODY.size().toSize() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(theme.color("canvas"))
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-BODY.topLeft())
            draw_node(painter, Look(Node(offer.sample, ""), (), 0, troubled=False, selected=False))
        return pixmap
