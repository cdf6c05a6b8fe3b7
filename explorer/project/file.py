"""The .nnx file: a zip of versioned JSON and safetensors. Opening one runs nothing."""

import os
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaValidator

from explorer.data.dataset import DataChoice
from explorer.data.sources import is_path
from explorer.errors import UserError, explaining, first_complaint
from explorer.project import archive, packing
from explorer.project.project import Project

SUFFIX = ".nnx"
VERSION = 2


@cache
def _adapter() -> TypeAdapter[Project]:
    return TypeAdapter(Project)


@cache
def _validator() -> SchemaValidator:
    """It stops at the first fault of any list or mapping, since listing millions would use up the memory."""

    def hasty(part: Any) -> Any:
        if isinstance(part, dict) and part.get("type") in ("list", "tuple", "dict"):
            part = {**part, "fail_fast": True}
        if isinstance(part, dict):
            return {key: hasty(value) for key, value in part.items()}
        return list(map(hasty, part)) if isinstance(part, list) else part

    return SchemaValidator(hasty(_adapter().core_schema))


def require_writable(path: Path) -> None:
    """For asking before a long run, so that its result has somewhere to go."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file to save to.")
    if not os.access(path.parent, os.W_OK):
        raise UserError(f"{path} cannot be saved: its folder is missing or read-only.")


def save(project: Project, path: Path, huffman: bool = True) -> None:
    """Weights that are pruned or shared are stored packed."""
    arrays: dict[int, tuple[str, Any]] = {}
    portable = _with_sources(project, lambda folder: _relative(folder, path.resolve().parent))
    description = {"version": VERSION, **_adapter().dump_python(portable, mode="json", context=arrays)}
    weights = dict(arrays[id(array)] for held in project.weights.values() for array in held.values())
    packed = {name: each for name, array in weights.items() if (each := packing.pack(array, huffman))}
    with explaining(f"{path} could not be saved"):
        archive.write(path, description, {name: each for name, each in arrays.values() if name not in packed}, packed)


def load(path: Path) -> Project:
    try:
        with zipfile.ZipFile(path) as opened:
            description = archive.read_description(opened, path)
            _require_known_version(description.pop("version"), path)
            tensors = archive.read_tensors(opened, path, description.pop("packed", {}))
        project: Project = _validator().validate_python(description, context=tensors)
    except OSError as error:
        raise UserError(f"{path} could not be opened: {error.strerror or error}.") from None
    except ValidationError as error:
        raise UserError(f"{path.name} is damaged: {first_complaint(error)}.") from None
    except _NOT_A_PROJECT:
        raise UserError(f"{path.name} is not an NN Explorer project, or it is damaged.") from None
    return _with_sources(project, lambda folder: os.path.normpath(path.resolve().parent / folder))


_NOT_A_PROJECT = (
    *(zipfile.BadZipFile, zlib.error, EOFError),
    *(ValueError, KeyError, TypeError, AttributeError, RuntimeError),  # JSON of another shape, or too deep
    *(IndexError, OverflowError),  # packed weights that do not fit their layout
)


def _require_known_version(version: int, path: Path) -> None:
    if version > VERSION:
        raise UserError(
            f"{path.name} was saved by a newer NN Explorer (format {version}; this one reads up to {VERSION}). "
            "Update to open it."
        )


def _relative(folder: str, base: Path) -> str:
    """It starts with './', so that a folder called mnist is not taken for the dataset of that name."""
    if Path(folder).drive != base.drive:
        return folder
    return f"./{Path(os.path.relpath(folder, base)).as_posix()}"


def _with_sources(project: Project, moved: Callable[[str], str]) -> Project:
    def relocated(data: DataChoice) -> DataChoice:
        return replace(data, source=moved(data.source)) if is_path(data.source) else data

    return project.with_each_data(relocated)
