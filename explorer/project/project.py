"""Everything that is saved, as one immutable value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from explorer.data.dataset import DataChoice
from explorer.data.points import Drawing
from explorer.data.preprocessing import Preprocessing
from explorer.data.recordings import Recordings
from explorer.data.seen import Seen
from explorer.data.sources import same_classes, same_inputs
from explorer.errors import UserError, refusal_of
from explorer.graph.model import Graph
from explorer.graph.storage import StoredGraph
from explorer.network.plan import Plan
from explorer.network.planner import plan
from explorer.network.weights import Weights, head_keys, reader_keys, untrained
from explorer.training.recipe import Recipe
from explorer.training.run import Run
from explorer.wording import listing


@dataclass(frozen=True, eq=False)
class Learnt:
    """The weights on the canvas. A layer uses its own for as long as their shapes fit it."""

    weights: Weights
    preprocessing: Preprocessing | None
    """For pictures. The data itself says how text and tables become numbers."""
    data: DataChoice
    """What they were trained on. They answer under no other labels."""
    origin: str
    """Such as 'Run 2, best at step 400'."""
    run: int | None = None
    seen: Seen | None = None
    """None if nothing says what they were trained on."""
    awaits_teaching: bool = False
    """Whether the recordings have changed, and the head has yet to be fitted to them."""

    @property
    def takes_photos(self) -> bool:
        return self.preprocessing is not None and self.preprocessing.framing == "photo"


@dataclass(frozen=True, eq=False)
class Project:
    graph: StoredGraph
    data: DataChoice
    recipe: Recipe = field(default_factory=Recipe)
    learnt: Learnt | None = None
    runs: tuple[Run, ...] = ()
    pretrained: Learnt | None = None
    """Weights from elsewhere, which a new run starts from."""
    recordings: Recordings = field(default_factory=Recordings)
    pasted: str = ""
    """A text to train on that is in no file."""
    drawing: Drawing = field(default_factory=Drawing)
    catalog_name: str | None = None
    """The catalog network that this began as."""
    published_preprocessing: Preprocessing | None = None
    """What the library that this was imported from says that its model takes."""

    @cached_property
    def plan(self) -> Plan:
        return plan(self.graph, self.data.goal)

    @property
    def weights(self) -> Weights:
        return self.learnt.weights if self.learnt else {}

    def with_graph(self, graph: Graph) -> Project:
        """Weights stay with their layers, even while those are unwired, and leave only when a layer does."""
        edited = replace(self, graph=graph)
        if self.learnt and (gone := self.weights.keys() - edited.plan.by_key.keys()):
            return edited.with_weights({key: held for key, held in self.weights.items() if key not in gone})
        return edited

    def with_weights(self, weights: Weights) -> Project:
        return replace(self, learnt=self.learnt and replace(self.learnt, weights=weights))

    def with_each_data(self, changed: Callable[[DataChoice], DataChoice]) -> Project:
        """For when data is found somewhere else: changes every mention of it."""
        return replace(
            self,
            data=changed(self.data),
            learnt=self.learnt and replace(self.learnt, data=changed(self.learnt.data)),
            pretrained=self.pretrained and replace(self.pretrained, data=changed(self.pretrained.data)),
            runs=tuple(replace(run, data=changed(run.data)) for run in self.runs),
        )

    def with_run(self, run: Run) -> Project:
        """Records the run. Only the latest keeps its checkpoint, which is several times the network's size."""
        others = [replace(each, checkpoint=None, vitals={}) for each in self.runs if each.number != run.number]
        return replace(self, runs=(*others, run))

    def better_run_in_use(self, run: Run) -> Run | None:
        if self.changed_since:
            return None  # its score was of another network
        in_use = (each for each in self.runs if self.learnt and each.number == self.learnt.run and self.is_usable)
        return next((each for each in in_use if each.data == run.data and each.merit > run.merit), None)

    def using(self, run: Run) -> Project:
        """With the run's best weights, wherever the canvas still has their layers and their classes."""
        if not run.best:
            return self
        when = "best at" if run.best.validation else "as it ended at" if run.state == "finished" else "as stopped at"
        origin = f"{run.name}, {when} step {run.best.step:,}"
        learnt = Learnt(run.best.weights, run.preprocessing, run.data, origin, run.number, run.seen)
        return replace(self, learnt=self.adapted(learnt))

    def adapted(self, learnt: Learnt) -> Learnt:
        """Without the weights of layers that are gone, or that stand for other classes, characters or columns."""
        weights = still_valid(self.plan, learnt.weights, learnt.data, self.data)
        return replace(learnt, weights={key: held for key, held in weights.items() if key in self.plan.by_key})

    @cached_property
    def _unusable(self) -> str | None:
        if not self.learnt:
            return "This network has not been trained yet."
        if refusal := refusal_of(self.plan.require_runnable):
            return refusal
        if fresh := untrained(self.plan, self.weights):
            if not self.weights and not self.runs:
                return f"This network has no weights. {self.learnt.origin}."
            names = listing([step.path for step in fresh])
            return f"{names} {'has' if len(fresh) == 1 else 'have'} not been trained since the last change."
        return (
            None
            if same_classes(self.learnt.data, self.data) and same_inputs(self.learnt.data, self.data)
            else "This network has not been trained on this data yet."
        )

    @property
    def is_usable(self) -> bool:
        return not self._unusable

    @property
    def origin(self) -> str:
        """Of the weights that answer."""
        if not self.learnt or not self.is_usable:
            return "none yet"
        return f"{self.learnt.origin}; the network has changed since" if self.changed_since else self.learnt.origin

    @cached_property
    def changed_since(self) -> Run | None:
        """The run that the weights are from, if the network computes something other than it did then."""
        run = next((each for each in self.runs if self.learnt and each.number == self.learnt.run), None)
        if not run or run.graph is self.graph:
            return None
        then, now = ([(s.key, s.node.layer, s.sources) for s in each.in_use] for each in (plan(run.graph), self.plan))
        return run if then != now else None

    def require_usable(self) -> Learnt:
        """Raises unless the network can give an answer that means something."""
        if self._unusable or not self.learnt:
            raise UserError(self._unusable)
        return self.learnt


def still_valid(planned: Plan, weights: Weights, learnt_from: DataChoice, data: DataChoice) -> Weights:
    stale = set() if same_classes(learnt_from, data) else head_keys(planned)
    stale |= set() if same_inputs(learnt_from, data) else reader_keys(planned)
    return {key: held for key, held in weights.items() if key not in stale}


def project_of(run: Run) -> Project:
    """The network as the run trained it, with its best weights so far."""
    return Project(run.graph, run.data, run.recipe).using(run)
