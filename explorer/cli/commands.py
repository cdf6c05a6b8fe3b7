"""The commands. Each imports torch only if it needs it."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from explorer.catalog import CATALOG
from explorer.cli.console import note, print_json, print_table, watch
from explorer.data.pictures import open_picture
from explorer.data.sources import SOURCES
from explorer.engine.jobs import Worker, prepare_for_training
from explorer.engine.opening import FetchData, open_network
from explorer.engine.training import Train
from explorer.errors import UserError
from explorer.layers import PALETTE
from explorer.layers.ends import Input
from explorer.network import summary
from explorer.network.fixes import fit_heads
from explorer.network.plan import plan
from explorer.project import file, fitting, starting
from explorer.training.recipe import OPTIMIZERS
from explorer.training.run import Run

app = typer.Typer(
    help="Build, inspect, train and use neural networks. With no command, 'nn-explorer [NETWORK]' opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

NetworkName = Annotated[str, typer.Argument(metavar="NETWORK", help="A catalog name or a .nnx file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


@app.command("list")
def list_names(as_json: AsJson = False) -> None:
    """Name the networks, layers, datasets and optimisers."""
    names = {
        "networks": list(CATALOG),
        "layers": [kind.__name__ for kind in PALETTE],
        "datasets": list(SOURCES),
        "optimizers": list(OPTIMIZERS),
    }
    if as_json:
        print_json(names)
    else:
        print("\n\n".join(f"{heading.title()}:\n  {', '.join(group)}" for heading, group in names.items()))


@app.command("summary")
def summarise(
    network: NetworkName,
    shape: Annotated[str | None, typer.Option("--input", help="Another input shape, such as 3x224x224.")] = None,
    classes: Annotated[int | None, typer.Option(min=1, help="Fit the head to this many classes.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show every layer's output shape, parameters and cost."""
    graph = open_network(network).project.graph
    if shape and plan(graph).inputs:
        graph = fitting.with_input(graph, Input().changed(shape=shape).shape)
    planned = plan(fit_heads(graph, classes) if classes else graph, classes)
    if planned.obstacle:
        raise UserError(planned.obstacle)
    for step in planned.problems:
        note(f"{step.path}: {step.problem and step.problem.message}")
    steps = [*planned.inputs, *(step for step in planned.layers if step.inputs)]
    if as_json:
        print_json(
            {
                "parameters": planned.parameters,
                "macs": planned.macs,
                "layers": list(map(summary.record, steps)),
            }
        )
    else:
        rows = [(step.path, *summary.row(step, planned.parameters)[1:]) for step in steps]
        print_table([summary.COLUMNS, *rows], left_aligned=2)
        print(f"\n{summary.totals(planned)}")


@app.command()
def train(
    network: NetworkName,
    data: Annotated[str | None, typer.Option(help="A dataset's name, or a folder of IDX files.")] = None,
    epochs: Annotated[float | None, typer.Option(help="Train for this many passes over the data.")] = None,
    steps: Annotated[int | None, typer.Option(help="Train for this many steps.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Train for this long.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Samples per step.")] = None,
    optimizer: Annotated[str | None, typer.Option(help=", ".join(OPTIMIZERS))] = None,
    lr: Annotated[float | None, typer.Option(help="The learning rate.")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the first weights and the order of samples.")] = None,
    device: Annotated[str | None, typer.Option(help="auto, cpu, cuda or mps.")] = None,
    go_on: Annotated[bool, typer.Option("--continue", help="Go on from the project's weights.")] = False,
    out: Annotated[Path | None, typer.Option(help="Save the trained project as this .nnx file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train a network and report its score on held-out data."""
    lengths = _given(epochs=epochs, steps=steps, seconds=seconds)
    if len(lengths) > 1:
        raise UserError("Give only one of --epochs, --steps and --seconds.")
    settings = _given(batch_size=batch_size, optimizer=optimizer, learning_rate=lr, seed=seed, device=device)
    for unit, length in lengths.items():
        settings |= {"unit": unit, "length": length}
    if out:
        file.require_writable(out)
    project = open_network(network).project
    project = before = replace(project, recipe=project.recipe.changed(**settings))

    with closing(Worker("training", prepare_for_training)) as worker:
        project = fitting.with_data(project, watch(FetchData(data or project.data.source), worker).choice)
        note(fitting.refit_note(before, project))
        start = starting.continued_run if go_on else starting.new_run
        job = Train(first := start(project, starting.next_number(project)))
        run = watch(job, worker)
    note(job.device_note)
    if out and run.best:
        file.save(project.with_run(run).using(run), out)
    if run.state == "diverged":
        raise UserError(run.divergence)
    _report(run, first, as_json)
    note(f"Saved {out}." if out and run.best else "Nothing was saved: --out FILE keeps the trained network.")
    if run.state == "stopped":
        raise typer.Exit(130)


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def _report(run: Run, first: Run, as_json: bool) -> None:
    steps, samples, seconds = (now - then for now, then in zip(run.clock, first.clock, strict=True))
    speed = samples / seconds if seconds else 0.0
    metrics = run.held_out.metrics if run.held_out else {}
    part = "test" if run.test else "validation"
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
            print(f"{part} {name}: {value:.2%}" if name == "accuracy" else f"{part} {name}: {value:.4f}")


@app.command()
def predict(
    network: NetworkName,
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Picture files.")],
    as_json: AsJson = False,
) -> None:
    """Name the class of each picture."""
    project = open_network(network).project
    note(f"Weights: {project.require_usable().origin}")
    from explorer.engine.predicting import Predictor

    predictor, results = Predictor(project), []
    for path in inputs:
        picture = open_picture(path)
        try:
            answer = predictor(picture)
        except UserError as error:
            raise UserError(f"{path.name}: {error}") from None
        probabilities = dict(zip(answer.labels, answer.probabilities, strict=True))
        results.append({"input": str(path), "label": answer.label, "probabilities": probabilities})
        if not as_json:
            print(f"{path}: {answer.label} ({probabilities[answer.label]:.1%})")
    if as_json:
        print_json(results)
