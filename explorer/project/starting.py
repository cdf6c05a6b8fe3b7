"""Where a run starts from."""

from dataclasses import replace

from explorer.data.dataset import Schema
from explorer.data.schemas import TableSchema
from explorer.data.seen import UNKNOWN, Seen
from explorer.graph.plan import Plan
from explorer.graph.planner import plan
from explorer.graph.weights import Weights, head_keys
from explorer.project.project import Project, TrainedWeights
from explorer.training.run import Checkpoint, Run


def new_run(project: Project, number: int) -> Run:
    """From the pretrained weights, or else seeded ones. Frozen layers keep what is on the canvas."""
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
    return max((run.number for run in project.runs), default=0) + 1


def structure(plan: Plan) -> list[object]:
    """What a network computes, whatever its names, places and grouping."""
    return [(step.key, step.node.layer, step.input_keys, step.tied_to, step.frozen) for step in plan.in_use]
