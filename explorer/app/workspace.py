"""One open project: its three pages, and saving it."""

from collections.abc import Callable
from functools import partial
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
from explorer.data.dataset import Kind
from explorer.data.tables.points import PLAYGROUND
from explorer.project import file
from explorer.project.document import Document
from explorer.project.project import Project
from explorer.tasks.classification.ui.input_panel import WATCHABLE
from explorer.tasks.classification.ui.page import PlayPage
from explorer.tasks.forecasting.ui.page import SeriesPage
from explorer.tasks.reinforcement.ui.page import AgentPage
from explorer.tasks.tabular.ui.playground import PlaygroundPage
from explorer.tasks.tabular.ui.rows_page import RowsPage
from explorer.tools.compression.ui.dialog import CompressDialog
from explorer.widgets import dialogs, recent
from explorer.widgets.actions import Actions, Command
from explorer.widgets.asking import AskingPage
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import Page, Stack
from explorer.widgets.parts import column
from explorer.widgets.runner import Runner
from explorer.widgets.text.page import TextPage
from explorer.widgets.training_control import TrainingControl

_PLAYGROUND = "playground"
_PLAY_PAGES: dict[str, Callable[[OpenProject, TrainingControl, Actions], Page]] = {
    **{kind: partial(TextPage, kind=kind) for kind in Kind if kind.is_text},
    Kind.TABLE: RowsPage,
    Kind.SERIES: SeriesPage,
    Kind.GAME: AgentPage,
    _PLAYGROUND: PlaygroundPage,
}


class Workspace(QWidget):
    changed = Signal()
    """Something that the window shows or enables is different."""
    page_wanted = Signal(str)

    def __init__(self, document: Document, runner: Runner, actions: Actions) -> None:
        super().__init__()
        self.document = document
        self.opened = OpenProject(document, runner, self)
        self.training = TrainingControl(self.opened)
        self.transfers = Transfers(self.opened, self)
        self.build = BuildPage(self.opened, actions)
        self.train = TrainPage(self.opened, self.training, self.transfers, actions)
        self.play = PlayPage(self.opened, self.training, actions)
        self.autosave = Autosave(self.opened, self.training, self.play.teacher)
        self.guide: Guide | None = None
        self._actions, self._pages = actions, Stack()
        self._play_pages: dict[str, Page] = {}
        for page in (self.build, self.train, self.play):
            self._pages.addWidget(page)
        self._layout = column(self._pages, spacing=0)
        self.setLayout(self._layout)
        for signal in (self.build.editor.changed, self.training.changed, self.train.runs.picked):
            signal.connect(self.changed)
        self.transfers.results_of = self._results_project
        self.training.started.connect(self._show_run)
        self.train.findings.layer_wanted.connect(self._show_layer)
        self.train.data.adopted.connect(lambda: self.page_wanted.emit("Train"))
        self.play.input.used.connect(lambda: self.page_wanted.emit("Play"))

    @property
    def unsaved(self) -> bool:
        return self.document.modified or self.training.job is not None

    @property
    def play_page(self) -> Page:
        """The one that suits the data. All but that for pictures are made when they are first wanted."""
        data = self.document.project.data
        if data.kind is Kind.PICTURES:
            return self.play
        key = _PLAYGROUND if data.source in PLAYGROUND else data.kind
        if key not in self._play_pages:
            self._play_pages[key] = _PLAY_PAGES[key](self.opened, self.training, self._actions)
            self._pages.addWidget(self._play_pages[key])
        return self._play_pages[key]

    @property
    def text(self) -> TextPage | None:
        return page if isinstance(page := self.play_page, TextPage) else None

    def page(self, name: str) -> Page:
        return {"Build": self.build, "Train": self.train}.get(name) or self.play_page

    def turn_to(self, name: str) -> None:
        self._pages.setCurrentWidget(self.page(name))

    def show_guide(self) -> None:
        self.guide = Guide(self.opened, self.play.asker)
        self._layout.insertWidget(0, self.guide)
        self._layout.setStretch(1, 1)

    def commands(self, page: str) -> dict[str, Command]:
        past, future = self.document.past, self.document.future
        has_pictures = self.document.project.data.kind is Kind.PICTURES
        no_pictures = None if has_pictures else "This network is not for pictures."
        commands = {
            "save": Command(self.save),
            "save_as": Command(lambda: self.save(ask=True)),
            "choose_folder": Command(self.train.data.choose_folder),
            "choose_file": Command(self.train.data.choose_file),
            "paste_text": Command(self.train.data.paste_text),
            "write": Command(lambda: None, "This works on the Play page of a text network."),
            "open_picture": Command(self.play.input.choose_file, no_pictures),
            "camera": Command(self.play.input.toggle_camera, no_pictures),
            "compress": Command(
                lambda: CompressDialog(self, self.opened).show(), refusal_of(self.document.project.require_usable)
            ),
            "sweep": Command(
                self._ask_for_sweep, "A run is under way." if self.training.job else self.training.refusal
            ),
            **self.training.commands(),
            **self.transfers.commands(),
        }
        if page != "Train" and not self.training.job and self.train.has_advice:
            commands["new_run"] = Command(lambda: self.page_wanted.emit("Train"))
        if page == "Play" and self.text:
            commands |= self.text.commands()
        if page != "Gallery":
            commands["undo"] = _travel("Undo", self.opened.undo, past[-1].label if past else None)
            commands["redo"] = _travel("Redo", self.opened.redo, future[-1].label if future else None)
        return commands | (self.build.commands() if page == "Build" else {})

    def take_dropped(self, paths: list[Path], page: str) -> None:
        """Pictures and videos, and on the Play page tables, are asked about. Anything else is data to train on."""
        is_shown = paths[0].suffix.lower() in WATCHABLE or (paths[0].is_dir() and page == "Play")
        if is_shown and self.document.project.data.kind is Kind.PICTURES:
            self.play.take_dropped(paths)
        elif page == "Play" and isinstance(asking := self.play_page, AskingPage):
            asking.open_file(paths[0])
        else:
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
            path = dialogs.choose_target(
                self, "Save the project", self.document.name, {file.SUFFIX: "NN Explorer project"}
            )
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
        self.play.teacher.stop_recording()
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
        self.play.teacher.stop_recording()
        self.training.stop_and_wait()

    def release(self) -> None:
        self.autosave.close()
        self.stop_work()

    def stop_work(self) -> None:
        self.training.stop()
        self.play.feed.stop()
        for page in self.findChildren(TextPage):
            page.stop()
        self.play.teacher.teaching.drop()
        self.train.data.loading.drop()
        self.transfers.loading.drop()

    def _results_project(self) -> Project:
        """On the Train page, that of the selected run. Elsewhere, the one on the canvas."""
        return (
            self.train.runs.selected_project() if self._pages.currentWidget() is self.train else self.document.project
        )

    def _ask_for_sweep(self) -> None:
        SweepDialog(self, self.document.project, self.training).show()

    def _show_run(self) -> None:
        if not (self.isVisible() and isinstance(self._pages.currentWidget(), PlaygroundPage | AgentPage)):
            self.page_wanted.emit("Train")

    def _show_layer(self, key: str) -> None:
        self.page_wanted.emit("Build")
        self.build.editor.reveal(key)


def _travel(verb: str, run: Callable[[], None], label: str | None) -> Command:
    if label is None:
        return Command(run, f"There is nothing to {verb.lower()}.")
    return Command(run, text=f"{verb} {label[0].lower()}{label[1:]}")
