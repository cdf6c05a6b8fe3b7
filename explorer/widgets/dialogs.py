"""The few modal questions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from explorer.widgets.parts import column, combo, frame, label, named, row

_Button = QMessageBox.StandardButton
_Icon = QMessageBox.Icon
_Buttons = QDialogButtonBox.StandardButton


def tell(parent: QWidget, title: str, text: str, icon: _Icon = _Icon.Warning) -> None:
    """Shows a message until the user dismisses it. An empty one, as a job that was stopped gives, is not shown."""
    if text:
        _exec(QMessageBox(icon, title, text, _Button.Ok, parent))


def ask_to_save(parent: QWidget, text: str) -> _Button:
    """Save, Discard or Cancel, as the user chooses."""
    buttons = _Button.Save | _Button.Discard | _Button.Cancel
    return _Button(_exec(QMessageBox(_Icon.Question, "Unsaved work", text, buttons, parent)).result())


def ask(parent: QWidget, title: str, text: str, usual: str, drastic: str, neither: str = "Cancel") -> str:
    """Gives the text of the button that was pressed."""
    box = QMessageBox(_Icon.Question, title, text, parent=parent)
    box.setDefaultButton(box.addButton(usual, QMessageBox.ButtonRole.AcceptRole))
    box.addButton(drastic, QMessageBox.ButtonRole.DestructiveRole)
    box.addButton(neither, QMessageBox.ButtonRole.RejectRole)
    return pressed.text() if (pressed := _exec(box).clickedButton()) else neither


def offer(parent: QWidget, title: str, text: str, action: str, otherwise: _Button = _Button.Ok) -> bool:
    """Whether the user pressed the button for `action`. The other one is the default."""
    box = QMessageBox(_Icon.Warning, title, text, otherwise, parent)
    offered = box.addButton(action, QMessageBox.ButtonRole.ActionRole)
    box.setDefaultButton(otherwise)
    box.setEscapeButton(otherwise)
    return _exec(box).clickedButton() is offered


def _exec(box: QMessageBox) -> QMessageBox:
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
    box.deleteLater()
    return box


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    """The file that the user chooses to open, or None. `kinds` is a Qt name filter."""
    return _remembered(QFileDialog.getOpenFileName(parent, title, _last_folder(), kinds)[0])


def choose_folder(parent: QWidget, title: str) -> Path | None:
    """The folder that the user chooses, or None."""
    return _remembered(QFileDialog.getExistingDirectory(parent, title, _last_folder()))


def choose_target(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """A file to write, which the user has agreed to replace if it exists. `kinds` are names by suffix."""
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, _last_folder(), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(stem + next(iter(kinds)))
    chosen = ""
    while not chosen and dialog.exec():
        path = Path(chosen := dialog.selectedFiles()[0])
        # A system's own dialog asks only about the name as it was typed, so the suffix is added here.
        if not path.suffix or (len(kinds) == 1 and path.suffix.lower() not in kinds):
            path = Path(chosen := chosen + suffixes.get(dialog.selectedNameFilter(), next(iter(kinds))))
            if path.exists() and not offer(parent, title, f"{path.name} exists already.", "Replace", _Button.Cancel):
                chosen = ""
    dialog.deleteLater()
    return _remembered(chosen)


def ask_for_model(parent: QWidget) -> tuple[str, bool] | None:
    """A name such as timm:regnety_008, and whether its pretrained weights are wanted."""
    library, name = combo("Library"), named(QLineEdit(placeholderText="such as efficientnet_b0"), "Model")
    pretrained = QCheckBox("Download its pretrained weights")
    library.addItems(["torchvision", "timm"])
    library.setMinimumWidth(130)
    name.setMinimumWidth(260)
    heading = label("Its submodules become blocks that you can edit.")
    content = frame(column(heading, row(library, name), pretrained), "")
    name.setFocus()
    given = _shown(parent, "Import a model", content, _Buttons.Ok | _Buttons.Cancel) and name.text().strip()
    return (f"{library.currentText()}:{given}", pretrained.isChecked()) if given else None


def ask_for_text(parent: QWidget, text: str) -> str | None:
    """The text that the user pastes or makes of `text`, or None if they cancel."""
    hint = "The more, the better: 100,000 characters or over."
    typed, given = QInputDialog.getMultiLineText(parent, "Paste a text", hint, text)
    return typed if given else None


def ask_for_line(parent: QWidget, title: str, hint: str) -> str:
    """The line that the user types, which is empty if they cancel."""
    typed, given = QInputDialog.getText(parent, title, hint)
    return typed.strip() if given else ""


def list_lines(parent: QWidget, title: str, lines: Sequence[str]) -> None:
    """Shows the lines in a read-only dialog."""
    view = named(QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True), title)
    view.setMinimumWidth(640)
    _shown(parent, title, view, _Buttons.Close)


def _shown(parent: QWidget, title: str, content: QWidget, choices: QDialogButtonBox.StandardButton) -> bool:
    """Whether it was accepted. The content can still be read afterwards."""
    dialog, buttons = QDialog(parent), QDialogButtonBox(choices)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setWindowTitle(title)
    dialog.setLayout(column(content, buttons, margin=16))
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def _last_folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remembered(chosen: str) -> Path | None:
    if chosen:
        QSettings().setValue("folder", str(Path(chosen).parent))
    return Path(chosen) if chosen else None
