"""Weights from elsewhere: published ones, and state dicts."""

from pathlib import Path

from explorer.catalog import CATALOG
from explorer.catalog.entry import Entry
from explorer.catalog.pretrained import KEY_MAPS
from explorer.data import download
from explorer.data.dataset import NO_DATA, Kind
from explorer.data.preprocessing import IMAGENET_DEVIATION, IMAGENET_MEAN, Preprocessing
from explorer.engine.jobs import Job
from explorer.engine.loading import load_data
from explorer.errors import UserError
from explorer.exchange import state_dict
from explorer.network.planner import plan
from explorer.project.project import Learnt, Project


def entry_with_weights(project: Project) -> Entry | None:
    entry = CATALOG.get(project.catalog_name or "")
    return entry if entry and entry.pretrained else None


class FetchWeights(Job[Learnt]):
    """The published weights of the catalog network that a project began as."""

    def __init__(self, project: Project) -> None:
        if not (entry := entry_with_weights(project)):
            raise UserError("There are no published weights for this network.")
        super().__init__(f"{entry.title} weights")
        self._entry = entry

    def work(self) -> Learnt:
        return self.fetch(self.report)

    def fetch(self, progress: download.Progress) -> Learnt:
        record = self._entry.pretrained
        assert record
        download.fetch([record.remote], record.path.parent, progress)
        progress(None, "reading")
        weights = state_dict.pair(self._entry.project.plan, record.keys.ordered(state_dict.read(record.path)))
        return Learnt(weights, record.preprocessing, self._entry.data, f"Pretrained on ImageNet ({record.name})")


def read_weights(project: Project, path: Path) -> Learnt:
    """A state dict says nothing of the input that it wants, so the project's own scaling is assumed."""
    planned = plan(project.graph)
    planned.require_runnable()
    weights = state_dict.match(planned, state_dict.read(path), KEY_MAPS, path.suffix.lower() != ".safetensors")
    return Learnt(weights, _usual_preprocessing(project), project.data, f"From {path.name}")


def _usual_preprocessing(project: Project) -> Preprocessing | None:
    if project.data.kind is not Kind.PICTURES:
        return None
    if project.learnt:
        return project.learnt.preprocessing
    if project.data.source != NO_DATA:
        return Preprocessing.fitted_to(load_data(project.data.source, project))
    if (entry := entry_with_weights(project)) and entry.pretrained:
        return entry.pretrained.preprocessing
    _, height, width = project.data.shape
    return Preprocessing("photo", (3, height, width), IMAGENET_MEAN, IMAGENET_DEVIATION, 0.875)
