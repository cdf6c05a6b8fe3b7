"""Fetching a known file. It appears under its name only when it is whole and its checksum is right."""

import hashlib
from collections.abc import Callable, Sequence
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import urlopen

from explorer.errors import UserError
from explorer.files import replacing
from explorer.wording import bytes_text

Progress = Callable[[float | None, str], None]
"""Told the share done and what is going on. It raises Cancelled to stop the work."""

_TIMEOUT_SECONDS = 30
_CHUNK = 1 << 18


class Remote(NamedTuple):
    url: str
    size: int
    """Near enough for a progress bar."""
    sha256: str
    """As much of its start as the publisher gives."""

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def missing(remotes: Sequence[Remote], folder: Path) -> list[Remote]:
    return [remote for remote in remotes if not (folder / remote.name).is_file()]


def fetch(remotes: Sequence[Remote], folder: Path, progress: Progress) -> None:
    wanted = missing(remotes, folder)
    total, done = sum(remote.size for remote in wanted), 0

    def received(count: int) -> None:
        nonlocal done
        done += count
        progress(min(1, done / total), f"{bytes_text(done)} of {bytes_text(total)}")

    for remote in wanted:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _fetch_one(remote, folder / remote.name, received)
        except (OSError, HTTPException) as error:
            host, reason = urlsplit(remote.url).hostname, getattr(error, "reason", error)
            raise UserError(f"{remote.name} could not be downloaded from {host}: {reason}.") from None


def _fetch_one(remote: Remote, path: Path, received: Callable[[int], None]) -> None:
    digest = hashlib.sha256()
    with urlopen(remote.url, timeout=_TIMEOUT_SECONDS) as response, replacing(path) as file:
        while file.tell() <= 2 * remote.size and (chunk := response.read1(_CHUNK)):
            file.write(chunk)
            digest.update(chunk)
            received(len(chunk))
        if response.length or not digest.hexdigest().startswith(remote.sha256):
            raise UserError(
                f"The download of {remote.name} is incomplete or has the wrong checksum, and was discarded. Try again."
            )
