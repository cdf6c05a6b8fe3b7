"""What our exported weights say of themselves, in the metadata of a safetensors or ONNX file."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import TypeAdapter

from explorer.core.settings import Sizes
from explorer.data.dataset import NO_DATA, Schema
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.seen import Seen
from explorer.data.sources import SOURCES
from explorer.graph.probabilities import gives_probabilities
from explorer.graph.weights import Weights
from explorer.project.file import VERSION
from explorer.project.migrations import migrate
from explorer.project.project import Project, TrainedWeights

KEY = "nn_explorer"
"""The metadata entry that holds the description."""


@dataclass(frozen=True, kw_only=True)
class Description:
    """All that weights need in order to answer as they did in their project. A format may add fields in a subclass."""

    version: int = VERSION
    """The format of projects in which it was written."""
    labels: tuple[str, ...]
    preprocessing: Preprocessing | None
    data: Schema
    inputs: tuple[Sizes, ...] = ()
    """The shape of each of the network's inputs."""
    activation: str = ""
    """What turns the first output into the answer's probabilities."""
    task: str = ""
    """Empty in files of format 1, whose data decided it."""
    seen: str | None = None
    """The samples that they were trained on, if known."""

    def __post_init__(self) -> None:
        if self.seen is not None:
            Seen.from_text(self.seen)  # so that a damaged one fails validation

    @classmethod
    def of(cls, project: Project, **more: Any) -> Self:
        """`more` fills the fields of a subclass."""
        trained, data = project.trained, project.data
        return cls(
            labels=data.labels,
            preprocessing=trained.preprocessing if trained else None,
            data=data if data.source in SOURCES else replace(data, source=NO_DATA),  # a path is private
            inputs=tuple(step.signal.shape for step in project.plan.inputs if step.signal),
            task=project.task.id,
            activation=_activation(project),
            seen=trained.seen.to_text() if trained and trained.seen is not None else None,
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

    def trained(self, weights: Weights, origin: str) -> TrainedWeights:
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
