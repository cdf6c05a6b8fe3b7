"""What the rest of the application knows of a task. It imports neither torch nor Qt, so the gallery stays quick."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from explorer.core.errors import UserError
from explorer.core.lazy import Lazy
from explorer.core.wording import shape_text
from explorer.data.dataset import Dataset, Schema
from explorer.graph.plan import Goal, Plan
from explorer.layers.activation import ReLU, Sigmoid, Softmax
from explorer.layers.analysis import Shape
from explorer.layers.ends import Input
from explorer.training.hyperparameters import Hyperparameters

if TYPE_CHECKING:
    from explorer.training.task import Task


class TaskSpec:
    """A task's declaration. Its methods suit supervised learning, and a task overrides those that do not suit it."""

    title: str
    learns_from: type[Schema] | tuple[type[Schema], ...]
    """The forms of data that it takes."""
    needs_labels = True
    """False if it learns from the samples alone, as an autoencoder does."""
    settings: type[Hyperparameters]
    """The hyperparameters that every task has, with this task's own."""
    presets: Lazy[tuple[Any, ...]]
    task: Lazy[Callable[..., Task]]
    predictor: Lazy[Any] | None = None
    """The `Predictor` that answers the predict command."""
    why_no_predictor = "This network has no predictions to give. Open it in the window."
    generation: Lazy[Any] | None = None
    """The `Generation` that answers the generate command."""
    page: Lazy[Any]
    """Its Play page."""
    monitor: Lazy[Any] | None = None
    """A widget that the Train page shows in place of the preview."""
    advice: Lazy[Any] | None = None
    """A function that proposes a better network to train."""
    preview_title, preview_hint = "Predictions", "While it trains, its predictions for validation samples appear here."
    predict_script: str | None = None
    train_script: str | None = None
    """The modules that exports copy as predict.py and train.py, with all that they import."""
    has_epochs = True
    """False if it makes its own samples, as an agent does."""

    @property
    def id(self) -> str:
        """The name that projects store, which is also that of its folder."""
        return str(self.settings.model_fields["task"].default)

    def accepts(self, schema: Schema) -> bool:
        """Whether it can learn from such data."""
        return isinstance(schema, self.learns_from) and not (self.needs_labels and schema.is_unlabelled)

    def page_for(self, schema: Schema) -> Lazy[Any]:
        return self.page

    def goal(self, schema: Schema) -> Goal:
        """What the network's outputs must give."""
        if schema.targets:
            return Goal(tuple(len(each.categories) or 1 for each in schema.targets), in_order=True)
        return Goal((len(schema.answers(0)), len(schema.answers(1))))

    def input_shape(self, layer: Input, schema: Schema) -> Shape:
        """The shape that an Input takes on for new data."""
        return schema.shape

    def metric(self, schema: Schema) -> str:
        """The metric that a run is judged by."""
        return "rmse" if schema.targets and not schema.targets[0].categories else "accuracy"

    def plotted(self, hparams: Hyperparameters, schema: Schema) -> tuple[str, ...]:
        """The metrics that get a chart."""
        return "loss", self.metric(schema)

    def epoch_size(self, plan: Plan, dataset: Dataset) -> int:
        """How many samples make an epoch."""
        return dataset.train.size

    def step_seconds(self, network_seconds: float, hparams: Hyperparameters, schema: Schema) -> float:
        """An estimate of a whole step, from that of the network's forward and backward passes."""
        return network_seconds

    def buffer_bytes(self, hparams: Hyperparameters, schema: Schema) -> int:
        """The RAM that it needs besides the network and the data."""
        return 0

    def check_inputs(self, plan: Plan, schema: Schema) -> None:
        """Raises unless the data fills the network's inputs."""
        if len(plan.inputs) > 1:
            raise UserError(f"The data fills one input, but the network has {len(plan.inputs)}.")
        if not schema.fills(plan.input_shape):
            raise UserError(f"For this data, the Input's shape must be {shape_text(schema.shape)}.")

    def check_outputs(self, plan: Plan, schema: Schema) -> None:
        """Raises unless each output has something to learn, with a loss that suits it."""
        for output in plan.outputs:
            if not plan.wanted_shape(output) and schema.targets:
                raise UserError(f"{output.path} has no column to learn. Choose a target for each output.")
            if not plan.wanted_shape(output):
                target = output.output.target
                raise UserError(f"{output.path} has the target '{target}', which this data does not have.")
            if not schema.targets or schema.answers(plan.target_of(output)):
                continue
            loss, last = output.output.loss, plan.by_key[output.sources[0]]
            if isinstance(last.node.layer, Softmax | Sigmoid | ReLU):
                raise UserError(
                    f"{output.path} predicts a number, and {last.path} cannot give one below the mean. Delete it."
                )
            if loss.endswith("cross-entropy"):
                raise UserError(
                    f"{output.path} predicts a number, and {loss} is for classes. Set its loss to auto or huber."
                )
        if len(schema.targets) > len(plan.outputs):
            raise UserError(f"There are {len(schema.targets)} targets, so the network needs as many outputs.")


class NextTokenSpec(TaskSpec):
    """The declaration of a task whose network predicts the next character at every step."""

    def goal(self, schema: Schema) -> Goal:
        return Goal((len(schema.labels), 0), each_step=True)

    def check_outputs(self, plan: Plan, schema: Schema) -> None:
        require_one_output(plan, "the next character")
        super().check_outputs(plan, schema)
        require_cross_entropy(plan)


def require_one_output(plan: Plan, of_what: str) -> None:
    """Refuses a network with more than one Output. `of_what` says what that one is for."""
    if len(plan.outputs) > 1:
        raise UserError(f"This network needs one Output, for {of_what}.")


def require_cross_entropy(plan: Plan) -> None:
    """Refuses a network that has an Output with a loss other than cross-entropy."""
    for output in plan.outputs:
        if output.output.loss not in ("auto", "cross-entropy"):
            raise UserError(f"Text is learnt with cross-entropy. Set the loss of {output.path} to auto.")
