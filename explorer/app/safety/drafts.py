"""Copies of unsaved work, which outlive a crash. A lock says that one still belongs to an open window."""

import secrets
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from pydantic import TypeAdapter
from PySide6.QtCore import QLockFile

from explorer.core import paths
from explorer.core.files import replacing
from explorer.project import file
from explorer.project.document import Document
from explorer.project.project import Project


class Origin(NamedTuple):
    """The name and file of the project that a draft is a copy of."""

    name: str
    path: Path | None = None
    stamp: str = ""


class Draft:
    """A copy of one project's unsaved work, in a folder of its own."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or _home() / secrets.token_hex(8)
        self.path, self._about = self._folder / f"draft{file.SUFFIX}", self._folder / "origin.json"
        self._claim = QLockFile(f"{self._folder}.lock")
        self._claim.setStaleLockTime(0)  # only its owner's death frees it
        self._writing, self._is_closed = Lock(), False

    @property
    def origin(self) -> Origin:
        try:
            return TypeAdapter(Origin).validate_json(self._about.read_bytes())
        except OSError, ValueError:
            return Origin("Recovered")

    def claim(self) -> bool:
        return self._claim.isLocked() or self._claim.tryLock(0)

    def release(self) -> None:
        self._claim.unlock()

    def write(self, project: Project | None, origin: Origin) -> None:
        """With None, there is nothing left to recover."""
        with self._writing:
            if not project:
                self.path.unlink(missing_ok=True)
            elif not self._is_closed:
                _home().mkdir(0o700, parents=True, exist_ok=True)
                self.claim()
                self._folder.mkdir(exist_ok=True)
                with replacing(self._about) as about:
                    about.write(TypeAdapter(Origin).dump_json(origin))
                file.save(project, self.path)

    def read(self) -> Document:
        name, path, stamp = self.origin
        document = Document(file.load(self.path), name, path)
        document.mark_recovered(stamp)
        return document

    def discard(self) -> None:
        with self._writing, suppress(OSError):
            self._is_closed = True
            for each in self._folder.iterdir():
                each.unlink()
            self._folder.rmdir()
        self.release()


def claim_abandoned() -> list[Draft]:
    """Claims and gives the drafts whose windows are gone, oldest first."""
    claimed = [draft for draft in map(Draft, _home().glob("*/")) if draft.claim()]
    for draft in claimed:
        if not draft.path.exists():
            draft.discard()
    return sorted((each for each in claimed if each.path.exists()), key=lambda each: each.path.stat().st_mtime)


def _home() -> Path:
    return paths.state() / "drafts"
