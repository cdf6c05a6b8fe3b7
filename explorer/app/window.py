"""The main window: the page switch, a tab per project, and the menus."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QTabBar

from explorer.app.downloads_dialog import DownloadsDialog
from explorer.app.gallery.compare import Compare
from explorer.app.gallery.page import GalleryPage
from explorer.app.guide import blank
from explorer.app.looks import look_commands
from explorer.app.manual import Manual
from explorer.app.status_bar import StatusBar, Toast
from explorer.app.transfers import WEIGHT_SUFFIXES
from explorer.core.errors import UserError, explaining, refusal_of
from explorer.core.jobs import Call
from explorer.core.paths import ASSETS
from explorer.data.games.maze import MAZE
from explorer.data.images.recordings import Recordings
from explorer.data.tables.points import PLAYGROUND
from explorer.graph.summary import totals
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import entry_with_weights
from explorer.interop.opening import open_network
from explorer.interop.preset import Preset
from explorer.project import file
from explorer.project.comparing import with_network_of
from explorer.project.document import Document
from explorer.project.project import Project
from explorer.tools.teaching.teaching import FetchBase
from explorer.training.checks import require_trainable
from explorer.training.pace import Machine, warm_up
from explorer.widgets import dialogs, recent
from explorer.widgets.actions import PAGES, Actions, Command
from explorer.widgets.page import Stack, scrolling_if_cramped
from explorer.widgets.parts import STRETCH, button, column, frame, literal, row
from explorer.widgets.runner import Runner

if TYPE_CHECKING:
    from explorer.app.workspace import Workspace

_NO_PROJECT = "Open a network from the gallery first."


class Window(QMainWindow):
    """The application's one window, which holds the gallery and a workspace for each open project."""

    def __init__(self) -> None:
        super().__init__()
        self.page = "Gallery"
        self.workspaces: list[Workspace] = []
        self.runner = Runner(self)
        self.commands = Actions(self.menuBar(), self._commands)
        self.gallery = GalleryPage()
        self.status = StatusBar(self.runner)
        self.toast = Toast(self)
        self.page_buttons = {page: button(page, self.commands[page].trigger, role="page") for page in PAGES}
        self.tabs = QTabBar(tabsClosable=True, expanding=False, drawBase=False, elideMode=Qt.TextElideMode.ElideNone)
        self._stack = Stack()
        self.machine: Machine | None = None

        self._stack.addWidget(self.gallery)
        top = row(8, *self.page_buttons.values(), 20, self.tabs, STRETCH, spacing=2)
        pages = scrolling_if_cramped(self._stack)
        self.setCentralWidget(frame(column(frame(top, "top"), pages, spacing=0), role=""))
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for each in self.page_buttons.values():
            each.setCheckable(True)

        self.runner.failed.connect(self.toast.say)
        self.gallery.chosen.connect(self.open)
        self.gallery.details.refusal_to_swap = self._refusal_to_swap
        self.gallery.details.swapped_in.connect(self._swap_in)
        self.gallery.details.opened_with_data.connect(self._open_with_data)
        self.gallery.compared.connect(self.compare)
        self.gallery.started.connect(lambda action: self.commands[action].trigger())
        self.tabs.currentChanged.connect(self._refresh)
        self.tabs.tabBarClicked.connect(self._leave_gallery)
        self.tabs.tabCloseRequested.connect(lambda index: self.close_project(self.workspaces[index]))
        self.commands.about_to_run.connect(self._finish_typing)
        self.commands.ran.connect(self._refresh)
        self.gallery.search.setFocus()
        self._refresh()

    @property
    def workspace(self) -> Workspace | None:
        return self.workspaces[self.tabs.currentIndex()] if self.workspaces else None

    def start_torch(self) -> None:
        self.runner.submit(Call("", warm_up), self, self._torch_is_ready, lane="training")

    def open(self, name: str, download: bool = False) -> None:
        """A catalog name or a file. Published weights are loaded if they are here, or if asked for."""
        for index, workspace in enumerate(self.workspaces):
            if workspace.document.path == Path(name).resolve():
                self.tabs.setCurrentIndex(index)
                self._leave_gallery(index)
                return
        try:
            document = self.runner.call(Call("Opening", lambda: open_network(name)))
        except UserError as error:
            dialogs.tell(self, "Not opened", str(error))
            return
        if document.path:
            recent.remember(document.path)
        self.add(document, download)
        if name in CATALOG and (CATALOG[name].bundled or CATALOG[name].data.source in (*PLAYGROUND, MAZE)):
            self.show_page("Play")

    def open_to_teach(self, recordings: Recordings | None = None) -> None:
        def show(base: tuple[Project, str]) -> None:
            workspace = self.add(Document(base[0], "Taught"))
            workspace.play.teach(recordings)
            self.show_page("Play")
            self.toast.say(base[1])

        self.runner.submit(FetchBase(), self, show, lane="data")

    def add(self, document: Document, download: bool = False) -> Workspace:
        # The gallery can paint without it. Importing it on a worker instead would crash: Qt's types load lazily.
        from explorer.app.workspace import Workspace

        workspace = Workspace(document, self.runner, self.commands)
        workspace.changed.connect(self._refresh)
        workspace.page_wanted.connect(self.show_page)
        workspace.opened.said.connect(self.toast.say)
        workspace.train.forecast.alternative_wanted.connect(self._open_alternative)
        workspace.base_wanted.connect(self.open_to_teach)
        workspace.opened.machine = self.machine
        self.workspaces.append(workspace)
        self._stack.addWidget(workspace)
        self.tabs.setCurrentIndex(self.tabs.addTab(document.name))
        self.show_page("Build")
        entry = entry_with_weights(document.project)
        if entry and document.project is entry.project and (download or not workspace.transfers.download_size):
            workspace.transfers.fetch(on_opening=True)
        return workspace

    def close_project(self, workspace: Workspace) -> None:
        if self._may_close(workspace):
            index = self.workspaces.index(workspace)
            self.workspaces.remove(workspace)
            self.tabs.removeTab(index)
            self._stack.removeWidget(workspace)
            workspace.release()
            workspace.deleteLater()
            self._refresh()

    def import_model(self, name: str, pretrained: bool) -> None:
        # Building a model draws random numbers, so it waits its turn behind a run that must stay reproducible.
        job = Call(f"Importing {name}", partial(open_network, name, pretrained))
        self.runner.submit(job, self, self.add, partial(dialogs.tell, self, "Not imported"), "training")

    def compare(self, name: str | None = None) -> Compare:
        """Starts with that catalog network, or else with the open project, beside a well-known one."""
        projects = {
            f"{each.document.name} (tab {tab})": each.document.project for tab, each in enumerate(self.workspaces, 1)
        }
        current = list(projects)[self.tabs.currentIndex()] if projects else "AlexNet"
        first = CATALOG[name].title if name and name in CATALOG else current
        dialog = Compare(self, self.runner, projects, [first, "ResNet-18" if first != "ResNet-18" else "MobileNet v2"])
        dialog.show()
        return dialog

    def show_page(self, page: str) -> None:
        self.page = page
        self._refresh()
        if page == "Build" and self.workspace:
            self.workspace.build.canvas.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._finish_typing("quit")
        if not all(map(self._may_close, self.workspaces)):
            event.ignore()
            return
        QSettings().setValue("geometry", self.saveGeometry())
        for workspace in self.workspaces:
            workspace.release()
        self.runner.close()

    def terminate(self) -> list[str]:
        """Ends all work without a question, and leaves what is unsaved as drafts. Gives the reasons for any failure."""
        self._finish_typing("quit")
        for workspace in self.workspaces:
            workspace.training.stop()  # or one that waits would start when the one before it ends
        for workspace in self.workspaces:
            workspace.wind_down()
            workspace.stop_work()
        self.runner.close()
        failures = (refusal_of(explaining()(each.autosave.leave_draft)) for each in self.workspaces)
        return list(filter(None, failures))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        networks = [path for path in paths if path.suffix.lower() in (file.SUFFIX, ".onnx")]
        for path in networks:
            self.open(str(path))
        if networks or not paths:
            return
        if not self.workspace:
            self.toast.say(_NO_PROJECT)
        elif paths[0].suffix.lower() in WEIGHT_SUFFIXES:
            self.workspace.transfers.load_weights(paths[0])
        else:
            self.workspace.take_dropped(paths)

    def _commands(self) -> dict[str, Command]:
        workspace = self.workspace
        commands = {
            "new": Command(lambda: self.add(Document(blank(), "Untitled"))),
            "teach": Command(self.open_to_teach),
            "open": Command(self._choose_project),
            "import": Command(self._choose_model),
            "compare": Command(partial(self.compare, self.gallery.details.name if self.page == "Gallery" else None)),
            "quit": Command(self.close),
            "manual": Command(lambda: Manual(self).show()),
            "about": Command(self._about),
            "downloads": Command(lambda: DownloadsDialog(self, self.runner).show()),
            "first_game": Command(partial(self.open, "rps")),
            "first_text": Command(partial(self.open, "char-lstm")),
            "first_network": Command(lambda: self.add(Document(blank(), "My first network")).show_guide()),
            **look_commands(workspace.page(self.page) if workspace and self.page != "Gallery" else self.gallery),
            **{page: Command(partial(self.show_page, page)) for page in (PAGES if workspace else PAGES[:1])},
        }
        if workspace:
            alone = None if self.workspaces[1:] else "Only one project is open."
            commands |= workspace.commands(self.page) | {
                "close": Command(partial(self.close_project, workspace)),
                "next": Command(partial(self._turn_tabs, 1), alone),
                "previous": Command(partial(self._turn_tabs, -1), alone),
            }
        return commands

    def _refresh(self) -> None:
        workspace = self.workspace
        if not workspace:
            self.page = "Gallery"
        if workspace and self.page != "Gallery":
            workspace.turn_to(self.page)
            self._stack.setCurrentWidget(workspace)
        else:
            self._stack.setCurrentWidget(self.gallery)
        self.commands.refresh(otherwise="This works on the Build page." if workspace else _NO_PROJECT)
        for page, each in self.page_buttons.items():
            each.setChecked(page == self.page)
            each.setEnabled(self.commands[page].isEnabled())
            each.setToolTip(self.commands[page].toolTip())
        for index, other in enumerate(self.workspaces):
            if self.tabs.tabText(index) != (text := literal(other.document.name) + " •" * other.unsaved):
                self.tabs.setTabText(index, text)
        self.setWindowTitle(f"{workspace.document.name} – NN Explorer" if workspace else "NN Explorer")
        self.status.totals.setText(totals(workspace.document.project.plan) if workspace else "")
        wanted = workspace.document.project.hparams.device if workspace else "auto"
        if wanted != "auto":
            self.status.show_device(wanted.upper())
        elif self.machine:
            self.status.show_device(self.machine.auto.device, self.machine.note)

    def _may_close(self, workspace: Workspace) -> bool:
        if workspace.unsaved:  # so that the question is about what is on screen
            self.tabs.setCurrentIndex(index := self.workspaces.index(workspace))
            self._leave_gallery(index)
        return workspace.may_close()

    def _finish_typing(self, action: str) -> None:
        """A value that was typed but not entered counts, when the user goes on to save or train."""
        focused = QApplication.focusWidget()
        if focused and action in ("save", "save_as", "close", "quit", "new_run", "continue", "step"):
            focused.clearFocus()
            focused.setFocus()

    def _turn_tabs(self, by: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + by) % self.tabs.count())

    def _leave_gallery(self, tab: int) -> None:
        if tab >= 0 and self.page == "Gallery":
            self.show_page("Build")

    def _torch_is_ready(self, machine: Machine) -> None:
        self.machine = machine
        self.toast.say(machine.note)
        for workspace in self.workspaces:
            workspace.opened.machine = machine
            workspace.opened.changed.emit()
        self._refresh()

    def _refusal_to_swap(self, entry: Preset) -> str | None:
        if not self.workspace:
            return "Open a project and choose its data first."
        swapped = with_network_of(self.workspace.document.project, entry.untrained)
        misfit = refusal_of(lambda: require_trainable(swapped.plan, swapped.data, swapped.hparams))
        return misfit and f"It does not suit the data of {self.workspace.document.name}. {misfit}"

    def _open_with_data(self, action: str) -> None:
        self.open(self.gallery.details.name or "")
        self.show_page("Train")
        self.commands[action].trigger()

    def _swap_in(self) -> None:
        if self.workspace and (entry := CATALOG.get(self.gallery.details.name or "")):
            self.workspace.opened.edit(f"Use {entry.title}", partial(with_network_of, other=entry.project))
            self.workspace.build.canvas.fit()
            self.show_page("Train")

    def _open_alternative(self, project: Project) -> None:
        self.add(Document(project, project.catalog_name or "Untitled"))
        self.show_page("Train")

    def _choose_model(self) -> None:
        if answer := dialogs.ask_for_model(self):
            self.import_model(*answer)

    def _choose_project(self) -> None:
        if path := dialogs.choose_file(self, "Open a project", "Projects and ONNX models (*.nnx *.onnx)"):
            self.open(str(path))

    def _about(self) -> None:
        credits = (ASSETS / "CREDITS.txt").read_text(encoding="utf-8")
        text = f"NN Explorer {version('nn-explorer')}, under the MIT licence.\n\n{credits}"
        dialogs.tell(self, "About NN Explorer", text, QMessageBox.Icon.NoIcon)
