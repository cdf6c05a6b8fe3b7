"""The projects that were opened or saved last."""

from pathlib import Path

from PySide6.QtCore import QSettings

_MOST = 8


def recent_files() -> list[Path]:
    """The recent files that still exist, the latest first."""
    stored = QSettings().value("recent", [], list)
    return [Path(each) for each in stored if Path(each).is_file()] if isinstance(stored, list) else []


def remember(path: Path) -> None:
    """Puts the file first among the recent ones."""
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    QSettings().setValue("recent", list(map(str, paths))[:_MOST])
