"""Choosing the data, and a look at it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from explorer.app.train.data_look import DataLook
from explorer.app.train.table_choices import TableChoices
from explorer.core.errors import UserError
from explorer.core.wording import bytes_text
from explorer.data.dataset import NO_DATA, PASTED, RECORDED, Dataset
from explorer.data.games.rules import PREFIX
from explorer.data.reading import Reading
from explorer.data.schemas import MessageSchema, PairSchema, SeriesSchema, TableSchema, TextSchema
from explorer.data.sources import SOURCES, is_path, schema_of, title_of
from explorer.data.tables.points import DRAWN_CURVE, DRAWN_POINTS, schema_for
from explorer.project.fitting import with_data, with_dataset, with_pasted_text, with_recordings_as_data, with_task
from explorer.project.loading import FetchData
from explorer.project.project import Project
from explorer.training.registry import tasks_for
from explorer.widgets import dialogs
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import button, column, combo, label, show_text
from explorer.widgets.runner import Newest

_FILES = "Tables, texts and zips (*.csv *.tsv *.xlsx *.xls *.ods *.txt *.md *.zip);;All files (*)"
_READ_AS = {form.kind: form for form in (TableSchema, SeriesSchema, TextSchema, PairSchema, MessageSchema)}


class DataPanel(QWidget):
    """The panel in which the data and the task are chosen."""

    adopted = Signal()
    """A file or folder has been read and chosen, perhaps from another page."""

    def __init__(self, opened: OpenProject) -> None:
        super().__init__()
        self._opened = opened
        self._shown: object = None
        self.dataset: Dataset | None = None
        self.loading = Newest(opened.runner, self, "data")
        self._own = {
            "A file…": self.choose_file,
            "A folder…": self.choose_folder,
            "Paste a text…": self.paste_text,
            "A Gymnasium environment…": self._name_environment,
        }
        self.choice, self.read_as = combo("Data"), combo("Read it as")
        self.task = combo("Task")
        self.look, self.table, self.trouble = DataLook(opened), TableChoices(), label(role="problem", wrap=True)
        self.download = button("", self._load, "download-simple")
        self.locate = button("Locate…", self._locate, "folder-open")
        parts = (self.choice, self.read_as, self.task, self.table, self.look, self.trouble, self.download, self.locate)
        self.setLayout(column(label("Data", "heading"), *parts, spacing=6))

        for kind in _READ_AS:
            self.read_as.addItem(f"Read as {kind}", kind)
        self.choice.activated.connect(self._picked)
        self.read_as.activated.connect(self._read_again)
        self.task.activated.connect(self._choose_task)
        self.table.chosen.connect(lambda reading: self.choose(self._source, reading))
        opened.changed.connect(self._follow)
        opened.changed.connect(self._list_targets)
        opened.changed.connect(self._list_tasks)
        self._follow()
        self._list_tasks()

    @property
    def epoch_size(self) -> int | None:
        project = self._opened.project
        return project.task.epoch_size(project.plan, self.dataset) if self.dataset else None

    @property
    def _source(self) -> str:
        return self._opened.project.data.source

    def showEvent(self, event: QShowEvent) -> None:
        self._list_choices()
        self._follow()

    def choose(self, source: str, reading: Reading | None = None) -> None:
        if source in SOURCES and (schema := SOURCES[source].schema):
            self._opened.edit("Choose the data", partial(with_data, data=schema), refits=True)
        elif source in (DRAWN_POINTS, DRAWN_CURVE):
            self._opened.edit("Choose the data", partial(with_data, data=schema_for(source)), refits=True)
        elif source == RECORDED:
            self._opened.edit("Choose the data", with_recordings_as_data, refits=True)
        else:
            project = self._opened.project
            if source == project.data.source:  # choosing it again is how an edited file's schema is inferred again
                reading = reading or Reading.afresh(project.data)
            self.loading.submit(FetchData(source, project, reading), self._adopt, self._refuse)

    def choose_file(self) -> None:
        if path := dialogs.choose_file(self, "Choose a data file", _FILES):
            self.choose(str(path))

    def choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose a data folder"):
            self.choose(str(folder))

    def paste_text(self) -> None:
        if (text := dialogs.ask_for_text(self, self._opened.project.pasted)) is not None:
            self.take_text(text)

    def _name_environment(self) -> None:
        hint = "Its name, such as Acrobot-v1 or ALE/Freeway-v5"
        if name := dialogs.ask_for_line(self, "A Gymnasium environment", hint):
            self.choose(PREFIX + name)

    def take_text(self, text: str) -> None:
        if self._opened.edit("Paste a text", partial(with_pasted_text, text=text), refits=True):
            self.adopted.emit()

    def _picked(self) -> None:
        source, title = self.choice.currentData(), self.choice.currentText()
        self._list_choices()
        if source is None:
            self._own[title]()
        elif source != self._source or is_path(source):
            self.choose(source)

    def _read_again(self) -> None:
        form, task = _READ_AS[self.read_as.currentData()], self._opened.project.task
        self.choose(self._source, Reading(form, needs_labels=task.needs_labels))

    def _choose_task(self) -> None:
        self._opened.edit("Choose the task", partial(with_task, task=self.task.currentData()), refits=True)

    def _list_tasks(self) -> None:
        project = self._opened.project
        self.task.clear()
        for spec in tasks_for(project.data):
            self.task.addItem(spec.title, spec.id)
        self.task.setCurrentIndex(self.task.findData(project.task.id))
        self.task.setVisible(self.task.count() > 1)

    def _refuse(self, message: str) -> None:
        self._list_choices()
        self.table.display(None, [])
        self._list_targets()
        dialogs.tell(self, "Data not chosen", message)

    def _adopt(self, dataset: Dataset) -> None:
        self._shown = dataset.schema, None
        self._opened.edit("Choose the data", partial(with_dataset, dataset=dataset), refits=True)
        self._loaded(dataset)
        self.adopted.emit()

    def _locate(self) -> None:
        project, title = self._opened.project, f"Locate {title_of(self._source)}"
        path = dialogs.choose_file(self, title, "") if Path(self._source).suffix else dialogs.choose_folder(self, title)
        if path:
            self.loading.submit(FetchData(str(path), project, Reading.like(project.data)), self._relocate, self._refuse)

    def _relocate(self, dataset: Dataset) -> None:
        def moved(project: Project) -> Project:
            if replace(project.data, source=dataset.schema.source) != dataset.schema:
                raise UserError(
                    "That is not the same as the data that moved. To use it instead, choose it as new data."
                )
            return project.with_each_data(lambda data: dataset.schema if data == project.data else data)

        self._opened.edit("Locate the data", moved)

    def _follow(self) -> None:
        project, source = self._opened.project, self._source
        contents = project.data, _held(project).get(source)
        # Merely opening a project reads no file that it names.
        if contents == self._shown or ((source == RECORDED or is_path(source)) and not self.isVisible()):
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
        project, current = self._opened.project, self._source
        held = [source for source, contents in _held(project).items() if contents]
        self.choice.clear()
        for name, source in sorted(SOURCES.items(), key=lambda each: schema_of(each[0]).kind != project.data.kind):
            size = f" ({bytes_text(source.bytes_to_fetch)})" if source.bytes_to_fetch else ""
            self.choice.addItem(source.title + size, name)
        for other in dict.fromkeys([current, *held]):
            if other not in SOURCES:
                self.choice.addItem(title_of(other), other)
        self.choice.insertSeparator(self.choice.count())
        self.choice.addItems(list(self._own))
        self.choice.setCurrentIndex(self.choice.findData(current))
        self.read_as.setCurrentIndex(self.read_as.findData(project.data.kind))
        self.read_as.setVisible(is_path(current) and project.data.kind in _READ_AS and not Path(current).is_dir())

    def _list_targets(self) -> None:
        project = self._opened.project
        outputs = [step.path for step in project.plan.outputs if not step.output.auxiliary]
        self.table.display(self.dataset, outputs or ["output"], "Predict" if project.task.needs_labels else "Set aside")

    def _display(self, dataset: Dataset | None, trouble: str = "") -> None:
        named, waiting = SOURCES.get(self._source), self.loading.job is not None
        self.dataset = dataset
        to_fetch = named.bytes_to_fetch if named else 0
        hint = "Loading…" if waiting else "Not on this computer yet." if to_fetch else "Choose data above."
        self.look.display(dataset, hint)
        self._list_targets()
        show_text(self.trouble, trouble)
        self.download.setText(f"Download {bytes_text(to_fetch)}")
        self.download.setVisible(bool(to_fetch) and not waiting)
        self.locate.setVisible(is_path(self._source) and not waiting and not Path(self._source).exists())


def _held(project: Project) -> dict[str, object]:
    """The data that lives in the project itself, by source."""
    recordings = project.recordings if project.recordings.count else None
    return {
        RECORDED: recordings,
        PASTED: project.pasted,
        DRAWN_POINTS: project.drawing.points,
        DRAWN_CURVE: project.drawing.curve,
    }
