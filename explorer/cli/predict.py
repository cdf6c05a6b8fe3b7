"""The predict command."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from explorer.catalog import CATALOG
from explorer.cli.console import note, print_json
from explorer.cli.options import AsJson, NetworkName, WeightsFile, with_weights
from explorer.cli.predict_messages import predict_messages
from explorer.cli.predict_rows import predict_rows, predict_series
from explorer.cli.prediction import Prediction, classified
from explorer.data.dataset import Kind
from explorer.data.pictures import open_picture
from explorer.engine.checkpoints import entry_with_weights
from explorer.engine.opening import open_network
from explorer.errors import UserError
from explorer.project.project import Project


def predict(
    network: NetworkName,
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Pictures, tables, messages, or files with a message on each line."),
    ],
    weights: WeightsFile = None,
    as_json: AsJson = False,
) -> None:
    """Give the answer for each picture, message or row, or the next value of a series."""
    project = open_network(network).project
    if project.data.goal.each_step:
        raise UserError("This network writes text. Use 'nn-explorer generate' with --prompt.")
    if project.data.kind is Kind.GAME:
        raise UserError("This network plays a game. Open it in the window to watch it.")
    for name in inputs if project.data.kind is not Kind.MESSAGES else ():
        if not Path(name).is_file():
            raise UserError(f"There is no file {name}.")
    project = with_weights(project, network.lower() in CATALOG and bool(entry_with_weights(project)), weights)
    note(f"Weights: {project.require_usable().origin}")
    answering = {Kind.MESSAGES: predict_messages, Kind.TABLE: predict_rows, Kind.SERIES: predict_series}
    results = answering.get(project.data.kind, _pictures)(project, inputs)
    if as_json:
        print_json([result.record for result in results])
    else:
        for result in results:
            print(result.line)


def _pictures(project: Project, names: list[str]) -> Iterator[Prediction]:
    from explorer.engine.predicting import Predictor

    predictor = Predictor(project)
    for name in names:
        picture = open_picture(Path(name))
        try:
            answer = predictor(picture)
        except UserError as error:
            raise UserError(f"{Path(name).name}: {error}") from None
        others = (f"{output}: {each.verdict}" for output, each in answer.others.items())
        yield classified(name, answer.labels, answer.probabilities, *others)
