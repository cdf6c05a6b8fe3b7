"""Fitting a project's network to its data."""

from dataclasses import replace
from math import ceil, prod

from explorer.core.errors import UserError
from explorer.core.wording import listing, plural, shape_text
from explorer.data.dataset import NO_DATA, PASTED, RECORDED, Dataset, Schema
from explorer.data.schemas import ImageSchema
from explorer.data.sources import is_path
from explorer.data.tables.points import Drawing, schema_for
from explorer.data.text.characters import normalised
from explorer.data.text.texts import running_text
from explorer.graph import edits
from explorer.graph.fixes import fit_heads
from explorer.graph.model import Graph
from explorer.graph.planner import plan
from explorer.graph.weights import fits, head_keys
from explorer.layers.analysis import Shape
from explorer.layers.ends import Input
from explorer.layers.shaping import Reshape
from explorer.project.project import Project, still_valid
from explorer.training.registry import for_task, tasks_for

_FALLBACK_SIDES = (32, 48, 64, 80, 96, 128)
_FEWEST_STEPS, _FEWEST_STEPS_ON_PICTURES, _MOST_STEPS = 800, 60, 30_000


def with_data(project: Project, data: Schema) -> Project:
    """The project with its input and head refitted to the data.

    Pretrained weights keep the input that they know, and the data is resized.
    """
    project = project.with_weights(still_valid(project.plan, project.weights, project.data, data))
    fitted = replace(project, data=data)
    return fitted.with_graph(fit_heads(_with_fitted_inputs(project, fitted), fitted.goal))


