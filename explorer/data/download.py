"""Fetching a known file. It appears under its name only when it is whole and its checksum is right."""

from __future__ import annotations

import hashlib
import ssl
import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from explorer.core.errors import Cancelled, UserError, explaining
from explorer.core.files import rename
from explorer.core.wording import bytes_text

if TYPE_CHECKING:
    import httpx2

Progress = Callable[[float | None, str], None]
"""Told the share done and what is going on. It raises Cancelled to stop the work."""

_TIMEOUT_SECONDS = 30
_FIRST_WAIT_SECONDS = 0.5
_MOST_FRUITLESS_TRIES = 5
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class Remote(NamedTuple):
    """A file to download, with its size and checksum."""

    url: str
    size: int
    """Near enough for a progress bar."""
    sha256: str
    """As much of its start as the publisher gives."""

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def missing(remotes: Sequence[Remote], folder: Path) -> list[Remote]:
    """Those of the files that are not in the folder."""
    return [remote for remote in remotes if not (folder / remote.name).is_file()]


def fetch(remotes: Sequence[Remote], folder: Path, progress: Progress) -> None:
    """Downloads those of the files that are not in the folder yet."""
    wanted = missing(remotes, folder)
    total, done = sum(remote.size for remote in wanted), 0

    def report(received: int) -> None:
        progress(min(1, (done + received) / total), f"{bytes_text(done + received)} of {bytes_text(total)}")

    for remote in wanted:
        with explaining(f"{remote.name} could not be saved in {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
            _Transfer(remote, folder, report).complete()
        done += remote.size


class _Transfer:
    """One file on its way. What has arrived outlasts a broken connection, and also the program."""

    def __init__(self, remote: Remote, folder: Path, report: Callable[[int], None]) -> None:
        self._remote, self._report = remote, report
        self._path, self._partial = folder / remote.name, folder / f"{remote.name}.partial"
        self._has_connected, self._fruitless_tries = False, 0

    def complete(self) -> None:
        if not self._remote.sha256:
            self._partial.unlink(missing_ok=True)  # nothing would show that it is the start of another version
        try:
            self._receive_with_retries()
        except Cancelled:
            self._partial.unlink(missing_ok=True)
            raise
        if self._path.is_file():
            self._partial.unlink(missing_ok=True)  # another window was quicker
        elif self._is_right():
            rename(self._partial, self._path)
        else:
            self._partial.unlink()
            raise UserError(
                f"The download of {self._remote.name} has the wrong checksum or size, and was discarded. Try again."
            )

    @property
    def _received(self) -> int:
        return self._partial.stat().st_size if self._partial.exists() else 0

    def _is_right(self) -> bool:
        with self._partial.open("rb") as file:
            is_same = hashlib.file_digest(file, "sha256").hexdigest().startswith(self._remote.sha256)
        return is_same and self._received <= 2 * self._remote.size

    def _receive_with_retries(self) -> None:
        # They are slow to import, and seldom needed.
        import httpx2
        import tenacity
        import truststore

        def may_pass(error: BaseException) -> bool:
            if isinstance(error, httpx2.HTTPStatusError):
                return error.response.status_code in _PASSING_STATUSES
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                return self._has_connected  # a computer that is offline is told so at once
            return isinstance(error, httpx2.TransportError)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(may_pass),
            stop=lambda _: self._fruitless_tries >= _MOST_FRUITLESS_TRIES,
            wait=lambda _: _FIRST_WAIT_SECONDS * 2**self._fruitless_tries,
            sleep=self._wait,
            reraise=True,
        )
        try:
            with httpx2.Client(
                verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), timeout=_TIMEOUT_SECONDS
            ) as client:
                retrying(self._receive_the_rest, client)
        except httpx2.HTTPError as error:
            reason = error.response.reason_phrase if isinstance(error, httpx2.HTTPStatusError) else str(error)
            raise UserError(
                f"{self._remote.name} could not be downloaded from {urlsplit(self._remote.url).hostname}: "
                f"{reason.rstrip('.') or 'no answer'}."
            ) from None

    def _receive_the_rest(self, client: httpx2.Client) -> None:
        start = self._received
        self._fruitless_tries += 1
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        with client.stream("GET", self._remote.url, headers=headers, follow_redirects=True) as response:
            self._has_connected = True
            if start and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # it is all here
            response.raise_for_status()
            self._partial.touch()
            # Writing in place, where appending would do, lets two windows fetch the same file.
            with self._partial.open("r+b") as file:
                file.seek(start if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0)
                for chunk in response.iter_raw():
                    file.write(chunk)
                    self._report(file.tell())
                    if file.tell() > start:
                        self._fruitless_tries = 0
                    if file.tell() > 2 * self._remote.size:
                        break
                file.truncate()

    def _wait(self, seconds: float) -> None:
        """Reporting meanwhile lets the user stop it."""
        for _ in range(10):
            self._report(self._received)
            time.sleep(seconds / 10)
