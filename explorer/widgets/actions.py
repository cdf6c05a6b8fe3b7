"""Every command of the window, declared once for menus, shortcuts and buttons."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenuBar

from explorer.widgets.parts import literal, tip
from explorer.widgets.theme import theme

_Key = QKeySequence.StandardKey

OFFERS = {
    "first_game": ("Play rock-paper-scissors", "hand-fist", "A trained network reads your hand through the webcam."),
    "first_text": ("Make it write", "pen-nib", "One that has read Shakespeare goes on from your words."),
    "first_network": (
        "Build your first network",
        "graduation-cap",
        "Seven short steps, and it reads your handwriting.",
    ),
}
"""Three things for a newcomer to try, by the name of their actions."""


class Command(NamedTuple):
    """What an action does in the window's present state."""

    run: Callable[[], object]
    refusal: str | None = None
    """Why it cannot be used now."""
    text: str | None = None
    checked: bool | None = None


class _Entry(NamedTuple):
    name: str
    text: str
    keys: tuple[str | _Key, ...] = ()
    icon: str = ""


_LINE = None
PAGES = ("Gallery", "Build", "Train", "Play")
PANELS = ("left", "middle", "right")
MENUS: dict[str, list[_Entry | None]] = {
    "&File": [
        _Entry("new", "New blank network", (_Key.New,), "file-plus"),
        _Entry("teach", "New network to teach", ("Ctrl+T",), "student"),
        _Entry("open", "Open…", (_Key.Open,), "folder-open"),
        _LINE,
        _Entry("save", "Save", (_Key.Save,), "floppy-disk"),
        _Entry("save_as", "Save as…", ("Ctrl+Shift+S",)),
        _LINE,
        _Entry("import", "Import from torchvision or timm…", ("Ctrl+I",)),
        _Entry("pretrained", "Load pretrained weights", (), "download-simple"),
        _Entry("load_weights", "Load weights from a file…"),
        _Entry("interpret", "Preprocessing and labels…", (), "image"),
        _LINE,
        _Entry("export", "Export…", ("Ctrl+E",), "export"),
        _Entry("export_results", "Export results…", ("Ctrl+Shift+E",), "package"),
        _Entry("export_script", "Export a training script…"),
        _Entry("compress", "Compress…", (), "archive"),
        _LINE,
        _Entry("downloads", "Downloads…", (), "cloud-arrow-down"),
        _LINE,
        _Entry("close", "Close project", ("Ctrl+W",)),
        _Entry("quit", "Quit", ("Ctrl+Q",)),
    ],
    "&Edit": [
        _Entry("undo", "Undo", (_Key.Undo,), "arrow-u-up-left"),
        _Entry("redo", "Redo", (_Key.Redo, "Ctrl+Shift+Z"), "arrow-u-up-right"),
        _LINE,
        _Entry("cut", "Cut", (_Key.Cut,), "scissors"),
        _Entry("copy", "Copy", (_Key.Copy,), "copy"),
        _Entry("paste", "Paste", (_Key.Paste,), "clipboard"),
        _Entry("duplicate", "Duplicate", ("Ctrl+D",)),
        _Entry("delete", "Delete", ("Del", "Backspace"), "trash"),
        _LINE,
        _Entry("select_all", "Select all", (_Key.SelectAll,)),
        _Entry("find", "Find a layer…", (_Key.Find,), "magnifying-glass"),
    ],
    "&Network": [
        _Entry("quick_add", "Add a layer…\tTab", (), "plus"),
        _Entry("fix", "Fix the problem", ("Ctrl+.",), "wrench"),
        _Entry("freeze", "Freeze", (), "snowflake"),
        _LINE,
        _Entry("group", "Group into a block", ("Ctrl+G",), "bounding-box"),
        _Entry("ungroup", "Ungroup", ("Ctrl+Shift+G",)),
        _Entry("repeat", "Repeat…", ("Ctrl+Shift+R",), "repeat"),
        _Entry("enter", "Go into the block", ("Ctrl+Down",)),
        _Entry("leave", "Leave the block", ("Ctrl+Up",)),
        _LINE,
        _Entry("arrange", "Lay out automatically", ("Ctrl+L",), "magic-wand"),
        _Entry("compare", "Compare…", ("Ctrl+K",), "columns"),
    ],
    "&Run": [
        _Entry("new_run", "New run", ("Ctrl+R",), "play"),
        _Entry("continue", "Continue", ("Ctrl+Return",), "fast-forward"),
        _Entry("pause", "Pause", ("F6",), "pause"),
        _Entry("step", "Step", ("F10",), "skip-forward"),
        _Entry("stop", "Stop", ("Shift+F5",), "stop"),
        _Entry("sweep", "Sweep…", ("Ctrl+Alt+R",), "flag"),
        _LINE,
        _Entry("choose_file", "Choose a data file…", (), "file-text"),
        _Entry("choose_folder", "Choose a data folder…", (), "folder"),
        _Entry("paste_text", "Paste a text to train on…"),
        _LINE,
        _Entry("write", "Write or translate", ("Ctrl+Shift+Return",), "pen-nib"),
        _Entry("open_picture", "Ask about a picture or video…", ("Ctrl+Shift+O",), "image"),
        _Entry("camera", "Turn the camera on or off", ("Ctrl+Shift+C",), "video-camera"),
    ],
    "&View": [
        *(_Entry(page, page, (f"Ctrl+{number}",)) for number, page in enumerate(PAGES, 1)),
        _Entry("next", "Next project", ("Ctrl+PgDown",)),
        _Entry("previous", "Previous project", ("Ctrl+PgUp",)),
        _LINE,
        _Entry("zoom_in", "Zoom in", (_Key.ZoomIn, "Ctrl+="), "magnifying-glass-plus"),
        _Entry("zoom_out", "Zoom out", (_Key.ZoomOut,), "magnifying-glass-minus"),
        _Entry("fit", "Fit the network in view", ("Ctrl+0",), "corners-out"),
        _LINE,
        _Entry("present", "Presentation mode", ("F11",)),
        *(_Entry(panel, f"Maximise the {panel} panel", (f"F{key}",)) for key, panel in enumerate(PANELS, 7)),
        _LINE,
        _Entry("system", "Follow the system's theme"),
        _Entry("light", "Light theme"),
        _Entry("dark", "Dark theme"),
    ],
    "&Help": [
        _Entry("manual", "Manual", ("F1",), "book-open"),
        _LINE,
        *(_Entry(name, title, (), icon) for name, (title, icon, _) in OFFERS.items()),
        _LINE,
        _Entry("about", "About NN Explorer", (), "info"),
    ],
}


