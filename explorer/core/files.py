"""Writing a file so that a failure leaves the old one as it was."""

import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_ABANDONED_SECONDS = 120
_HELD_BY_A_SCANNER = (5, 32)
"""Windows's errors for access denied and for a sharing violation."""
_RENAME_WAITS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 4)


class Changed(Exception):
    """Something else has written the file that was to be replaced."""


@contextmanager
def replacing(path: Path, stamp: str | None = None) -> Iterator[BinaryIO]:
    """A new file, to write and read back, that takes the place of `path` if the block ends without an error.

    If a `stamp` is given, a file with any other is left as it is, and Changed is raised.
    """
    path = path.resolve()
    prefix = f".{zlib.crc32(os.fsencode(path.name)):08x}-"
    partial = path.with_name(f"{prefix}{secrets.token_hex(4)}.partial")
    for left_by_a_crash in path.parent.glob(f"{prefix}*.partial"):
        with suppress(OSError):
            if time.time() - left_by_a_crash.stat().st_mtime > _ABANDONED_SECONDS:
                left_by_a_crash.unlink()
    try:
        with partial.open("x+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            if stamp not in (None, stamp_of(path)):
                raise Changed
            shutil.copymode(path, partial)
        rename(partial, path)
    finally:
        with suppress(OSError):
            partial.unlink()


def rename(source: Path, target: Path) -> None:
    """Moves a file or folder into place. On Windows, it waits for virus scanners, which hold new files briefly."""
    for seconds in _RENAME_WAITS:
        try:
            source.replace(target)
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _HELD_BY_A_SCANNER:
                raise
        time.sleep(seconds)
    source.replace(target)


def stamp_of(path: Path | None) -> str:
    """A text that changes whenever the file does, and is empty if there is no file."""
    with suppress(OSError):
        return f"{(facts := path.stat()).st_mtime_ns} {facts.st_size}" if path else ""
    return ""
