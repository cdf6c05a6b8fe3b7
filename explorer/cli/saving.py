"""A command's output file: checks before the work starts, saving along the way, and elsewhere if need be."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from time import monotonic

from explorer.cli.console import note
from explorer.core import paths
from explorer.core.errors import UserError
from explorer.core.files import Changed, stamp_of
from explorer.project import file
from explorer.project.project import Project

CHECKPOINT_SECONDS = 30
_CHECKPOINT_SHARE = 0.05
"""Of the time, at most, on saving checkpoints."""


def output_at(path: Path, force: bool, inputs: Iterable[str | Path | None]) -> "Output":
    """The project file that a command will write. Raises now if it could not be saved later."""
    require_project_name(path)
    require_free(path, force, inputs)
    return Output(path, force)


def require_free(out: Path, force: bool, inputs: Iterable[str | Path | None] = ()) -> None:
    """Raises unless `out` can be written. An existing file takes `force`, and one of the `inputs` is never replaced."""
    if out.is_dir():
        raise UserError(f"{out} is a folder. Name a file to save to.")
    if not os.access(out.parent, os.W_OK):
        raise UserError(f"{out} cannot be saved: its folder is missing or read-only.")
    if not out.exists():
        return
    if any(is_same_file(out, each) for each in inputs):
        raise UserError(f"{out} is an input of this command. Give the output another name.")
    if not force:
        raise UserError(f"{out} exists already. Give another name, or add --force to replace it.")
    if not os.access(out, os.W_OK):
        raise UserError(f"{out} is read-only. Give another name.")


def require_project_name(out: Path) -> None:
    """Raises unless `out` ends in .nnx. A project saved as model.onnx or data.csv would be taken for one of those."""
    if out.suffix.lower() != file.SUFFIX:
        raise UserError(f"A project is saved as a {file.SUFFIX} file, such as {out.stem or 'mine'}{file.SUFFIX}.")


def is_same_file(path: Path, other: str | Path | None) -> bool:
    """Whether both paths exist and name one file."""
    return bool(other and path.exists() and Path(other).exists() and path.samefile(other))


class Output:
    """A command's project file. Without `force`, it gives way to whatever else is written there meanwhile."""

    def __init__(self, path: Path, force: bool) -> None:
        self.path, self._force, self._stamp = path, force, stamp_of(path)

    def save(self, project: Project) -> None:
        try:
            file.save(project, self.path, stamp=None if self._force else self._stamp)
        except Changed:
            taken = self.path
            names = (taken.with_stem(f"{taken.stem}-{number}") for number in count(2))
            self.path, self._stamp = next(each for each in names if not each.exists()), ""
            note(f"Something else has written {taken} since this command began, so it saves to {self.path} instead.")
            self.save(project)
        self._stamp = stamp_of(self.path)


class Checkpoints:
    """Saves the project that `latest` gives whenever it is due, so that a crash or a power cut loses little."""

    def __init__(self, out: Output, latest: Callable[[], Project | None]) -> None:
        self._out, self._latest = out, latest
        self._due = monotonic() + CHECKPOINT_SECONDS

    def save_if_due(self) -> None:
        began = monotonic()
        if began < self._due or not (project := self._latest()):
            return
        try:
            self._out.save(project)
        except UserError as error:
            note(f"{error} Training goes on without this checkpoint.")
        self._due = monotonic() + max(CHECKPOINT_SECONDS, (monotonic() - began) / _CHECKPOINT_SHARE)


def rescue(project: Project, out: Path, failure: UserError) -> UserError:
    """Saves elsewhere a project that `out` could not take, and gives the error that says where it is."""
    if isinstance(failure, file.Unopenable):
        return failure
    name = f"{out.stem} {datetime.now():%Y-%m-%d %H.%M.%S}{file.SUFFIX}"
    for folder in (paths.state() / "rescued", Path(tempfile.gettempdir())):
        with suppress(OSError, UserError):
            folder.mkdir(parents=True, exist_ok=True)
            file.save(project, folder / name)
            return UserError(f"{failure} It is saved as {folder / name} instead.")
    while sys.stdin and sys.stdin.isatty():
        note(f"{failure} Name another file, or none to give up: ", end="")
        if not (answer := sys.stdin.readline().strip()):
            break
        try:
            require_project_name(path := Path(answer).expanduser())
            require_free(path, force=False)
            file.save(project, path)
            return UserError(f"{out} could not be saved. It is saved as {path} instead.")
        except UserError as error:
            failure = error
    return UserError(f"{failure} No other place could take it either.")
