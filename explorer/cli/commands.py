"""The commands. Each imports torch only if it needs it."""

from typing import Annotated

import typer

from explorer.cli.compress import compress
from explorer.cli.console import note, print_json, print_table
from explorer.cli.exchange import export_network, import_network
from explorer.cli.options import AsJson, NetworkName
from explorer.cli.predict import generate, predict
from explorer.cli.teach import teach
from explorer.cli.train import train
from explorer.core.errors import UserError
from explorer.data.sources import SOURCES
from explorer.graph import summary
from explorer.graph.blocks import EXPLANATIONS
from explorer.graph.fixes import fit_heads
from explorer.graph.plan import Goal
from explorer.graph.planner import plan
from explorer.interop.catalog import CATALOG
from explorer.interop.opening import open_network
from explorer.layers import PALETTE
from explorer.layers.ends import Input
from explorer.project import fitting
from explorer.training.hyperparameters import OPTIMIZERS

app = typer.Typer(
    help="Build, inspect, train and use neural networks. With no command, 'nn-explorer [NETWORK]' opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command("list")
def list_names(as_json: AsJson = False) -> None:
    """Name the networks, layers, datasets and optimisers."""
    names = {
        "networks": list(CATALOG),
        "layers": [*(kind.__name__ for kind in PALETTE), *EXPLANATIONS],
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
    project = open_network(network).project
    graph = project.graph
    if shape and plan(graph).inputs:
        graph = fitting.with_input(graph, Input().changed(shape=shape).shape)
    goal = Goal((classes,), project.goal.each_step) if classes else Goal(each_step=project.goal.each_step)
    planned = plan(fit_heads(graph, goal) if classes else graph, goal)
    if planned.obstacle:
        raise UserError(planned.obstacle)
    for step in planned.problems:
        note(f"{step.path}: {step.problem and step.problem.message}")
    gaps = summary.gaps(planned)
    note("\n".join(gaps.values()))
    if project.trained and project.trained.run is None and network.lower() not in CATALOG:
        note(f"Weights: {project.trained.origin}")
    steps = [*planned.inputs, *(step for step in planned.layers if not isinstance(step.node.layer, Input))]
    if as_json:
        incomplete, layers = {"incomplete": list(gaps)} if gaps else {}, list(map(summary.record, steps))
        print_json({"parameters": planned.parameters, "macs": planned.macs, **incomplete, "layers": layers})
    else:
        rows = [(step.path, *summary.row(step, planned.parameters)[1:]) for step in steps]
        print_table([summary.COLUMNS, *rows], left_aligned=2)
        print()
        print_table(list(summary.figures(planned).items()), left_aligned=1)


app.command()(train)
app.command()(teach)


app.command()(predict)
app.command()(generate)
app.command()(compress)
app.command("export")(export_network)
app.command("import")(import_network)
