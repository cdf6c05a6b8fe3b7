"""The few modal questions."""

from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

_Button = QMessageBox.StandardButton


def tell(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    _ask(parent, title, text, icon, _Button.Ok)


def ask_to_save(parent: QWidget, text: str) -> QMessageBox.StandardButton:
    return _ask(
        parent,
        "Unsaved work",
        text,
        QMessageBox.Icon.Question,
        _Button.Save | _Button.Discard | _Button.Cancel,
    )


def _ask(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon, buttons: _Button) -> _Button:
    box = QMessageBox(icon, title, text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = _Button(box.exec())
    box.deleteLater()
    return answer


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, _last_folder(), kinds)[0])


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, _last_folder()))


def choose_target(parent: QWidget, title: str, name: str, kind: str) -> Path | None:
    """The dialog adds a missing suffix itself, so that it asks before replacing that very file."""
    dialog = QFileDialog(parent, title, _last_folder(), kind)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return _remembered(chosen)


def _last_folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remembered(chosen: str) -> Path | None:
    if chosen:
        QSettings().setValue("folder", str(Path(chosen).parent))
    return Path(chosen) if chosen else None
