"""Getting a network or its data by name."""

from pathlib import Path

from explorer.catalog import CATALOG
from explorer.data import download, sources
from explorer.data.dataset import Dataset
from explorer.engine.jobs import Job
from explorer.errors import UserError
from explorer.project import file
from explorer.project.document import Document


def open_network(name: str) -> Document:
    """`name` is one of the catalog's, which gives an untitled copy, or a file's."""
    if name.lower() in CATALOG:
        return Document(CATALOG[name.lower()].project(), name.lower())
    path = Path(name).expanduser()
    if not path.exists() and path.suffix.lower() != file.SUFFIX:
        raise UserError(f"There is no network or file called {name}. 'nn-explorer list' names the networks.")
    return Document(file.load(path), path.stem, path.resolve())


class FetchData(Job[Dataset]):
    """Loads a dataset, and downloads it first if need be."""

    def __init__(self, source: str) -> None:
        super().__init__(sources.title_of(source))
        self._source = source

    def work(self) -> Dataset:
        if named := sources.SOURCES.get(self._source):
            download.fetch(named.remotes, named.folder, self.report)
        self.report(None, "reading")
        return sources.load(self._source)
