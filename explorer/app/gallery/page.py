"""The Gallery page."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QListWidget, QWidget

from explorer.app.gallery.cards import Cards
from explorer.app.gallery.chart import AXES, Chart
from explorer.app.gallery.details import Details
from explorer.app.gallery.starters import STARTERS, Welcome
from explorer.interop.catalog import CATALOG
from explorer.widgets import parts
from explorer.widgets.page import Page
from explorer.widgets.parts import STRETCH, Grow, aside, button, clear, column, frame, label, named, row, tabs, tip
from explorer.widgets.recent import recent_files
from explorer.widgets.theme import fix_height

_ALL = "All networks"


class GalleryPage(Page):
    """The presets as cards or a chart, with a search and the details of the selected one."""

    chosen = Signal(str, bool)
    """A catalog name or a file, and whether to download its weights."""
    compared = Signal(str)
    started = Signal(str)
    """The action that a starter card stands for."""

    def __init__(self) -> None:
        super().__init__()
        self.search = parts.search_box("Search networks")
        self.families = named(QListWidget(), "Families")
        self.families.addItems([_ALL, *dict.fromkeys(entry.family for entry in CATALOG.values())])
        self.families.setCurrentRow(0)
        fix_height(self.families, self.families.count() * (self.fontMetrics().height() + 9) + 4)
        self.welcome, self.cards = Welcome(), Cards()
        self.chart, self.details = Chart(), Details()
        self.views = tabs({"Cards": self.cards, "Chart": self._chart_with_controls()})
        self.recent = column(spacing=0)
        left = column(self.search, self.families, label("Recent files", "heading"), self.recent, STRETCH, margin=12)
        centre = column(self.welcome, Grow(self.views), margin=8)
        self.lay_out(frame(left), frame(centre, "canvas"), self.details, sides=(220, 330))

        self.welcome.chosen.connect(self.started)
        self.search.textChanged.connect(self._filter)
        self.families.currentRowChanged.connect(self._filter)
        self.cards.currentRowChanged.connect(lambda: self.details.display(self.cards.chosen))
        self.cards.itemActivated.connect(lambda: self._open())
        self.search.returnPressed.connect(self._open)
        self.details.opened.connect(self._open)
        self.details.compared.connect(lambda: self.compared.emit(self.details.name))
        self.details.shown.connect(self.chart.choose)
        self.chart.picked.connect(self.details.display)
        self._filter()

    def showEvent(self, event: QShowEvent) -> None:
        self.details.display(self.details.name)  # weights may have been downloaded meanwhile
        clear(self.recent)
        for path in recent_files():
            link = button(path.stem, partial(self.chosen.emit, str(path), False), "file", role="link")
            link.setToolTip(tip(str(path)))
            link.setMinimumWidth(40)
            self.recent.addWidget(link)
        if not self.recent.count():
            self.recent.addWidget(aside("Projects that you save appear here."))

    def _filter(self) -> None:
        words, family = self.search.text().lower().split(), self.families.currentItem().text()

        def has_words(*texts: object) -> bool:
            return all(word in " ".join(map(str, texts)).lower() for word in words)

        def is_named(name: str) -> bool:
            return has_words(name, (STARTERS.get(name) or CATALOG[name]).title)

        found = [
            name
            for name, entry in CATALOG.items()
            if family in (_ALL, entry.family)
            and has_words(name, entry.title, entry.year, entry.authors, entry.tagline, entry.idea)
        ]
        found.sort(key=lambda name: not is_named(name))
        one_per_card = {CATALOG[name].card: name for name in reversed(found)}.values()
        cards = [name for name in found if name in one_per_card]
        starters = [name for name, each in STARTERS.items() if family == _ALL and has_words(each.title, each.tagline)]
        self.cards.display(sorted([*starters, *cards], key=lambda name: not is_named(name)))
        self.chart.display(found)

    def _chart_with_controls(self) -> QWidget:
        self.axis = named(QComboBox(), "Plot against")
        self.axis.addItems(list(AXES))
        self.axis.currentTextChanged.connect(self.chart.plot_against)
        title, key = label("ImageNet top-5 error against", "heading"), label("Area shows parameters", "muted")
        layout = column(row(title, self.axis, STRETCH, key), Grow(self.chart), margin=14)
        return frame(column(frame(layout, "card"), margin=6), "canvas")

    def _open(self, download: bool = False) -> None:
        if self.details.name in STARTERS:
            self.started.emit(self.details.name)
        elif self.details.name:
            self.chosen.emit(self.details.name, download)
