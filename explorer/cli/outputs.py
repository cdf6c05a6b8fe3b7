"""Checks on a command's output file, made before the work starts."""

import os
from collections.abc import Iterable
from pathlib import Path

from explorer.core.errors import UserError
from explorer.project import file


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
    """A project saved as model.onnx or data.csv would be taken for one of those."""
    if out.suffix.lower() != file.SUFFIX:
        raise UserError(f"A project is saved as a {file.SUFFIX} file, such as {out.stem or 'mine'}{file.SUFFIX}.")


def is_same_file(path: Path, other: str | Path | None) -> bool:
    return bool(other and path.exists() and Path(other).exists() and path.samefile(other))
