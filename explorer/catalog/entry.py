"""One network of the catalog."""

from collections.abc import Callable
from dataclasses import dataclass, field

from explorer.data.dataset import DataChoice
from explorer.graph.model import Graph
from explorer.project.project import Project
from explorer.training.recipe import Recipe


@dataclass(frozen=True)
class Entry:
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
    data: DataChoice
    recipe: Recipe = field(default_factory=Recipe)

    @property
    def readiness(self) -> str:
        return "Untrained"

    def project(self) -> Project:
        return Project(self.graph(), self.data, self.recipe)
