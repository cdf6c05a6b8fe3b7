"""What our own ONNX files say of themselves, so that they open again as the graph that was drawn."""

from dataclasses import dataclass, replace
from hashlib import sha256

import onnx
from onnx import helper, numpy_helper

from explorer.graph.planner import plan
from explorer.graph.storage import StoredGraph
from explorer.interop.description import KEY, Description
from explorer.interop.state_dict import by_name
from explorer.project.project import Project
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.registry import TASKS, task_spec


@dataclass(frozen=True, kw_only=True)
class OnnxDescription(Description):
    """A description that also holds the graph as it was drawn, and a digest of the operations."""

    graph: StoredGraph
    digest: str


def describe(model: onnx.ModelProto, project: Project) -> None:
    """Stores the project's description in the model's metadata."""
    description = OnnxDescription.of(project, graph=project.graph, digest=_digest(model.graph))
    if project.trained and project.trained.preprocessing:  # the file may take pictures before they are resized
        shapes = (each.type.tensor_type.shape.dim[1:] for each in model.graph.input)
        description = replace(description, inputs=tuple(tuple(size.dim_value for size in each) for each in shapes))
    helper.set_model_props(model, {KEY: description.to_json()})


def description_of(model: onnx.ModelProto) -> OnnxDescription | None:
    """The description in the model's metadata, or None if it has no valid one."""
    try:
        return OnnxDescription.from_json(next(each.value for each in model.metadata_props if each.key == KEY))
    except (StopIteration, ValueError):
        return None


def as_drawn(model: onnx.ModelProto, description: OnnxDescription, origin: str) -> Project | None:
    """The exported project as it was drawn, or None if another tool has changed the operations since."""
    if description.digest != _digest(model.graph):
        return None
    stored = {each.name: numpy_helper.to_array(each).copy() for each in model.graph.initializer if "/" not in each.name}
    if (weights := by_name(plan(description.graph), stored)) is None:
        return None
    trained = description.trained(description.without_untrained(weights, stored), origin)
    hparams = task_spec(description.task).settings() if description.task in TASKS else Hyperparameters()
    return Project(description.graph, description.data, hparams, trained=trained, pretrained=trained)


def _digest(graph: onnx.GraphProto) -> str:
    constants = (each for each in graph.initializer if "/" in each.name)
    return sha256(b"".join(each.SerializeToString() for each in (*graph.node, *constants))).hexdigest()
