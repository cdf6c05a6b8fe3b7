"""What a project and a run both are: a network, its data and its hyperparameters."""

from dataclasses import dataclass, field
from functools import cached_property

from explorer.data.schemas import StoredSchema
from explorer.graph.plan import Goal, Plan
from explorer.graph.planner import plan
from explorer.graph.storage import StoredGraph
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.registry import StoredHyperparameters, for_data, task_spec
from explorer.training.spec import TaskSpec


@dataclass(frozen=True, eq=False)
class Experiment:
    """A graph with its data's schema and its hyperparameters.

    Its task always accepts its data: new data that the task cannot learn from brings its own usual task.
    """

    graph: StoredGraph
    data: StoredSchema
    hparams: StoredHyperparameters = field(default_factory=Hyperparameters)

    def __post_init__(self) -> None:
        object.__setattr__(self, "hparams", for_data(self.hparams, self.data))

    @property
    def task(self) -> TaskSpec:
        return task_spec(self.hparams.task)

    @property
    def goal(self) -> Goal:
        return self.task.goal(self.data)

    @property
    def metric(self) -> str:
        """The one that it is judged by."""
        return self.task.metric(self.data)

    @cached_property
    def plan(self) -> Plan:
        return plan(self.graph, self.goal)
