"""The edits that teaching makes."""

from dataclasses import replace
from functools import partial

from explorer.core.arrays import Array
from explorer.core.errors import UserError
from explorer.data.dataset import RECORDED, Schema
from explorer.data.images.signatures import Signatures
from explorer.data.seen import UNKNOWN
from explorer.graph import edits
from explorer.graph.fixes import head
from explorer.graph.model import Graph, Port
from explorer.graph.plan import Plan, Step
from explorer.graph.weights import untrained
from explorer.layers.dense import Dense
from explorer.layers.pooling import GlobalAveragePool
from explorer.project.project import Project, TrainedWeights


def trunk_end(project: Project) -> Step:
    """The trained layer that the head reads. Raises if the network has no features to build on."""
    plan, trained = project.plan, project.trained
    if not trained or not trained.takes_photos:
        raise UserError("This network has not learnt from photos, so it has no features to build on.")
    if not plan.outputs or not plan.outputs[0].signal or len(plan.inputs) != 1:
        raise UserError(plan.obstacle or "Teaching needs a network with one input.")
    if not (last := head(plan, plan.outputs[0])):
        raise UserError("The network has no last dense or convolution layer to replace.")
    if last.input_keys != last.sources:
        raise UserError("The last layer reads a later output of the layer before it. Put an Identity between them.")
    needed = {step.key for step in plan.needed_for(last.sources)}
    if any(step.key in needed for step in untrained(plan, trained.weights)):
        raise UserError("Some layers before the head are not trained, so their features mean nothing.")
    return plan.by_key[last.sources[0]]


def with_new_head(
    project: Project, tensors: dict[str, Array], data: Schema, origin: str, taught: Signatures
) -> Project:
    """The project whose head is a dense layer with these weights, on the mean of each feature."""
    end, trained = trunk_end(project), project.trained
    assert trained and end.signal
    graph, head_id = _with_dense_head(project.graph, project.plan, len(data.labels), pooled=len(end.signal.shape) > 1)
    weights, seen = {**trained.weights, head_id: tensors}, (trained.seen or UNKNOWN).with_new_head(taught)
    trained = TrainedWeights(weights, trained.preprocessing, data, origin, seen=seen)
    return replace(project, data=data, trained=trained).with_graph(graph)


def _with_dense_head(graph: Graph, plan: Plan, classes: int, pooled: bool) -> tuple[Graph, str]:
    output, *other_outputs = plan.outputs
    last = head(plan, output)
    assert last
    graph = edits.remove(graph, [step.node.id for step in other_outputs])
    step = plan.by_key[output.sources[0]]
    while step is not last:
        graph = graph.edited_inside(step.trail, partial(edits.remove, node_ids=[step.node.id]))
        step = plan.by_key[step.sources[0]]

    def replaced(inner: Graph) -> Graph:
        if pooled:
            inner = edits.insert_before(inner, Port(last.node.id), GlobalAveragePool())
        return inner.with_nodes(replace(inner[last.node.id], layer=Dense(units=classes), frozen=False))

    return graph.edited_inside(last.trail, replaced), last.node.id


def with_class_renamed(project: Project, old: str, new: str) -> Project:
    """The project with a recorded class renamed.

    A new name for the same pictures leaves the head as right as it was.
    """
    recordings = project.recordings.renamed(old, new)
    new = recordings.names[project.recordings.names.index(old)]

    def relabelled(data: Schema) -> Schema:
        is_ours = data.source == RECORDED and new not in data.labels
        return replace(data, labels=tuple(new if each == old else each for each in data.labels)) if is_ours else data

    return replace(project.with_each_data(relabelled), recordings=recordings, runs=project.runs)
