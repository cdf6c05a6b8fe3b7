"""The .nnx file: a zip of versioned JSON and safetensors. Opening one runs nothing."""

import os
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import psutil
from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaValidator

from explorer.core.arrays import Array
from explorer.core.errors import UserError, explaining, first_complaint
from explorer.core.files import replacing
from explorer.core.wording import bytes_text
from explorer.data.dataset import Schema
from explorer.data.sources import is_path
from explorer.project import archive, packing
from explorer.project.migrations import migrate
from explorer.project.project import Project

SUFFIX = ".nnx"
KINDS = {SUFFIX: "NN Explorer project"}
"""For a file dialog."""
VERSION = 2


class Unopenable(UserError):
    """A project was not saved because of what it holds, so another place would not help."""


@cache
def _adapter() -> TypeAdapter[Project]:
    return TypeAdapter(Project)


@cache
def _layouts() -> TypeAdapter[dict[str, packing.Layout]]:
    return TypeAdapter(dict[str, packing.Layout])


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


def save(project: Project, path: Path, huffman: bool = True, stamp: str | None = None) -> None:
    """Writes the project, with pruned or shared weights packed. The file is kept only if `load` accepts it."""
    arrays: dict[int, tuple[str, Any]] = {}
    portable = _with_sources(project, lambda folder: _relative(folder, path.resolve().parent))
    try:
        description = {"version": VERSION, **_adapter().dump_python(portable, mode="json", context=arrays)}
        tensors = dict(arrays.values())
        weights = dict(arrays[id(array)] for held in project.weights.values() for array in held.values())
        packed = {name: each for name, array in weights.items() if (each := packing.pack(array, huffman))}
        with explaining(f"{path} could not be saved"), replacing(path, stamp) as file:
            archive.write(file, description, {name: tensors[name] for name in tensors if name not in packed}, packed)
            _read(file, path, tensors)
    except (archive.PastLimit, *_NOT_A_PROJECT) as error:
        reason = first_complaint(error) if isinstance(error, ValidationError) else f"{error!s:.200}"
        raise Unopenable(f"{path.name} is not saved, since it could not be opened again: {reason}.") from None


def load(path: Path) -> Project:
    """The project in a .nnx file. Raises UserError if the file is unreadable, damaged or past a limit."""
    try:
        with explaining(f"{path} could not be opened"), path.open("rb") as file:
            project = _read(file, path)
    except archive.PastLimit as error:
        raise UserError(f"{path.name} is refused: {error}.") from None
    except ValidationError as error:
        raise UserError(f"{path.name} is damaged: {first_complaint(error)}.") from None
    except _NOT_A_PROJECT:
        raise UserError(f"{path.name} is not an NN Explorer project, or it is damaged.") from None
    return _with_sources(project, lambda folder: os.path.normpath(path.resolve().parent / folder))


def _read(file: BinaryIO, path: Path, tensors: Mapping[str, Array] | None = None) -> Project:
    """Saving gives the `tensors` that it wrote, which spares the time and memory of a second copy."""
    size = file.seek(0, os.SEEK_END)
    with zipfile.ZipFile(file) as opened:
        description = archive.read_description(opened)
        _require_known_version(version := description.pop("version"), path)
        layouts = _layouts().validate_python(description.pop("packed", {}))
        needed = 2 * archive.measure_tensors(opened, size, layouts)
        if tensors is None:
            _require_free_memory(needed, path)
            tensors = archive.read_tensors(opened, size, layouts)
    migrate(description, version)
    project: Project = _validator().validate_python(description, context=tensors)
    return project


_NOT_A_PROJECT = (
    *(zipfile.BadZipFile, zlib.error, EOFError),
    *(ValueError, KeyError, TypeError, AttributeError, RuntimeError),  # JSON of another shape, or too deep
    *(IndexError, OverflowError),  # packed weights that do not fit their layout
)


def _require_free_memory(needed: int, path: Path) -> None:
    if needed > (free := psutil.virtual_memory().available):
        raise UserError(f"{path.name} needs {bytes_text(needed)} of memory to open, and {bytes_text(free)} is free.")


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
    def relocated(data: Schema) -> Schema:
        return replace(data, source=moved(data.source)) if is_path(data.source) else data

    return project.with_each_data(relocated)
