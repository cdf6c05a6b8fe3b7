"""Teaching: the classes, and the two ways to learn them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from explorer.core.jobs import Call
from explorer.core.naming import free_name
from explorer.core.wording import listing, plural
from explorer.data.images.recordings import Imported, Recordings, write_folders
from explorer.project import starting
from explorer.project.fitting import with_recordings_as_data
from explorer.tools.teaching.edits import with_class_renamed
from explorer.tools.teaching.teaching import ReadFolders
from explorer.tools.teaching.ui.class_row import ClassRow
from explorer.tools.teaching.ui.teacher import Teacher
from explorer.widgets import dialogs
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, allow, aside, button, clear, column, frame, label, row, scrolling
from explorer.widgets.training_control import TrainingControl


class TeachView(QWidget):
    """The list of classes to teach, with the buttons that train on them."""

    previewed = Signal(object)
    base_wanted = Signal(object)
    """A pretrained network should be opened with these recordings."""

    def __init__(self, opened: OpenProject, control: TrainingControl, teacher: Teacher) -> None:
        super().__init__()
        self._opened, self._control, self._teacher = opened, control, teacher
        self.rows: list[ClassRow] = []
        self._list = column()
        self.verdict, self.status = label(role="figure"), aside()
        self.verdict.setMinimumWidth(10)
        self.add = button("Add a class", self._add_class, "plus")
        self.full = button("Train the whole network", self._train_everything, "play")
        self.base = button("Teach a pretrained one", lambda: self.base_wanted.emit(teacher.recordings), role="primary")
        self._export = button("Export…", self._choose_export)
        tools = row(self.add, STRETCH, button("Import folders…", self._choose_import), self._export)
        classes = scrolling(frame(column(self._list, STRETCH)))
        self.setLayout(column(self.verdict, self.status, classes, tools, row(self.base, self.full), margin=14))
        for signal in (opened.changed, teacher.changed, control.changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self.show_verdict("")

    def hideEvent(self, event: QHideEvent) -> None:
        self._teacher.stop_recording()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and not self.isActiveWindow():
            self._teacher.stop_recording()  # the key's release will go to another window

    def import_folders(self, folder: Path) -> None:
        def merge(read: Imported) -> None:
            self._teacher.edit(
                "Import samples", lambda ours: (ours if ours.count else Recordings()).merged(read.recordings)
            )
            skipped = f"Skipped {plural(len(read.skipped), 'file')}: {listing(read.skipped, most=3)}"
            self._opened.said.emit(" ".join([*read.notes, skipped] if read.skipped else read.notes))

        self._opened.runner.submit(ReadFolders(folder, self._teacher.recordings), self, merge, lane="data")

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        teacher, trained = self._teacher, self._opened.project.trained
        if teacher.recordings.names != tuple(each.name for each in self.rows):
            self._make_rows()
        for each in self.rows:
            each.refresh()
        no_features, no_samples = teacher.lacks_features, teacher.lacks_samples
        if no_features:
            status = f"{no_features} Train it on your samples, or teach a pretrained network at once."
        elif not teacher.recordings.count:
            status = "Hold each class's button for a few seconds while you show it. Learning takes a moment."
        else:
            status = no_samples or ("Learning…" if teacher.teaching.job else f"{trained and trained.origin}.")
        self.status.setText(status)
        self.base.setVisible(bool(no_features))
        busy = "A run is under way." if self._control.job else None
        allow(self.full, no_samples or busy, "Trains every layer on these samples, with augmentation.")
        nothing = None if teacher.recordings.count else "Record some samples first."
        allow(self._export, nothing, "A folder for each class")

    def show_verdict(self, verdict: str) -> None:
        self.verdict.setText(f"It sees: {verdict}" if verdict else "Teach it your own classes")

    def _make_rows(self) -> None:
        clear(self._list)
        names = self._teacher.recordings.names
        self.rows = [ClassRow(self._teacher, name, number) for number, name in enumerate(names, 1)]
        for each in self.rows:
            each.renamed.connect(self._rename)
            each.previewed.connect(self.previewed)
            self._list.addWidget(each)

    def _rename(self, old: str, new: str) -> None:
        recordings = self._teacher.recordings
        if old in recordings.names:
            self._opened.edit(
                "Rename", lambda project: with_class_renamed(replace(project, recordings=recordings), old, new)
            )

    def _add_class(self) -> None:
        names = self._teacher.recordings.names
        self._teacher.edit("Add a class", lambda ours: ours.with_take(free_name(f"class {len(names) + 1}", names)))

    def _train_everything(self) -> None:
        self._opened.edit("Choose the data", with_recordings_as_data, refits=True)
        if refusal := self._control.refusal:
            self._opened.said.emit(refusal)
        else:
            self._control.start(starting.new_run)

    def _choose_import(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose a folder with one sub-folder per class"):
            self.import_folders(folder)

    def _choose_export(self) -> None:
        if parent := dialogs.choose_folder(self, "Choose where to put the samples"):
            opened, taken = self._opened, [each.name for each in parent.iterdir()]
            folder = parent / free_name(f"{opened.document.name} samples", taken)
            job = Call("Exporting", partial(write_folders, self._teacher.recordings, folder))
            opened.runner.submit(job, self, lambda _: opened.said.emit(f"Exported to {folder}."), lane="data")
