"""Fitting a project's network to its data."""

from dataclasses import replace

from explorer.data.dataset import DataChoice
from explorer.data.sources import same_classes
from explorer.graph import edits
from explorer.graph.model import Graph
from explorer.layers.analysis import Shape
from explorer.network.fixes import fit_heads
from explorer.network.plan import plan
from explorer.network.weights import fits, without_heads
from explorer.project.project import Project
from explorer.wording import listing, shape_text


def with_data(project: Project, data: DataChoice) -> Project:
    """Refits the input and the head. Where the network cannot take the data's size, the data is resized."""
    if not same_classes(project.data, data):
        project = project.with_weights(without_heads(project.plan, project.weights))
    graph = project.graph
    if data.shape != project.data.shape and project.plan.inputs:
        graph = with_input(graph, data.shape)
        if len(plan(graph).problems) > len(plan(project.graph).problems):
            graph = with_input(graph, (data.shape[0], *project.plan.input_shape[1:]))
    return replace(project, data=data).with_graph(fit_heads(graph, len(data.labels)))


def with_fitted_head(project: Project) -> Project:
    graph = fit_heads(project.graph, len(project.data.labels))
    return project if graph is project.graph else project.with_graph(graph)


def with_input(graph: Graph, shape: Shape) -> Graph:
    return edits.configure(graph, plan(graph).inputs[0].node.id, shape=shape)


def refit_note(before: Project, after: Project) -> str:
    """What fitting did to the network, if anything."""
    changes = []
    if before.plan.input_shape != after.plan.input_shape:
        changes.append(f"Input is now {shape_text(after.plan.input_shape)}")
    for step in after.plan.by_key.values():
        setting, earlier = step.node.layer.width_setting, before.plan.by_key.get(step.key)
        if setting and earlier and earlier.node.layer != step.node.layer:
            changes.append(f"{step.path} now has {getattr(step.node.layer, setting)} {setting}, one per class")
    if len(after.plan.input_shape) == 3 and after.data.shape[1:] != after.plan.input_shape[1:]:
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
