"""Choosing what a new run starts from."""

from dataclasses import replace
from enum import StrEnum

from explorer.data.dataset import NO_DATA
from explorer.graph import edits
from explorer.graph.model import Block, Graph
from explorer.graph.weights import head_keys
from explorer.layers.layer import Family
from explorer.project.fitting import with_input, with_nearest_input
from explorer.project.project import Project, TrainedWeights


class Start(StrEnum):
    RANDOM = "Random weights"
    NEW_HEAD = "Pretrained: train the head only"
    ALL_LAYERS = "Pretrained: train every layer"


_FREEZABLE = (Family.DENSE, Family.CONVOLUTION, Family.NORMALISATION, Family.TENSORS)
_LEARNING_RATES = {Start.RANDOM: 0.001, Start.NEW_HEAD: 0.003, Start.ALL_LAYERS: 0.0002}


def start_of(project: Project) -> Start:
    if not project.pretrained:
        return Start.RANDOM
    return Start.NEW_HEAD if any(step.frozen for step in project.plan.in_use) else Start.ALL_LAYERS


def with_pretrained(project: Project, trained: TrainedWeights) -> Project:
    """Puts the weights on the canvas, and makes them what new runs start from."""
    are_from_elsewhere = project.data.source != NO_DATA and trained.data.source == NO_DATA
    if len(project.plan.input_shape) == 3 and are_from_elsewhere and trained.preprocessing:
        project = project.with_graph(with_input(project.graph, trained.preprocessing.shape))
    hparams = project.hparams.changed(learning_rate=_LEARNING_RATES[Start.ALL_LAYERS])
    return replace(project, pretrained=trained, trained=project.adapted(trained), hparams=hparams)


def starting_from(project: Project, start: Start) -> Project:
    """Any start but a random one needs the project to have pretrained weights."""
    graph = _frozen_except(project.graph, head_keys(project.plan) if start is Start.NEW_HEAD else None)
    if start is Start.RANDOM:
        project, graph = replace(project, pretrained=None), with_nearest_input(graph, project.data.shape)
    hparams = project.hparams.changed(learning_rate=_LEARNING_RATES[start])
    return replace(project, hparams=hparams).with_graph(graph)


def _frozen_except(graph: Graph, learning: set[str] | None) -> Graph:
    """Freezes whole blocks where it can, so that the canvas shows it. With None, nothing is frozen."""
    for node in graph.nodes:
        inner = node.layer.graph if isinstance(node.layer, Block) else Graph()
        learns = learning is None or node.id in learning or any(each.id in learning for _, each in inner.walk())
        can_learn = bool(inner.nodes) or node.layer.family in _FREEZABLE
        graph = edits.freeze(graph, [node.id], can_learn and not learns)
        if inner.nodes and learns:
            graph = graph.edited_inside((node.id,), lambda each: _frozen_except(each, learning))
    return graph
