"""What our exported weights say of themselves, in the metadata of a safetensors or ONNX file."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import TypeAdapter

from explorer.core.settings import Sizes
from explorer.core.wording import listing
from explorer.data.dataset import NO_DATA
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.schemas import StoredSchema
from explorer.data.seen import Seen
from explorer.data.sources import SOURCES
from explorer.graph.names import weight_paths
from explorer.graph.plan import Plan, Step
from explorer.graph.probabilities import gives_probabilities
from explorer.graph.weights import Weights, untrained
from explorer.interop.state_dict import Tensors
from explorer.layers.activation import Sigmoid
from explorer.layers.ends import Loss
from explorer.project.file import VERSION
from explorer.project.interpretation import ASSUMING
from explorer.project.migrations import migrate
from explorer.project.project import Project, TrainedWeights

KEY = "nn_explorer"
"""The metadata entry that holds the description."""


@dataclass(frozen=True)
class Ending:
    """What decides how an output is read, and is not in the weights."""

    loss: Loss
    sigmoid: bool
    """Whether the layer before it is a Sigmoid."""

    @classmethod
    def of(cls, plan: Plan, output: Step) -> Self:
        return cls(output.output.loss, any(type(plan.by_key[key].node.layer) is Sigmoid for key in output.sources))


@dataclass(frozen=True, kw_only=True)
class Description:
    """All that weights need in order to answer as they did in their project. A format may add fields in a subclass."""

    version: int = VERSION
    """The format of projects in which it was written."""
    labels: tuple[str, ...]
    preprocessing: Preprocessing | None
    data: StoredSchema
    inputs: tuple[Sizes, ...] = ()
    """The shape of each of the network's inputs."""
    activation: str = ""
    """What turns the first output into the answer's probabilities."""
    task: str = ""
    """Empty in files of format 1, whose data decided it."""
    seen: str | None = None
    """The samples that they were trained on, if known."""
    endings: tuple[Ending, ...] = ()
    """One for each output."""
    untrained: tuple[str, ...] = ()
    """The layers that were exported with random weights, by their names in the file."""
    assumed: str = ""
    """The labels and scaling that nobody has confirmed, in words."""

    def __post_init__(self) -> None:
        if self.seen is not None:
            Seen.from_text(self.seen)  # so that a damaged one fails validation

    @classmethod
    def of(cls, project: Project, **more: Any) -> Self:
        """`more` fills the fields of a subclass."""
        trained, data = project.trained, project.data
        paths = weight_paths(project.plan)
        return cls(
            labels=data.labels,
            preprocessing=trained.preprocessing if trained else None,
            data=data if data.source in SOURCES else replace(data, source=NO_DATA),  # a path is private
            inputs=tuple(step.signal.shape for step in project.plan.inputs if step.signal),
            task=project.task.id,
            activation=_activation(project),
            seen=trained.seen.to_text() if trained and trained.seen is not None else None,
            endings=tuple(Ending.of(project.plan, step) for step in project.plan.outputs),
            untrained=tuple(paths[step.key] for step in untrained(project.plan, project.weights)),
            assumed=trained.origin.partition(ASSUMING)[2] if trained else "",
            **more,
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raises ValueError if the text is no such description."""
        try:
            fields = json.loads(text)
            migrate(fields, fields.get("version", 1))
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(error) from None
        description: Self = TypeAdapter(cls).validate_python(fields)
        return description

    def to_json(self) -> str:
        return TypeAdapter(type(self)).dump_json(self).decode()

    def without_untrained(self, weights: Weights, tensors: Tensors) -> Weights:
        """Of the weights that were taken from the file's `tensors`, those that are not random."""
        prefixes = tuple(f"{layer}." for layer in self.untrained)
        random = {id(array) for name, array in tensors.items() if name.startswith(prefixes)}
        return {key: held for key, held in weights.items() if random.isdisjoint(map(id, held.values()))}

    def trained(self, weights: Weights, origin: str) -> TrainedWeights:
        origin += f", which was exported with {listing(self.untrained)} untrained" if self.untrained else ""
        origin += ASSUMING + self.assumed if self.assumed else ""
        seen = None if self.seen is None else Seen.from_text(self.seen)
        return TrainedWeights(weights, self.preprocessing, self.data, origin, seen=seen)


def _activation(project: Project) -> str:
    """Where it says normalise, the values are divided by their sum."""
    classes = len(project.data.answers(0))
    if not project.plan.outputs or classes < 2 or project.goal.like_input:
        return "none"
    output = project.plan.outputs[0]
    is_squashed = gives_probabilities(project.plan, output.key)
    match output.output.loss:
        case "auto" | "cross-entropy":
            return "none" if is_squashed else "softmax"
        case "binary cross-entropy" if classes == 2:
            return "none" if is_squashed else "sigmoid"
        case "binary cross-entropy" if not is_squashed:
            return "sigmoid, normalise"
    return "normalise"
