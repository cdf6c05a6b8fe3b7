"""The arguments that several commands share."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.console import watch
from explorer.engine.checkpoints import FetchWeights, read_weights
from explorer.engine.jobs import Worker
from explorer.project.fine_tuning import with_pretrained
from explorer.project.project import Project

NetworkName = Annotated[str, typer.Argument(metavar="NETWORK", help="A catalog name, a .nnx file or an .onnx file.")]
Pretrained = Annotated[bool, typer.Option("--pretrained", help="Use the published weights, downloaded once.")]
WeightsFile = Annotated[Path | None, typer.Option("--weights", help="Load this .safetensors or .pt state dict.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def with_weights(project: Project, pretrained: bool, path: Path | None) -> Project:
    if path:
        return with_pretrained(project, read_weights(project, path))
    if not pretrained or project.pretrained:
        return project
    with closing(Worker("data")) as worker:
        return with_pretrained(project, watch(FetchWeights(project), worker))


def given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}
