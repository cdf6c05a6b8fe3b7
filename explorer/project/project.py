"""Everything that is saved, as one immutable value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from explorer.core.errors import UserError, refusal_of
from explorer.core.wording import listing
from explorer.data.dataset import Schema
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.images.recordings import Recordings
from explorer.data.schemas import StoredSchema
from explorer.data.seen import Seen
from explorer.data.sources import same_classes, same_inputs
from explorer.data.tables.points import Drawing
from explorer.graph.model import Graph
from explorer.graph.plan import Plan
from explorer.graph.planner import plan
from explorer.graph.weights import Weights, head_keys, reader_keys, untrained
from explorer.training.experiment import Experiment
from explorer.training.run import Run


@dataclass(frozen=True, eq=False)
class TrainedWeights:
    """The weights on the canvas. A layer uses its own for as long as their shapes fit it."""

    weights: Weights
    preprocessing: Preprocessing | None
    """For pictures. The data itself says how text and tables become numbers."""
    data: StoredSchema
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
class Project(Experiment):
    """A network with its data, hyperparameters, weights and runs."""

    trained: TrainedWeights | None = None
    runs: tuple[Run, ...] = ()
    pretrained: TrainedWeights | None = None
    """Weights from elsewhere, which a new run starts from."""
    recordings: Recordings = field(default_factory=Recordings)
    pasted: str = ""
    """A text to train on that is in no file."""
    drawing: Drawing = field(default_factory=Drawing)
    catalog_name: str | None = None
    """The catalog network that this began as."""
    published_preprocessing: Preprocessing | None = None
    """What the library that this was imported from says that its model takes."""

    @property
    def weights(self) -> Weights:
        return self.trained.weights if self.trained else {}

    @property
    def run_in_use(self) -> Run | None:
        """The run that the weights on the canvas are from."""
        return next((run for run in self.runs if self.trained and run.number == self.trained.run), None)

    def with_graph(self, graph: Graph) -> Project:
        """Weights stay with their layers, even while those are unwired, and leave only when a layer does."""
        edited = replace(self, graph=graph)
        if self.trained and (gone := self.weights.keys() - edited.plan.by_key.keys()):
            return edited.with_weights({key: held for key, held in self.weights.items() if key not in gone})
        return edited

    def with_weights(self, weights: Weights) -> Project:
        return replace(self, trained=self.trained and replace(self.trained, weights=weights))

    def with_each_data(self, changed: Callable[[Schema], Schema]) -> Project:
        """For when data is found somewhere else: changes every mention of it."""
        return replace(
            self,
            data=changed(self.data),
            trained=self.trained and replace(self.trained, data=changed(self.trained.data)),
            pretrained=self.pretrained and replace(self.pretrained, data=changed(self.pretrained.data)),
            runs=tuple(replace(run, data=changed(run.data)) for run in self.runs),
        )

    def with_run(self, run: Run) -> Project:
        """Records the run. Only the latest keeps its checkpoint, which is several times the network's size."""
        others = [replace(each, checkpoint=None, statistics={}) for each in self.runs if each.number != run.number]
        return replace(self, runs=(*others, run))

    def better_run_in_use(self, run: Run) -> Run | None:
        if self.changed_since:
            return None  # its score was of another network
        if not self.is_usable or not (in_use := self.run_in_use):
            return None
        is_comparable = (in_use.data, in_use.task) == (run.data, run.task)
        return in_use if is_comparable and in_use.best_score > run.best_score else None

    def can_use(self, run: Run) -> bool:
        """Whether the canvas has all the run's layers, and would answer with its best weights."""
        return bool(run.best and run.best.weights.keys() <= self.plan.by_key.keys() and self.using(run).is_usable)

    def using(self, run: Run) -> Project:
        """With the run's best weights, wherever the canvas still has their layers and their classes."""
        if not run.best:
            return self
        when = "best at" if run.best.validation else "as it ended at" if run.state == "finished" else "as stopped at"
        origin = f"{run.name}, {when} step {run.best.step:,}"
        trained = TrainedWeights(run.best.weights, run.preprocessing, run.data, origin, run.number, run.seen)
        return replace(self, trained=self.adapted(trained))

    def adapted(self, trained: TrainedWeights) -> TrainedWeights:
        """Without the weights of layers that are gone, or that stand for other classes, characters or columns."""
        weights = still_valid(self.plan, trained.weights, trained.data, self.data)
        return replace(trained, weights={key: held for key, held in weights.items() if key in self.plan.by_key})

    @cached_property
    def _unusable(self) -> str | None:
        if not self.trained:
            return "This network has not been trained yet."
        if refusal := refusal_of(self.plan.require_runnable):
            return refusal
        if fresh := untrained(self.plan, self.weights):
            if not self.weights and not self.runs:
                return f"This network has no weights. {self.trained.origin}."
            names = listing([step.path for step in fresh])
            return f"{names} {'has' if len(fresh) == 1 else 'have'} not been trained since the last change."
        is_alike = same_classes(self.trained.data, self.data) and same_inputs(self.trained.data, self.data)
        return None if is_alike else "This network has not been trained on this data yet."

    @property
    def is_usable(self) -> bool:
        return not self._unusable

    @property
    def origin(self) -> str:
        """Of the weights that answer."""
        if not self.trained or not self.is_usable:
            return "none yet"
        return f"{self.trained.origin}; the network has changed since" if self.changed_since else self.trained.origin

    @cached_property
    def changed_since(self) -> Run | None:
        """The run that the weights are from, if the network computes something other than it did then."""
        if not (run := self.run_in_use) or run.graph is self.graph:
            return None
        then, now = (
            [(s.key, s.node.layer, s.input_keys, s.tied_to) for s in each.in_use]
            for each in (plan(run.graph), self.plan)
        )
        return run if then != now else None

    def require_usable(self) -> TrainedWeights:
        """Raises unless the network can give an answer that means something."""
        if self._unusable or not self.trained:
            raise UserError(self._unusable)
        return self.trained


def still_valid(planned: Plan, weights: Weights, trained_on: Schema, data: Schema) -> Weights:
    """The weights without those that a change of the data's classes or inputs has made stale."""
    stale = set() if same_classes(trained_on, data) else head_keys(planned)
    stale |= set() if same_inputs(trained_on, data) else reader_keys(planned)
    return {key: held for key, held in weights.items() if key not in stale}


def project_of(run: Run) -> Project:
    """The network as the run trained it, with its best weights so far."""
    return Project(run.graph, run.data, run.hparams).using(run)
