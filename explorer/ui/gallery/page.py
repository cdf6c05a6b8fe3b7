"""The Gallery page."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget

from explorer.catalog import CATALOG
from explorer.catalog.entry import Entry
from explorer.ui.gallery.cards import BLANK, Cards
from explorer.ui.gallery.details import Details
from explorer.ui.recent import recent_files
from explorer.ui.widgets.parts import STRETCH, Page, button, clear, column, frame, label, search_box, tip

_ALL = "All networks"


class GalleryPage(Page):
    chosen = Signal(str)
    """A catalog name or a file."""
    blank_chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.search = search_box("Search networks")
        self.families = QListWidget()
        self.families.addItems([_ALL, *dict.fromkeys(entry.family for entry in CATALOG.values())])
        self.families.setCurrentRow(0)
        self.families.setFixedHeight(self.families.count() * (self.fontMetrics().height() + 9) + 4)
        self.cards = Cards()
        self.details = Details()
        self.recent = column(spacing=0)
        left = column(self.search, self.families, label("Recent files", "heading"), self.recent, STRETCH, margin=12)
        self.lay_out(frame(left), frame(column(self.cards, margin=10), "canvas"), self.details, sides=(220, 330))

        self.search.textChanged.connect(self._filter)
        self.families.currentRowChanged.connect(self._filter)
        self.cards.currentRowChanged.connect(lambda: self.details.display(self.cards.chosen))
        self.cards.itemActivated.connect(self._open)
        self.search.returnPressed.connect(self._open)
        self.details.open.clicked.connect(self._open)
        self._filter()

    def showEvent(self, event: QShowEvent) -> None:
        clear(self.recent)
        for path in recent_files():
            link = button(path.stem, partial(self.chosen.emit, str(path)), "file", role="link")
            link.setToolTip(tip(str(path)))
            link.setMinimumWidth(40)
            self.recent.addWidget(link)
        if not self.recent.count():
            self.recent.addWidget(label("Projects that you save appear here.", "muted", wrap=True))

    def _filter(self) -> None:
        words, family = self.search.text().lower().split(), self.families.currentItem().text()

        def matches(entry: Entry) -> bool:
            text = f"{entry.name} {entry.title} {entry.year} {entry.authors} {entry.tagline} {entry.idea}".lower()
            return family in (_ALL, entry.family) and all(word in text for word in words)

        found = [entry.name for entry in CATALOG.values() if matches(entry)]
        self.cards.display(found if words or family != _ALL else [BLANK, *found])

    def _open(self) -> None:
        if self.details.name == BLANK:
            self.blank_chosen.emit()
        elif self.details.name:
            self.chosen.emit(self.details.name)
