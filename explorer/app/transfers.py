"""Weights coming into an open project, and exports going out of it."""

import os
import re
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QWidget

from explorer.app.interpretation_dialog import InterpretationDialog
from explorer.core.errors import refusal_of
from explorer.core.jobs import Call, Job
from explorer.core.wording import bytes_text
from explorer.interop.checkpoints import FetchWeights, entry_with_weights, load_weights
from explorer.interop.export_file import FORMATS, export
from explorer.interop.export_folder import ExportResults, ExportScript, FolderExport
from explorer.project.interpretation import as_built, require_preprocessing
from explorer.project.project import Project, TrainedWeights
from explorer.project.starting import with_pretrained
from explorer.widgets import dialogs
from explorer.widgets.actions import Command
from explorer.widgets.open_project import OpenProject
from explorer.widgets.runner import Lane, Newest

WEIGHT_SUFFIXES = (".safetensors", ".pt", ".pth", ".ckpt", ".bin", ".tar")


class Transfers:
    """The commands that load weights into one project, and export it."""

    def __init__(self, opened: OpenProject, parent: QWidget) -> None:
        self._opened, self._parent = opened, parent
        self.loading = Newest(opened.runner, parent, "data")
        self.results_of: Callable[[], Project] = lambda: opened.project
        """The project whose results are exported. It raises UserError if there is none."""

    @property
    def download_size(self) -> str:
        """Such as ' (47 MB)', while the published weights have yet to be fetched."""
        entry = entry_with_weights(self._opened.project)
        size = entry.pretrained.bytes_to_fetch if entry and entry.pretrained else 0
        return f" ({bytes_text(size)})" if size else ""

    def commands(self) -> dict[str, Command]:
        refusal = None if entry_with_weights(self._opened.project) else "This network has no published weights."
        refusal = refusal or ("They are on their way." if self.loading.job else None)
        return {
            "pretrained": Command(self.fetch, refusal, f"Load pretrained weights{self.download_size}"),
            "load_weights": Command(self._choose_weights),
            "interpret": Command(self._interpret, refusal_of(lambda: require_preprocessing(self._opened.project))),
            "export": Command(self._choose_export),
            "export_results": self._folder_command(ExportResults, "results"),
            "export_script": self._folder_command(ExportScript, "training"),
        }

    def fetch(self, then: Callable[[Project], Project] = lambda project: project, on_opening: bool = False) -> None:
        """Weights that come with opening a network are no work of the user's, so they leave nothing to save."""
        document = self._opened.document

        def adopt(trained: TrainedWeights) -> None:
            untouched = on_opening and not document.modified
            self._adopt(trained, then)
            if untouched:
                document.start_afresh()
                self._opened.changed.emit()

        self.loading.submit(FetchWeights(document.project), adopt, self._fail)
        self._opened.changed.emit()

    def load_weights(self, path: Path) -> None:
        before = self._opened.project

        def adopt(loaded: Project) -> None:
            if self._opened.project is not before:  # it was edited meanwhile
                self.load_weights(path)
                return
            self._opened.edit("Load weights", lambda _: as_built(loaded), refits=True)
            self._opened.said.emit(f"Weights loaded. {loaded.origin}.")

        self.loading.submit(Call(path.name, partial(load_weights, before, path)), adopt, self._fail)

    def export_to(self, path: Path) -> None:
        job = Call(f"Exporting {path.name}", partial(export, self._opened.project, self._opened.document.name, path))
        self._export(job, "data")

    def export_folder(self, kind: type[FolderExport], noun: str, parent: Path) -> None:
        """Into a new folder there, named after the project."""
        name = self._opened.document.name
        stem = re.sub(r"[^\w.-]+", "-", f"{name} {noun}")
        folders = (parent / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
        job = kind(self._exported(kind), name, next(each for each in folders if not os.path.lexists(each)))
        self._export(job, "training" if job.is_random else "data")

    def _exported(self, kind: type[FolderExport]) -> Project:
        return self.results_of() if kind is ExportResults else self._opened.project

    def _export(self, job: Job[str], lane: Lane) -> None:
        failed = partial(dialogs.tell, self._parent, "Not exported")
        self._opened.runner.submit(job, self._parent, self._opened.said.emit, failed, lane)

    def _folder_command(self, kind: type[FolderExport], noun: str) -> Command:
        def choose() -> None:
            if parent := dialogs.choose_folder(self._parent, f"Where to put the new {noun} folder"):
                self.export_folder(kind, noun, parent)

        return Command(choose, refusal_of(lambda: kind.require_possible(self._exported(kind))))

    def _adopt(self, trained: TrainedWeights, then: Callable[[Project], Project]) -> None:
        self._opened.said.emit(f"Weights loaded. {trained.origin}.")
        self._opened.edit("Load weights", lambda project: then(with_pretrained(project, trained)), refits=True)

    def _fail(self, message: str) -> None:
        self._opened.changed.emit()
        dialogs.tell(self._parent, "No weights loaded", message)

    def _choose_weights(self) -> None:
        kinds = f"State dicts ({' '.join(f'*{suffix}' for suffix in WEIGHT_SUFFIXES)});;All files (*)"
        if path := dialogs.choose_file(self._parent, "Load weights", kinds):
            self.load_weights(path)

    def _interpret(self) -> None:
        InterpretationDialog(self._parent, self._opened).exec()

    def _choose_export(self) -> None:
        if path := dialogs.choose_target(self._parent, "Export", self._opened.document.name, FORMATS):
            self.export_to(path)
