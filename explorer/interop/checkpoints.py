"""Weights from elsewhere: published ones, and state dicts."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from explorer.core.errors import UserError
from explorer.core.jobs import Job
from explorer.core.wording import listing
from explorer.data import download
from explorer.data.dataset import NO_DATA, Schema
from explorer.data.images.preprocessing import IMAGENET_MEAN, IMAGENET_STD, Preprocessing
from explorer.data.schemas import ImageSchema
from explorer.graph import edits
from explorer.graph.fixes import fit_heads
from explorer.graph.model import Graph, Port
from explorer.graph.plan import Plan, Step
from explorer.graph.planner import plan
from explorer.graph.weights import Weights, require_finite
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoint_file import Checkpoint, is_usual, read_checkpoint
from explorer.interop.description import KEY, Description, Ending
from explorer.interop.matching import class_count, match, no_layer_for
from explorer.interop.preset import Preset
from explorer.interop.pretrained import imagenet, key_maps
from explorer.interop.state_dict import Tensors
from explorer.layers.activation import LogSoftmax, Sigmoid, Softmax
from explorer.project.interpretation import ASSUMING
from explorer.project.loading import load_data
from explorer.project.project import Project, TrainedWeights
from explorer.project.starting import with_pretrained


def entry_with_weights(project: Project) -> Preset | None:
    """The preset that the project began as, if it has published weights."""
    entry = CATALOG.get(project.catalog_name or "")
    return entry if entry and entry.pretrained else None


class FetchWeights(Job[TrainedWeights]):
    """The published weights of the catalog network that a project began as."""

    def __init__(self, project: Project) -> None:
        if not (entry := entry_with_weights(project)):
            raise UserError("There are no published weights for this network.")
        super().__init__(f"{entry.title} weights")
        self._entry = entry

    def work(self) -> TrainedWeights:
        return self.fetch(self.report)

    def fetch(self, progress: download.Progress) -> TrainedWeights:
        record = self._entry.pretrained
        assert record
        download.fetch([record.remote], record.path.parent, progress)
        progress(None, "reading")
        (tensors,) = read_checkpoint(record.path).state_dicts.values()
        weights = _matched(self._entry.untrained, tensors)
        return TrainedWeights(
            weights, record.preprocessing, self._entry.data, f"Pretrained on ImageNet ({record.name})"
        )


def load_weights(project: Project, path: Path) -> Project:
    """The project with the file's weights, and with a head and labels that fit them.

    Our own files also bring their inputs, preprocessing and schema. For any other, the project's own are assumed.
    """
    plan(project.graph).require_runnable()
    checkpoint = read_checkpoint(path)
    try:
        description = Description.from_json(checkpoint.metadata[KEY]) if KEY in checkpoint.metadata else None
    except ValueError:
        raise UserError(f"{path.name} is damaged: its labels and preprocessing cannot be read.") from None

    fitting: dict[str, tuple[Project, Weights]] = {}
    refusals = []
    for key, tensors in checkpoint.state_dicts.items():
        fitted = _as_described(project, description) if description else _with_classes(project, tensors, checkpoint)
        try:
            fitting[key] = fitted, _matched(fitted, tensors)
        except UserError as error:
            refusals.append(error)
    if not fitting:
        raise refusals[0]

    (key, (fitted, weights)), *others = fitting.items()
    layers, extras = checkpoint.left_over(key, fitting)
    if layers:
        raise no_layer_for(layers)
    require_finite(fitted.plan, weights)
    origin = f"From {path.name}"
    if rivals := [name for name, (_, other) in others if not _same(weights, other)]:
        if not is_usual(key):
            raise UserError(
                f"{path.name} holds different weights for this network under {listing([key, *rivals])}. "
                "Save the one that you want as a file of its own."
            )
        origin += f" (under {key}, not {listing(rivals)})"
    if extras:
        origin += f", leaving out its {listing(extras, most=8)}"
    if description:
        weights = description.without_untrained(weights, checkpoint.state_dicts[key])
        trained = replace(description.trained(weights, origin), data=fitted.data)
        return with_pretrained(
            fitted, replace(trained, preprocessing=trained.preprocessing or _usual_preprocessing(fitted))
        )
    preprocessing, scaling = _usual_preprocessing(project), "this network's usual scaling"
    if preprocessing and not project.trained and _is_googlenet_from_scratch(checkpoint.state_dicts[key], fitted.data):
        preprocessing = replace(preprocessing, mean=IMAGENET_MEAN, std=IMAGENET_STD)
        scaling = "ImageNet's scaling"
    origin += ASSUMING + _assumptions(fitted.data, checkpoint, scaling)
    return with_pretrained(fitted, TrainedWeights(weights, preprocessing, fitted.data, origin))


def _is_googlenet_from_scratch(tensors: Tensors, data: Schema) -> bool:
    """Only a pretrained one rescales its input to -1..1, and torchvision builds that one without auxiliary heads."""
    return len(data.labels) != len(imagenet().labels) and any(name.endswith("aux1.fc2.weight") for name in tensors)


def _matched(project: Project, tensors: Tensors) -> Weights:
    planned, entry = plan(project.graph), entry_with_weights(project)
    planned.require_runnable()
    return match(planned, tensors, key_maps(entry.name), entry.untrained.plan) if entry else match(planned, tensors)


def _same(first: Weights, second: Weights) -> bool:
    return all(np.array_equal(array, second[key][name]) for key, held in first.items() for name, array in held.items())


def _as_described(project: Project, description: Description) -> Project:
    """The project keeps its own data if that has the same classes and schema."""
    graph, data = project.graph, description.data
    for step, shape in zip(project.plan.inputs, description.inputs, strict=False):
        graph = edits.configure(graph, step.node.id, shape=shape, vocabulary=len(data.vocabulary))
    for step, ending in zip(project.plan.outputs, description.endings, strict=False):
        graph = _ending_in(graph, project.plan, step, ending)
    shape = project.data.shape if isinstance(data, ImageSchema) else data.shape
    if project.data.source and replace(data, source=project.data.source, shape=shape) == project.data:
        data = project.data
    return replace(project := replace(project, data=data), graph=fit_heads(graph, project.goal))


def _ending_in(graph: Graph, planned: Plan, output: Step, ending: Ending) -> Graph:
    """With the output read as it was when the weights were exported."""
    graph = edits.configure(graph, output.node.id, loss=ending.loss)
    if Ending.of(planned, output).sigmoid == ending.sigmoid:
        return graph
    last = planned.by_key[output.sources[0]]
    if type(last.node.layer) in (Sigmoid, Softmax, LogSoftmax):
        graph = graph.edited_inside(last.trail, lambda inner: edits.remove(inner, [last.node.id]))
    return edits.insert_before(graph, Port(output.node.id), Sigmoid()) if ending.sigmoid else graph


def _with_classes(project: Project, tensors: Tensors, checkpoint: Checkpoint) -> Project:
    """For another tool's weights. Those for a table or a text only make sense with the project's own schema."""
    data, planned = project.data, project.plan
    if not isinstance(data, ImageSchema) or not data.labels:
        return project
    count = class_count(plan(project.graph), tensors)
    if count is None or (count,) == planned.wanted_shape(planned.outputs[0]):
        count = len(data.labels)
    if len(checkpoint.labels) == count:
        labels = checkpoint.labels
    elif len(data.labels) == count and _may_keep_labels(project):
        labels = data.labels
    else:
        labels = _numbered(count)
    if labels != data.labels:
        # A second head's answers are numbered too. Only training reads which class is in which group.
        groups = [str(index % len(data.answers(1))) for index in range(count)] if data.groups else []
        data = ImageSchema(NO_DATA, labels, data.shape, tuple(groups))
    return replace(project := replace(project, data=data), graph=fit_heads(project.graph, project.goal))


def _may_keep_labels(project: Project) -> bool:
    """Those of data that the user chose, and ImageNet's. A preset's say nothing of another tool's weights."""
    entry, labels = CATALOG.get(project.catalog_name or ""), project.data.labels
    is_chosen = project.data.source != NO_DATA and not (entry and entry.data.labels == labels)
    return is_chosen or labels == imagenet().labels


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def _assumptions(data: Schema, checkpoint: Checkpoint, scaling: str) -> str:
    if not isinstance(data, ImageSchema):
        return "that they were trained on this project's data"
    if data.labels in (checkpoint.labels, _numbered(len(data.labels))):
        return scaling
    whose = "ImageNet's" if data.labels == imagenet().labels else "this project's"
    return f"{whose} labels and {scaling}"


def _usual_preprocessing(project: Project) -> Preprocessing | None:
    if not isinstance(project.data, ImageSchema):
        return None
    if project.trained:
        return project.trained.preprocessing
    if project.data.source != NO_DATA:
        dataset = load_data(project.data.source, project)
        return Preprocessing.fitted_to(dataset.train.inputs, dataset.framing)
    if project.published_preprocessing:
        return project.published_preprocessing
    if (entry := entry_with_weights(project)) and entry.pretrained:
        return entry.pretrained.preprocessing
    _, height, width = project.data.shape
    return Preprocessing("photo", (3, height, width), IMAGENET_MEAN, IMAGENET_STD, 0.875)
