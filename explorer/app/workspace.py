"""One open project: its three pages, and saving it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from explorer.app.editor.page import BuildPage
from explorer.app.guide import Guide
from explorer.app.safety.autosave import Autosave
from explorer.app.train.page import TrainPage
from explorer.app.train.sweep_dialog import SweepDialog
from explorer.app.transfers import Transfers
from explorer.core.errors import UserError, refusal_of
from explorer.core.jobs import Call
from explorer.core.lazy import Lazy
from explorer.project import file
from explorer.project.document import Document
from explorer.project.project import Project
from explorer.tools.compression.ui.dialog import CompressDialog
from explorer.widgets import dialogs, recent
from explorer.widgets.actions import Actions, Command
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import Page, PlayPage, Stack
from explorer.widgets.parts import Grow, column
from explorer.widgets.runner import Runner
from explorer.widgets.training_control import TrainingControl


class Workspace(QWidget):
    """One open project with its Build, Train and Play pages."""

    changed = Signal()
    """Something that the window shows or enables is different."""
    page_wanted = Signal(str)
    base_wanted = Signal(object)

    def __init__(self, document: Document, runner: Runner, actions: Actions) -> None:
        super().__init__()
        self.document = document
        self.opened = OpenProject(document, runner, self)
        self.training = TrainingControl(self.opened)
        self.transfers = Transfers(self.opened, self)
        self.build = BuildPage(self.opened, actions)
        self.train = TrainPage(self.opened, self.training, self.transfers, actions)
        self.autosave = Autosave(self.opened, self.training, lambda: self.play)
        self.guide: Guide | None = None
        self._actions, self._pages = actions, Stack()
        self._play_pages: dict[Lazy[type[PlayPage]], PlayPage] = {}
        for page in (self.build, self.train):
            self._pages.addWidget(page)
        self._layout = column(Grow(self._pages), spacing=0)
        self.setLayout(self._layout)
        for signal in (self.build.editor.changed, self.training.changed, self.train.runs.picked):
            signal.connect(self.changed)
        self.transfers.results_of = self._results_project
        self.training.started.connect(self._show_run)
        self.train.findings.layer_wanted.connect(self._show_layer)
        self.train.data.adopted.connect(lambda: self.page_wanted.emit("Train"))

    @property
    def unsaved(self) -> bool:
        return self.document.modified or self.training.job is not None

    @property
    def play(self) -> PlayPage:
        """The task's Play page, which is made when it is first wanted."""
        project = self.document.project
        if (kind := project.task.page_for(project.data)) not in self._play_pages:
            page = self._play_pages[kind] = kind.get()(self.opened, self.training, self._actions)
            page.wanted.connect(lambda: self.page_wanted.emit("Play"))
            page.predicted.connect(self._tell_guide)
            page.base_wanted.connect(self.base_wanted)
            self._pages.addWidget(page)
        return self._play_pages[kind]

    def page(self, name: str) -> Page:
        return {"Build": self.build, "Train": self.train}.get(name) or self.play

    def turn_to(self, name: str) -> None:
        self._pages.setCurrentWidget(self.page(name))

    def show_guide(self) -> None:
        self.guide = Guide(self.opened)
        self._layout.insertWidget(0, self.guide)

    def commands(self, page: str) -> dict[str, Command]:
        project, past, future = self.document.project, self.document.past, self.document.future
        busy = "A run is under way." if self.training.job else None
        no_pictures = Command(lambda: None, "This works with an image classifier.")
        commands = {
            "save": Command(self.save),
            "save_as": Command(lambda: self.save(ask=True)),
            "choose_folder": Command(self.train.data.choose_folder),
            "choose_file": Command(self.train.data.choose_file),
            "paste_text": Command(self.train.data.paste_text),
            "write": Command(lambda: None, "This works on the Play page of a text network."),
            "open_picture": no_pictures,
            "camera": no_pictures,
            "compress": Command(lambda: CompressDialog(self, self.opened).show(), refusal_of(project.require_usable)),
            "sweep": Command(lambda: SweepDialog(self, project, self.training).show(), busy or self.training.refusal),
            **self.play.global_commands(),
            **self.training.commands(),
            **self.transfers.commands(),
        }
        if page != "Train" and not self.training.job and self.train.has_advice:
            commands["new_run"] = Command(lambda: self.page_wanted.emit("Train"))
        if page == "Play":
            commands |= self.play.commands()
        if page != "Gallery":
            commands["undo"] = _travel("Undo", self.opened.undo, past[-1].label if past else None)
            commands["redo"] = _travel("Redo", self.opened.redo, future[-1].label if future else None)
        return commands | (self.build.commands() if page == "Build" else {})

    def take_dropped(self, paths: list[Path]) -> None:
        """What the Play page has no use for is data to train on."""
        if not self.play.take_dropped(paths):
            self.train.data.choose(str(paths[0]))

    def save(self, ask: bool = False) -> bool:
        path = self.document.path
        if path and not ask and self.document.changed_elsewhere:
            text = f"{path.name} has been changed by another window or program since it was opened here."
            answer = dialogs.ask(self, "Changed elsewhere", text, "Save under another name…", "Overwrite")
            if answer == "Cancel":
                return False
            ask = answer != "Overwrite"
        if ask or not path:
            path = dialogs.choose_target(self, "Save the project", self.document.name, file.KINDS)
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        project = self.document.project
        try:
            self.opened.runner.call(Call("Saving", lambda: file.save(project, path)))
        except file.Unopenable as error:
            dialogs.tell(self, "Not saved", str(error))
            return False
        except UserError as error:
            return dialogs.offer(self, "Not saved", str(error), "Save somewhere else…") and self.save(ask=True)
        self.document.mark_saved(project, path)
        self.autosave.catch_up()
        recent.remember(path)
        self.opened.changed.emit()
        self.opened.said.emit(f"Saved {path.name}." + (" The run under way is not in it." if self.training.job else ""))
        return True

    def may_close(self) -> bool:
        self.play.finish()
        if not self.unsaved:
            return True
        state = "is still training. Stop and save it" if self.training.job else "has unsaved changes. Save them"
        answer = dialogs.ask_to_save(self, f"{self.document.name} {state}?")
        if answer == QMessageBox.StandardButton.Save:
            self.training.stop_and_wait()
            return self.save()
        return answer == QMessageBox.StandardButton.Discard

    def wind_down(self) -> None:
        """Ends the recording and the run that are under way, and keeps both in the project."""
        self.play.finish()
        self.training.stop_and_wait()

    def release(self) -> None:
        self.autosave.close()
        self.stop_work()

    def stop_work(self) -> None:
        self.training.stop()
        for page in self._play_pages.values():
            page.stop()
        self.train.data.loading.drop()
        self.transfers.loading.drop()

    def _results_project(self) -> Project:
        """On the Train page, that of the selected run. Elsewhere, the one on the canvas."""
        is_on_train = self._pages.currentWidget() is self.train
        return self.train.runs.selected_project() if is_on_train else self.document.project

    def _tell_guide(self) -> None:
        if self.guide:
            self.guide.check(has_predicted=True)

    def _show_run(self) -> None:
        if not (self.play.isVisible() and self.play.shows_training):
            self.page_wanted.emit("Train")

    def _show_layer(self, key: str) -> None:
        self.page_wanted.emit("Build")
        self.build.editor.reveal(key)


def _travel(verb: str, run: Callable[[], None], label: str | None) -> Command:
    if label is None:
        return Command(run, f"There is nothing to {verb.lower()}.")
    return Command(run, text=f"{verb} {label[0].lower()}{label[1:]}")
