"""All that can be fetched ahead of a lesson, or deleted to make room."""

import shutil
from pathlib import Path
from typing import NamedTuple

from explorer.core.jobs import Job
from explorer.data import download
from explorer.data.download import Remote, missing
from explorer.data.images import photos
from explorer.data.sources import SOURCES
from explorer.interop.catalog import CATALOG


class Download(NamedTuple):
    """A dataset or a set of weights in the cache."""

    title: str
    folder: Path
    remotes: tuple[Remote, ...] = ()

    @property
    def bytes_to_fetch(self) -> int:
        return sum(remote.size for remote in missing(self.remotes, self.folder))

    @property
    def bytes_here(self) -> int:
        return sum(path.stat().st_size for path in self.folder.glob("[!.]*"))

    def delete(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)


def downloads() -> list[Download]:
    """All that the cache can hold: datasets, published weights and decoded photos."""
    weights = ((entry.title, entry.pretrained) for entry in CATALOG.values() if entry.pretrained)
    return [
        *(Download(source.title, source.folder, source.remotes) for source in SOURCES.values() if source.remotes),
        *(Download(f"{title} weights", record.path.parent, (record.remote,)) for title, record in weights),
        Download("Decoded copies of your photos", photos.cache()),
    ]


class Fetch(Job[None]):
    """A job that fetches one download."""

    def __init__(self, wanted: Download) -> None:
        super().__init__(wanted.title)
        self._wanted = wanted

    def work(self) -> None:
        download.fetch(self._wanted.remotes, self._wanted.folder, self.report)