class Actions(QObject):
    """The window's actions. `available` gives the present commands. An action without one is disabled."""

    about_to_run = Signal(str)
    ran = Signal()

    def __init__(self, menu_bar: QMenuBar, available: Callable[[], Mapping[str, Command]]) -> None:
        super().__init__(menu_bar)
        self._available = available
        self._actions: dict[str, tuple[QAction, _Entry]] = {}
        for title, entries in MENUS.items():
            menu = menu_bar.addMenu(title)
            for entry in entries:
                if entry:
                    menu.addAction(self._make(entry))
                else:
                    menu.addSeparator()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name][0]

    def refresh(self, otherwise: str) -> None:
        commands = self._available()
        for name, (action, entry) in self._actions.items():
            _, refusal, text, checked = commands.get(name) or Command(lambda: None, otherwise)
            title, _, hinted_key = (text or entry.text).partition("\t")
            keys = hinted_key or action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setText(literal(text or entry.text))
            action.setEnabled(not refusal)
            action.setCheckable(checked is not None)
            action.setChecked(bool(checked))
            action.setToolTip(tip(refusal or (f"{title} ({keys})" if keys else title)))

    def _make(self, entry: _Entry) -> QAction:
        action = QAction(entry.text, self)
        keys = [QKeySequence.keyBindings(key) if isinstance(key, _Key) else [QKeySequence(key)] for key in entry.keys]
        action.setShortcuts(list({key.toString(): key for group in keys for key in group}.values()))
        if entry.icon:
            action.setIcon(theme.icon(entry.icon))
            action.setProperty("icon_name", entry.icon)
        action.triggered.connect(lambda: self._run(entry.name))
        self._actions[entry.name] = action, entry
        return action

    def _run(self, name: str) -> None:
        self.about_to_run.emit(name)
        command = self._available().get(name)
        if command and not command.refusal:
            command.run()
            self.ran.emit()