def with_dataset(project: Project, dataset: Dataset) -> Project:
    """The project fitted to a dataset, with its number of epochs adjusted.

    On data other than the preset was tuned for, so many epochs may be far too few steps, or too many.
    """
    if dataset.schema == project.data:
        return project
    project = with_data(project, dataset.schema)
    hparams, is_pictures = project.hparams, isinstance(dataset.schema, ImageSchema)
    if hparams.unit != "epochs" or not dataset.train.size or (is_pictures and not is_path(dataset.schema.source)):
        return project
    steps = ceil(project.task.epoch_size(project.plan, dataset) / hparams.batch_size)
    fewest = _FEWEST_STEPS_ON_PICTURES if is_pictures and not project.goal.like_input else _FEWEST_STEPS
    length = min(max(hparams.length, ceil(fewest / steps)), max(1, _MOST_STEPS // steps))
    return project if length == hparams.length else replace(project, hparams=hparams.changed(length=length))


def with_task(project: Project, task: str) -> Project:
    """The same network and data for another task, with the head refitted."""
    specs = {spec.id: spec for spec in tasks_for(project.data)}
    if task not in specs:
        raise UserError(f"This data suits the task {' or '.join(specs)}, and not {task}.")
    if task == project.task.id:
        return project
    switched = replace(project, hparams=for_task(project.hparams, specs[task]))
    trunk = {key: held for key, held in project.weights.items() if key not in head_keys(project.plan)}
    graph = project.graph if switched.goal.like_input else _without_last_reshape(project)
    return switched.with_weights(trunk).with_graph(fit_heads(graph, switched.goal))


def _without_last_reshape(project: Project) -> Graph:
    """It put the output into the input's shape."""
    sources = [project.plan.by_key[key] for output in project.plan.outputs for key in output.sources]
    reshapes = [step.node.id for step in sources if isinstance(step.node.layer, Reshape) and not step.trail]
    return edits.remove(project.graph, reshapes) if project.goal.like_input else project.graph


def with_recordings_as_data(project: Project) -> Project:
    """The project set to train the whole network on its recordings, with augmentation since there are few."""
    schema = project.recordings.schema()
    fitted = project if project.data == schema else with_data(project, schema)
    if project.data.source != RECORDED and dict(fitted.hparams).get("augmentation") == "none":
        return replace(fitted, hparams=fitted.hparams.changed(augmentation="upright"))
    return fitted


def with_drawing(project: Project, source: str, drawing: Drawing) -> Project:
    """The project with this drawing, fitted to the data that `source` names."""
    return with_data(replace(project, drawing=drawing), schema_for(source))


def with_pasted_text(project: Project, text: str) -> Project:
    """The project with this text as its data."""
    text = normalised(text)
    return with_dataset(replace(project, pasted=text), running_text(PASTED, text))


def _with_fitted_inputs(project: Project, fitted: Project) -> Graph:
    graph, data = project.graph, fitted.data
    for node in graph.of_kind(Input):
        assert isinstance(node.layer, Input)
        is_resized = isinstance(data, ImageSchema) and isinstance(project.data, ImageSchema)
        shape = node.layer.shape if is_resized else fitted.task.input_shape(node.layer, data)
        graph = edits.configure(graph, node.id, shape=shape, vocabulary=len(data.vocabulary))
    is_new = data.shape != project.data.shape or project.data.source == NO_DATA
    return (
        with_nearest_input(graph, data.shape)
        if isinstance(data, ImageSchema) and is_new and not project.pretrained
        else graph
    )


def with_nearest_input(graph: Graph, pictures: Shape) -> Graph:
    """An input of the pictures' shape or, if the network would shrink that to nothing, the next that works."""
    before = plan(graph)
    if not before.inputs:
        return graph
    if len(before.input_shape) == 1 and len(plan(with_input(graph, pictures)).problems) > len(before.problems):
        return with_input(graph, (prod(pictures),))
    larger = [(pictures[0], side, side) for side in _FALLBACK_SIDES if side > max(pictures[1:])]
    for shape in (pictures, *larger, (pictures[0], *before.input_shape[1:])):
        if len(plan(candidate := with_input(graph, shape)).problems) <= len(before.problems):
            return candidate
    return graph


def with_fitted_head(project: Project) -> Project:
    """The project with its heads refitted to its goal, if the network has a problem."""
    graph = fit_heads(project.graph, project.goal) if project.plan.problems else project.graph
    return project if graph is project.graph else project.with_graph(graph)


def with_input(graph: Graph, shape: Shape) -> Graph:
    """The graph with this shape for its first input."""
    return edits.configure(graph, plan(graph).inputs[0].node.id, shape=shape)


def refit_note(before: Project, after: Project) -> str:
    """What fitting did to the network, if anything."""
    changes = []
    if before.plan.input_shape != after.plan.input_shape:
        changes.append(f"Input is now {shape_text(after.plan.input_shape)}")
    for step in after.plan.by_key.values():
        setting, earlier = step.node.layer.width_setting, before.plan.by_key.get(step.key)
        if setting and earlier and earlier.node.layer != step.node.layer:
            width = plural(getattr(step.node.layer, setting), setting[:-1])
            changes.append(f"{step.path} now has {width}, one per output")
    if (before.hparams.length, before.hparams.unit) != (after.hparams.length, after.hparams.unit):
        changes.append(f"A run now lasts {after.hparams.length:g} {after.hparams.unit}")
    if (
        isinstance(after.data, ImageSchema)
        and len(after.plan.input_shape) == 3
        and after.data.shape[1:] != after.plan.input_shape[1:]
    ):
        changes.append(f"Pictures are resized to {shape_text(after.plan.input_shape[1:])}")
    return " ".join(f"{change}." for change in changes)


def reset_note(before: Project, after: Project) -> str:
    """Which layers have lost their weights, if any."""
    if not before.weights:
        return ""
    lost = [
        step.path
        for step in after.plan.layers
        if step.key in before.weights
        and not fits(step, after.weights)
        and (earlier := before.plan.by_key.get(step.key))
        and (fits(earlier, before.weights) or not earlier.analysis)
    ]
    return f"The weights of {listing(lost)} were reset; Undo brings them back." if lost else ""
