"""What a run starts from: random or pretrained weights, or where another left off."""

from dataclasses import replace
from enum import StrEnum

from explorer.data.dataset import NO_DATA, Schema
from explorer.data.schemas import TableSchema
from explorer.data.seen import UNKNOWN, Seen
from explorer.graph import edits
from explorer.graph.model import Block, Graph
from explorer.graph.plan import Plan
from explorer.graph.planner import plan
from explorer.graph.weights import Weights, head_keys
from explorer.layers.layer import Family
from explorer.project.fitting import with_input, with_nearest_input
from explorer.project.project import Project, TrainedWeights
from explorer.training.run import Checkpoint, Run


class Start(StrEnum):
    """What a new run starts from."""

    RANDOM = "Random weights"
    NEW_HEAD = "Pretrained: train the head only"
    ALL_LAYERS = "Pretrained: train every layer"


_FREEZABLE = (Family.DENSE, Family.CONVOLUTION, Family.NORMALISATION, Family.TENSORS)
_LEARNING_RATES = {Start.RANDOM: 0.001, Start.NEW_HEAD: 0.003, Start.ALL_LAYERS: 0.0002}


def start_of(project: Project) -> Start:
    """What the project's new runs start from."""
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
    """The project with the frozen layers and learning rate that suit this start.

    Any start but a random one needs the project to have pretrained weights.
    """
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


def new_run(project: Project, number: int) -> Run:
    """A run that starts from the pretrained weights, or else seeded ones. Frozen layers keep the canvas's."""
    frozen = {step.key for step in project.plan.layers if step.frozen}
    kept = {key: held for key, held in project.weights.items() if key in frozen}
    base = project.pretrained and project.adapted(project.pretrained)
    seen = _seen_by(base, project) | _seen_by(project.with_weights(kept).trained, project)
    weights = (base.weights if base else {}) | kept
    run = _first(project, number, weights, base or (project.trained if kept else None), seen)
    return replace(run, pretrains=not base)


def _seen_by(trained: TrainedWeights | None, project: Project) -> Seen:
    """What a run inherits by starting from these weights."""
    if not trained or not trained.weights:
        return Seen()
    seen = trained.seen or UNKNOWN
    if trained.data.columns and _row_key_parts(trained.data) != _row_key_parts(project.data):
        seen |= UNKNOWN  # the same rows have other keys, so the record cannot find them
    return seen if trained.weights.keys() & head_keys(project.plan) else seen.with_new_head()


def _row_key_parts(data: Schema) -> object:
    """What the keys of a table's rows are made of."""
    target = data.targets[:1] if isinstance(data, TableSchema) and data.repeats_are_cases else ()
    return [{(column.name, column.type) for column in columns} for columns in (data.columns, target)]


def _first(project: Project, number: int, weights: Weights, trained: TrainedWeights | None, seen: Seen) -> Run:
    preprocessing, hparams = trained.preprocessing if trained else None, project.hparams
    run = Run(project.graph, project.data, hparams, number, preprocessing, first_rate=hparams.learning_rate)
    return replace(run, checkpoint=Checkpoint(weights), network=project.catalog_name, seen=seen)


def continued_run(project: Project, number: int) -> Run:
    """The latest run where it left off; or, if the canvas has moved on, a new one from the canvas's weights."""
    run = resumable(project)
    if not run or not run.checkpoint:
        return _first(project, number, project.weights, project.trained, _seen_by(project.trained, project))
    checkpoint = run.checkpoint
    if project.hparams.optimizer != run.hparams.optimizer:
        checkpoint = replace(checkpoint, optimizers={})
    same_length = (run.hparams.length, run.hparams.unit) == (project.hparams.length, project.hparams.unit)
    started_at = run.started_at if run.state == "stopped" and same_length else run.clock
    pretrains = run.pretrains and (started_at is run.started_at or not run.best)
    run = replace(run, graph=project.graph, hparams=project.hparams)
    return replace(run, started_at=started_at, checkpoint=checkpoint, pretrains=pretrains)


def resumable(project: Project) -> Run | None:
    """The latest run, if it can go on exactly where it left off."""
    run = project.runs[-1] if project.runs else None
    if not run or not run.checkpoint or (run.data, run.task) != (project.data, project.task):
        return None
    is_current = run.state == "stopped" or (project.trained and project.trained.run == run.number)
    return run if is_current and structure(plan(run.graph)) == structure(project.plan) else None


def next_number(project: Project) -> int:
    """The number of the project's next run."""
    return max((run.number for run in project.runs), default=0) + 1


def structure(plan: Plan) -> list[object]:
    """What a network computes, whatever its names, places and grouping."""
    return [(step.key, step.node.layer, step.input_keys, step.tied_to, step.frozen) for step in plan.in_use]
