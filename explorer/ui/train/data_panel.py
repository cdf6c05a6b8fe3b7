"""Choosing the data, and a look at it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from explorer.data.dataset import NO_DATA, RECORDED, Dataset
from explorer.data.sources import SOURCES, is_folder, title_of
from explorer.engine.opening import FetchData
from explorer.errors import UserError
from explorer.project.fitting import with_data
from explorer.project.project import Project
from explorer.project.teaching import with_recordings_as_data
from explorer.ui import dialogs
from explorer.ui.open_project import OpenProject
from explorer.ui.runner import Newest
from explorer.ui.widgets.parts import button, column, label, show_text
from explorer.ui.widgets.picture_grid import PictureGrid, Tile
from explorer.wording import bytes_text, plural, shape_text

_FOLDER = "A folder of IDX files…"
_COLUMNS = 8


class DataPanel(QWidget):
    def __init__(self, opened: OpenProject) -> None:
        super().__init__()
        self._opened = opened
        self._shown: object = None
        self.epoch_size: int | None = None
        self.loading = Newest(opened.runner, self, "data")
        self.choice = QComboBox()
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.preview = PictureGrid(_COLUMNS, height=64)
        self.counts, self.trouble = label(role="muted", wrap=True), label(role="problem", wrap=True)
        self.download = button("", self._load, "download-simple")
        self.locate = button("Locate…", self._locate, "folder-open")
        parts = (self.choice, self.preview, self.counts, self.trouble, self.download, self.locate)
        self.setLayout(column(label("Data", "heading"), *parts, spacing=6))
        self.choice.activated.connect(self._picked)
        opened.changed.connect(self._follow)
        self._follow()

    @property
    def _source(self) -> str:
        return self._opened.project.data.source

    def showEvent(self, event: QShowEvent) -> None:
        self._list_choices()
        self._follow()

    def choose(self, source: str) -> None:
        if source in SOURCES:
            self._opened.edit("Choose the data", partial(with_data, data=SOURCES[source].choice), refits=True)
        elif source == RECORDED:
            self._opened.edit("Choose the data", with_recordings_as_data, refits=True)
        else:
            self.loading.submit(FetchData(source, self._opened.project), self._adopt, self._opened.said.emit)

    def choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose a folder of IDX files"):
            self.choose(str(folder))

    def _picked(self) -> None:
        source = self.choice.currentData()
        self._list_choices()
        if source is None:
            self.choose_folder()
        elif source != self._opened.project.data.source:
            self.choose(source)

    def _adopt(self, dataset: Dataset) -> None:
        self._shown = dataset.choice.source
        self._opened.edit("Choose the data", partial(with_data, data=dataset.choice), refits=True)
        self._loaded(dataset)

    def _locate(self) -> None:
        if folder := dialogs.choose_folder(self, f"Locate {title_of(self._source)}"):
            self.loading.submit(FetchData(str(folder), self._opened.project), self._relocate, self._opened.said.emit)

    def _relocate(self, dataset: Dataset) -> None:
        def moved(project: Project) -> Project:
            if replace(project.data, source=dataset.choice.source) != dataset.choice:
                raise UserError("That folder has other classes or another picture size than the data that moved.")
            return project.with_each_data(lambda data: dataset.choice if data == project.data else data)

        self._opened.edit("Locate the data", moved)

    def _follow(self) -> None:
        source = self._opened.project.data.source
        contents = self._opened.project.recordings if source == RECORDED else source
        if contents == self._shown or (source == RECORDED and not self.isVisible()):
            return
        self._shown = contents
        self.loading.drop()
        self._list_choices()
        if source == NO_DATA or (source in SOURCES and SOURCES[source].bytes_to_fetch):
            self._display(None)
        else:
            self._load()

    def _load(self) -> None:
        self.loading.submit(FetchData(self._source, self._opened.project), self._loaded, partial(self._display, None))
        self._display(None)

    def _loaded(self, dataset: Dataset) -> None:
        self._list_choices()
        self._display(dataset)
        self._opened.changed.emit()  # a run can now be estimated and, after a download, started

    def _list_choices(self) -> None:
        current = self._opened.project.data.source
        self.choice.clear()
        for name, source in SOURCES.items():
            size = f" ({bytes_text(source.bytes_to_fetch)})" if source.bytes_to_fetch else ""
            self.choice.addItem(source.title + size, name)
        for other in dict.fromkeys([current, *[RECORDED] * bool(self._opened.project.recordings.count)]):
            if other not in SOURCES:
                self.choice.addItem(title_of(other), other)
        self.choice.addItem(_FOLDER, None)
        self.choice.setCurrentIndex(self.choice.findData(current))

    def _display(self, dataset: Dataset | None, trouble: str = "") -> None:
        named, waiting = SOURCES.get(self._source), self.loading.job is not None
        self.epoch_size = dataset.train.size if dataset else None
        to_fetch = named.bytes_to_fetch if named else 0
        self.preview.hint = "Loading…" if waiting else "Not on this computer yet." if to_fetch else "Choose data above."
        self.preview.display([Tile(pixels) for pixels in dataset.train.images[: 2 * _COLUMNS]] if dataset else [])
        show_text(self.counts, _counts(dataset) if dataset else "")
        show_text(self.trouble, trouble)
        self.download.setText(f"Download {bytes_text(to_fetch)}")
        self.download.setVisible(bool(to_fetch) and not waiting)
        self.locate.setVisible(is_folder(self._source) and not waiting and not Path(self._source).is_dir())


def _counts(dataset: Dataset) -> str:
    test = f", {dataset.test.size:,} to test" if dataset.test else ""
    return (
        f"{plural(len(dataset.choice.labels), 'class')}, {shape_text(dataset.choice.shape)}. "
        f"{dataset.train.size:,} to train, {dataset.validation.size:,} to validate{test}."
    )
