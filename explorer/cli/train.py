"""The train command."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, get_args

import typer

from explorer.cli.console import note, note_skipped, on_stop_signal, print_json, watch
from explorer.cli.options import AsJson, Force, NetworkName, Pretrained, WeightsFile, given, with_weights
from explorer.cli.saving import Checkpoints, Output, is_same_file, require_free, require_project_name, rescue
from explorer.core.errors import UserError
from explorer.core.jobs import Call, Worker, prepare_for_training
from explorer.core.wording import listing
from explorer.data import describing
from explorer.data.columns import ColumnType
from explorer.data.reading import Reading
from explorer.data.schemas import RowSchema, SeriesSchema
from explorer.interop.opening import open_network
from explorer.project import fitting, starting
from explorer.project.document import Document
from explorer.project.estimates import estimate
from explorer.project.loading import FetchData, usual_reading
from explorer.project.project import Project
from explorer.project.starting import Start, starting_from
from explorer.project.training import Train
from explorer.training.evaluation import metric_text, metric_title
from explorer.training.hyperparameters import OPTIMIZERS, Hyperparameters
from explorer.training.pace import pace_of
from explorer.training.registry import TASKS, task_spec
from explorer.training.run import Run


def train(
    network: NetworkName,
    data: Annotated[str | None, typer.Option(help="A dataset's name, a file or a folder.")] = None,
    target: Annotated[list[str] | None, typer.Option(help="The column to predict; one for each output.")] = None,
    types: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="COLUMN=TYPE", help="Read a column as number, category, date or ignore."),
    ] = None,
    forecast: Annotated[bool, typer.Option("--forecast", help="Read the table as a series in time.")] = False,
    task: Annotated[str | None, typer.Option(help="What to learn from the data, where several tasks can.")] = None,
    epochs: Annotated[float | None, typer.Option(help="Train for this many passes over the data.")] = None,
    steps: Annotated[int | None, typer.Option(help="Train for this many steps.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Train for this long.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Samples per step.")] = None,
    optimizer: Annotated[str | None, typer.Option(help=", ".join(OPTIMIZERS))] = None,
    lr: Annotated[float | None, typer.Option(help="The learning rate.")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the first weights and the order of samples.")] = None,
    device: Annotated[str | None, typer.Option(help="auto, cpu, cuda or mps.")] = None,
    more: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other hyperparameter.")
    ] = None,
    pretrained: Pretrained = False,
    head_only: Annotated[bool, typer.Option("--head-only", help="Freeze all pretrained layers but the head.")] = False,
    weights: WeightsFile = None,
    go_on: Annotated[bool, typer.Option("--continue", help="Go on from the project's weights.")] = False,
    out: Annotated[Path | None, typer.Option(help="Save the trained project as this .nnx file.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train a network and report its score on held-out data."""
    lengths = given(epochs=epochs, steps=steps, seconds=seconds)
    if len(lengths) > 1:
        raise UserError("Give only one of --epochs, --steps and --seconds.")
    settings = given(batch_size=batch_size, optimizer=optimizer, learning_rate=lr, seed=seed, device=device)
    settings |= dict(map(_setting, more or ()))
    for unit, length in lengths.items():
        settings |= {"unit": unit, "length": length}
    if out:
        require_project_name(out)
        require_free(out, force or is_same_file(out, network), [data, weights])
    output = Output(out, force) if out else None
    opened = open_network(network).project
    keeps_weights = go_on and not pretrained and not weights
    if out and is_same_file(out, network) and not force and not keeps_weights and _has_weights_of_no_run(opened):
        raise UserError(
            f"{out} holds taught, imported or compressed weights, which a new run would replace. "
            "Give the output another name, add --continue to go on from them, or add --force to replace them."
        )
    project = with_weights(opened, pretrained, weights)
    if head_only:
        if not project.pretrained:
            raise UserError("--head-only needs weights to keep: add --pretrained or --weights.")
        project = starting_from(project, Start.NEW_HEAD)
    if not (source := data or opened.data.source or project.data.source):
        raise UserError(f"{network} comes without data. Name some with --data, such as --data fashion-mnist.")
    shared = {name: value for name, value in settings.items() if name in Hyperparameters.names()}
    project = before = replace(project, hparams=project.hparams.changed(**shared))
    reading = _reading(project, source, go_on, forecast, tuple(target or ()), tuple(map(_column_type, types or ())))
    reading = reading._replace(needs_labels=(task_spec(task) if task in TASKS else project.task).needs_labels)

    with closing(Worker("training", prepare_for_training)) as worker:
        dataset = watch(FetchData(source, project, reading), worker)
        if target and not dataset.schema.targets:
            raise UserError("--target is for tables and labelled messages.")
        if types and not isinstance(dataset.schema, RowSchema):
            raise UserError("--type is for tables.")
        project = fitting.with_dataset(project, dataset)
        if task:
            project = fitting.with_task(project, task)
        note(describing.summary(dataset, project.task.needs_labels))
        note_skipped(dataset.skipped)
        if foreign := [name for name in settings if name not in project.hparams.names()]:
            note(f"{project.task.title} does not use {listing(foreign)}.")
        own = {name: value for name, value in settings.items() if name not in foreign}
        project = replace(project, hparams=project.hparams.changed(**own))
        note(fitting.refit_note(before, project))
        if go_on or (project.pretrained and project.data.targets):
            note(fitting.reset_note(before, project).replace("; Undo brings them back", " to suit the data"))
        pace = watch(Call("Preparing", lambda: pace_of(project.hparams.device)), worker)
        foreseen = estimate(project, project.task.epoch_size(project.plan, dataset), pace)
        note(foreseen.warning)
        if foreseen.to_fine_tune:
            note(f"For that, train {foreseen.to_fine_tune.catalog_name} with --pretrained --head-only.")
        start = starting.continued_run if go_on else starting.new_run
        job = Train(start(project, starting.next_number(project)), project)
        with on_stop_signal(job.stop):  # so that a second signal cannot cut the saving short
            _run(job, worker, project, output, as_json)


