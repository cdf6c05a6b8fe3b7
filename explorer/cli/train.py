"""The train command."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.console import note, print_json, watch
from explorer.cli.options import AsJson, NetworkName, Pretrained, WeightsFile, given, with_weights
from explorer.data import describing
from explorer.data.dataset import Dataset, Kind
from explorer.engine.estimates import PHOTO_BASE, estimate
from explorer.engine.jobs import Call, Worker, prepare_for_training
from explorer.engine.loading import FetchData, usual_reading
from explorer.engine.opening import open_network
from explorer.engine.training import Train
from explorer.engine.warm_up import pace_of
from explorer.errors import UserError
from explorer.project import file, fitting, starting
from explorer.project.document import Document
from explorer.project.fine_tuning import Start, starting_from
from explorer.tasks.results import metric_text, metric_title
from explorer.training.recipe import OPTIMIZERS
from explorer.training.run import Run


def train(
    network: NetworkName,
    data: Annotated[str | None, typer.Option(help="A dataset's name, a file or a folder.")] = None,
    target: Annotated[list[str] | None, typer.Option(help="A table's column to predict; one for each output.")] = None,
    forecast: Annotated[bool, typer.Option("--forecast", help="Read the table as a series in time.")] = False,
    epochs: Annotated[float | None, typer.Option(help="Train for this many passes over the data.")] = None,
    steps: Annotated[int | None, typer.Option(help="Train for this many steps.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Train for this long.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Samples per step.")] = None,
    optimizer: Annotated[str | None, typer.Option(help=", ".join(OPTIMIZERS))] = None,
    lr: Annotated[float | None, typer.Option(help="The learning rate.")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the first weights and the order of samples.")] = None,
    device: Annotated[str | None, typer.Option(help="auto, cpu, cuda or mps.")] = None,
    more: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other setting of the recipe.")
    ] = None,
    pretrained: Pretrained = False,
    head_only: Annotated[bool, typer.Option("--head-only", help="Freeze all pretrained layers but the head.")] = False,
    weights: WeightsFile = None,
    go_on: Annotated[bool, typer.Option("--continue", help="Go on from the project's weights.")] = False,
    out: Annotated[Path | None, typer.Option(help="Save the trained project as this .nnx file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train a network and report its score on held-out data."""
    lengths = given(epochs=epochs, steps=steps, seconds=seconds)
    if len(lengths) > 1:
        raise UserError("Give only one of --epochs, --steps and --seconds.")
    settings = given(batch_size=batch_size, optimizer=optimizer, learning_rate=lr, seed=seed, device=device)
    settings |= {
        name.strip().replace("-", "_"): value for name, _, value in (each.partition("=") for each in more or ())
    }
    for unit, length in lengths.items():
        settings |= {"unit": unit, "length": length}
    if out:
        file.require_writable(out)
    project = with_weights(open_network(network).project, pretrained, weights)
    if head_only:
        if not project.pretrained:
            raise UserError("--head-only needs weights to keep: add --pretrained or --weights.")
        project = starting_from(project, Start.NEW_HEAD)
    if not (data or project.data.source):
        raise UserError(f"{network} comes without data. Name some with --data, such as --data fashion-mnist.")
    project = before = replace(project, recipe=project.recipe.changed(**settings))
    reading = usual_reading(project)._replace(kind=Kind.SERIES if forecast else None, targets=tuple(target or ()))

    with closing(Worker("training", prepare_for_training)) as worker:
        dataset = watch(
            FetchData(data or project.data.source, project, reading if target or forecast else None), worker
        )
        if target and not dataset.choice.targets:
            raise UserError("--target is for tables.")
        _describe(dataset)
        project = fitting.with_dataset(project, dataset)
        project = replace(project, recipe=project.recipe.changed(**settings))
        note(fitting.refit_note(before, project))
        pace = watch(Call("Preparing", lambda: pace_of(project.recipe.device)), worker)
        foreseen = estimate(project, dataset.epoch_size(project.plan.input_shape), pace)
        note(
            foreseen.warning
            + f" For that, train {PHOTO_BASE} with --pretrained --head-only." * bool(foreseen.to_fine_tune)
        )
        start = starting.continued_run if go_on else starting.new_run
        job = Train(first := start(project, starting.next_number(project)), project)
        run = watch(job, worker)
    note(job.device_note)
    if out and run.best:
        document = Document(project, out.stem)
        note(document.record(run))
        file.save(document.project, out)
    if run.state == "diverged":
        raise UserError(run.divergence)
    _report(run, first, as_json)
    for finding in run.findings:
        note(f"{finding.title}: {finding.advice}")
    note(
        f"Saved {out}."
        if out and run.best
        else "The run gave no usable weights."
        if out
        else "Nothing was saved: --out FILE keeps the trained network."
    )
    if run.state == "stopped":
        raise typer.Exit(130)


def _describe(dataset: Dataset) -> None:
    note(" ".join([describing.counts(dataset), *dataset.notes]))
    for reason in dataset.skipped:
        note(f"Skipped: {reason}")


def _report(run: Run, first: Run, as_json: bool) -> None:
    steps, samples, seconds = (now - then for now, then in zip(run.clock, first.clock, strict=True))
    speed = samples / seconds if seconds else 0.0
    metrics = run.held_out.metrics if run.held_out else {}
    part = run.held_out.split if run.held_out else "validation"
    if as_json:
        print_json(
            {
                "steps": steps,
                "seconds": seconds,
                "samples_per_second": speed,
                "metrics": metrics,
                "split": part,
            }
        )
    else:
        print(f"{steps:,} steps in {seconds:.1f} s on the {run.device} ({speed:,.0f} samples/s)")
        for name, value in metrics.items():
            print(f"{part} {metric_title(name)}: {metric_text(name, value, digits=2)}")
