"""One network of the catalog."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import safetensors.numpy

from explorer.core.paths import ASSETS
from explorer.data.dataset import Schema
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.seen import Seen
from explorer.graph.edits import with_ids
from explorer.graph.model import Graph
from explorer.interop import state_dict
from explorer.interop.pretrained import PRETRAINED, Pretrained
from explorer.project.project import Project, TrainedWeights
from explorer.training.hyperparameters import Hyperparameters


class Mark(NamedTuple):
    """A published ImageNet top-5 error, of one network on one crop."""

    percent: float
    source: str


@dataclass(frozen=True)
class Preset:
    """A network of the gallery, with its data, its hyperparameters and its story."""

    name: str
    title: str
    family: str
    year: int | None
    authors: str
    tagline: str
    idea: str
    experiment: str
    """One thing to try."""
    graph: Callable[[], Graph]
    data: Schema
    hparams: Hyperparameters = field(default_factory=Hyperparameters)
    series: str = ""
    """The title of the card that it shares with its variants, if it has any."""
    error: Mark | None = None
    bundled: bool = False
    """Whether it ships trained."""
    preprocessing: Preprocessing | None = None
    """That of its bundled weights, if they are for pictures."""

    @property
    def card(self) -> str:
        return self.series or self.title

    @property
    def pretrained(self) -> Pretrained | None:
        return PRETRAINED.get(self.name)

    @property
    def readiness(self) -> str:
        if not self.pretrained:
            return "Trained" if self.bundled else "Untrained"
        return "Needs download" if self.pretrained.bytes_to_fetch else "Trained"

    @property
    def weights_path(self) -> Path:
        return ASSETS / "weights" / f"{self.name}.safetensors"

    @cached_property
    def project(self) -> Project:
        if not self.bundled:
            return self.untrained
        weights = state_dict.by_name(self.untrained.plan, safetensors.numpy.load_file(self.weights_path))
        assert weights is not None
        seen = Seen(sources=(self.data.source,) if self.data.source else ())
        trained = TrainedWeights(weights, self.preprocessing, self.data, "Bundled with NN Explorer", seen=seen)
        # One that has its data learns afresh in a new run, so that it can be watched.
        return replace(self.untrained, trained=trained, pretrained=None if self.data.source else trained)

    @cached_property
    def untrained(self) -> Project:
        """Ids follow from names, so that weights loaded later find their layers in a copy that was edited."""
        graph = with_ids(self.graph(), lambda _, path: sha256(path.encode()).hexdigest()[:10])
        return Project(graph, self.data, self.hparams, catalog_name=self.name)
