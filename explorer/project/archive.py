"""The zip around a project, and the limits that keep a stranger's file from using up the memory."""

import json
import zipfile
from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

from explorer.core.arrays import Array
from explorer.core.wording import bytes_text
from explorer.project import packing, tensor_stream

LARGEST_DESCRIPTION, MOST_VALUES = 100_000_000, 5_000_000
_MOST_KEYS = 200_000
_MOST_EXPANSION = 20
"""Zip shrinks tensors by far less than this."""
_DESCRIPTION, _TENSORS, _PACKED = "project.json", "tensors.safetensors", "packed.bin"


class PastLimit(Exception):
    """A file is larger than any that is opened. The message is a phrase that says how."""


def write(
    file: IO[bytes], description: dict[str, Any], tensors: Mapping[str, Array], packed: Mapping[str, packing.Packed]
) -> None:
    """Writes a project's description, tensors and packed tensors as a zip archive."""
    layouts = {"packed": {name: layout for name, (layout, _) in packed.items()}} if packed else {}
    text = json.dumps(description | layouts, separators=(",", ":")).encode()
    size = sum(each.nbytes for each in tensors.values())
    # Many zeros would deflate so well that the file looked like a zip bomb.
    method = zipfile.ZIP_DEFLATED if packed and size < LARGEST_DESCRIPTION // 2 else zipfile.ZIP_STORED
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr(_DESCRIPTION, text, zipfile.ZIP_DEFLATED)
        with archive.open(_TENSORS, "w", force_zip64=size > zipfile.ZIP64_LIMIT // 2) as member:
            tensor_stream.write(member, tensors)
        if packed:
            archive.writestr(_PACKED, b"".join(content for _, content in packed.values()), zipfile.ZIP_STORED)


def read_description(archive: zipfile.ZipFile) -> dict[str, Any]:
    """The archive's description, parsed from JSON. Raises PastLimit if it is too large."""
    text = _read(archive, _DESCRIPTION, LARGEST_DESCRIPTION)
    if _is_too_much(text):
        raise PastLimit(f"it has over {MOST_VALUES:,} values, the limit")
    description: dict[str, Any] = json.loads(text, object_hook=_of_sane_size)
    return description


def measure_tensors(archive: zipfile.ZipFile, file_size: int, layouts: Mapping[str, packing.Layout]) -> int:
    """The bytes that the tensors will take. It checks their limits and header, and unpacks nothing."""
    member, size = _member(archive, _TENSORS, _largest_member(file_size))
    with member:
        tensor_stream.read_header(member, size)
    unpacked = sum(layout.unpacked_size for layout in layouts.values())
    _require_within("its weights", unpacked, LARGEST_DESCRIPTION + packing.MOST_EXPANSION * file_size)
    return size + unpacked


def read_tensors(archive: zipfile.ZipFile, file_size: int, layouts: Mapping[str, packing.Layout]) -> dict[str, Array]:
    """The archive's tensors by name, with those in `layouts` unpacked."""
    member, size = _member(archive, _TENSORS, _largest_member(file_size))
    with member:
        tensors = tensor_stream.read(member, size)
    if layouts:
        source = BytesIO(_read(archive, _PACKED, _largest_member(file_size)))
        tensors |= {name: packing.unpack(layout, source) for name, layout in layouts.items()}
    return tensors


def _largest_member(file_size: int) -> int:
    return LARGEST_DESCRIPTION + _MOST_EXPANSION * file_size


def _is_too_much(text: bytes) -> bool:
    """Each value takes some twenty times the memory of its text. The commas of a pasted text count too."""
    return len(text) > LARGEST_DESCRIPTION or sum(map(text.count, (b",", b"[", b"{"))) > MOST_VALUES


def _of_sane_size(mapping: dict[str, Any]) -> dict[str, Any]:
    if len(mapping) > _MOST_KEYS:
        raise PastLimit(f"it has a mapping of over {_MOST_KEYS:,} keys, the limit")
    return mapping


def _member(archive: zipfile.ZipFile, name: str, largest: int) -> tuple[IO[bytes], int]:
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile  # Python unpacks the other kinds whole, whatever size they claim
    _require_within(f"its {name}", entry.file_size, largest)
    return archive.open(entry), entry.file_size


def _read(archive: zipfile.ZipFile, name: str, largest: int) -> bytes:
    member, size = _member(archive, name, largest)
    with member:
        return member.read(size)


def _require_within(what: str, size: int, largest: int) -> None:
    if size > largest:
        raise PastLimit(f"{what} would unpack to {bytes_text(size)}, over the limit")
