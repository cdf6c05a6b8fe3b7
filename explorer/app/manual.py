"""The manual, in a window of its own."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from explorer.core.paths import MANUAL
from explorer.widgets.parts import Dialog, frame, named, row


class Manual(Dialog):
    """The manual's pages by title, beside the one that is open. It needs no browser and no connection."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "NN Explorer manual")
        self._pages = sorted(MANUAL.glob("*.md"), key=lambda page: (page.stem != "window", _title(page)))
        self.contents, self.text = named(QListWidget(), "Pages"), named(QTextBrowser(openExternalLinks=True), "Page")
        self.contents.setFixedWidth(270)
        self.setLayout(row(frame(row(self.contents, self.text, margin=14, spacing=18))))
        self.contents.ensurePolished()  # or its rows are spaced without their padding
        self.contents.addItems(list(map(_title, self._pages)))
        self.resize(1080, 680)
        self.contents.currentRowChanged.connect(self._open)
        self.text.sourceChanged.connect(self._follow_link)
        self.contents.setCurrentRow(0)

    def _open(self, index: int) -> None:
        self.text.setSource(QUrl.fromLocalFile(self._pages[index]))

    def _follow_link(self, link: QUrl) -> None:
        if (page := MANUAL / link.fileName()) in self._pages:
            self.contents.setCurrentRow(self._pages.index(page))


def _title(page: Path) -> str:
    return page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