def _has_weights_of_no_run(project: Project) -> bool:
    """Those of a run are kept with it when another run takes their place."""
    kept = {
        id(array) for run in project.runs if run.best for held in run.best.weights.values() for array in held.values()
    }
    return any(id(array) not in kept for held in project.weights.values() for array in held.values())


def _column_type(option: str) -> tuple[str, ColumnType]:
    column, _, name = option.rpartition("=")
    for each in get_args(ColumnType):
        if column and each == name.strip().lower():
            return column, each
    raise UserError(f"--type takes COLUMN=TYPE, where the types are {listing(get_args(ColumnType))}.")


def _reading(
    project: Project,
    source: str,
    go_on: bool,
    forecast: bool,
    targets: tuple[str, ...],
    types: tuple[tuple[str, ColumnType], ...],
) -> Reading:
    """Weights that go on training read any data by their own schema, unless an option asks for another."""
    data, reading = project.data, usual_reading(project)
    has_schema = data.columns or data.vocabulary or data.levels.white is not None
    same_targets = ((), Reading.afresh(data).targets, tuple(each.name for each in data.targets))
    is_same_task = targets in same_targets and (not forecast or isinstance(data, SeriesSchema))
    starts_from_weights = project.weights if go_on else project.pretrained and data.targets
    if starts_from_weights and has_schema and is_same_task and not types:
        return Reading.like(data)
    if is_same_task and (source == data.source or is_same_file(Path(source), data.source)):
        reading = Reading.afresh(data)
    elif targets or forecast:
        reading = reading._replace(form=SeriesSchema if forecast else None, targets=targets)
    return reading._replace(types=(*reading.types, *types))


def _run(job: Train, worker: Worker, project: Project, out: Output | None, as_json: bool) -> None:
    def with_run(run: Run) -> tuple[Project, str]:
        remark = (document := Document(project, "")).record(run)
        return document.project, remark

    def latest() -> Project | None:
        return with_run(run)[0] if (run := job.as_if_stopped) and run.best else None

    first = job.latest
    run = watch(job, worker, Checkpoints(out, latest).save_if_due) if out else watch(job, worker)
    note(job.device_note)
    failure = None
    if out and run.best:
        trained, remark = with_run(run)
        note(remark)
        try:
            out.save(trained)
        except UserError as error:
            failure = rescue(trained, out.path, error)
    if run.state == "diverged":
        raise UserError(f"{run.divergence} {failure or ''}".strip())
    _report(run, first, as_json)
    for finding in run.findings:
        note(f"{finding.title}: {finding.advice}")
    if failure:
        raise failure
    if not out:
        note("Nothing was saved: --out FILE keeps the trained network.")
    else:
        note(f"Saved {out.path}." if run.best else "The run gave no usable weights.")
    if run.state == "stopped":
        raise typer.Exit(130)


def _report(run: Run, first: Run, as_json: bool) -> None:
    steps, samples, seconds = (now - then for now, then in zip(run.clock, first.clock, strict=True))
    speed = samples / seconds if seconds else 0.0
    metrics = run.held_out.metrics if run.held_out else {}
    part = run.held_out.split if run.held_out else "validation"
    if as_json:
        record = {"steps": steps, "seconds": seconds, "samples_per_second": speed, "metrics": metrics, "split": part}
        print_json(record | _schema(run) | ({"caveat": run.caveat} if run.caveat else {}))
    else:
        print(f"{steps:,} steps in {seconds:.1f} s on the {run.device} ({speed:,.0f} samples/s)")
        for name, value in metrics.items():
            print(f"{part} {metric_title(name)}: {metric_text(name, value, digits=2)}")


def _schema(run: Run) -> dict[str, object]:
    """The first target, and its classes."""
    data = run.data
    classes = () if run.goal.each_step or not run.goal.widths or not run.task.has_epochs else data.answers(0)
    return given(target=data.targets[0].name if data.targets else None, classes=classes or None)


def _setting(text: str) -> tuple[str, str]:
    """The name and value of one --set."""
    typed, equals, value = text.partition("=")
    name = typed.strip().replace("-", "_")
    names = sorted({name for task in TASKS for name in task_spec(task).settings.names()})
    if not equals or name not in names:
        about_layers = " A layer's settings are changed in the window." if "." in name else ""
        raise UserError(
            f"--set {text}: --set takes NAME=VALUE, where NAME is a hyperparameter: {', '.join(names)}.{about_layers}"
        )
    return name, value
