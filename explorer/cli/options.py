"""The arguments that several commands share."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.console import watch
from explorer.core.jobs import Worker
from explorer.interop.checkpoints import FetchWeights, load_weights
from explorer.project.interpretation import (
    Channels,
    Interpolation,
    Resize,
    Scaling,
    as_built,
    interpreted,
    with_sigmoid,
)
from explorer.project.project import Project
from explorer.project.starting import with_pretrained

NetworkName = Annotated[str, typer.Argument(metavar="NETWORK", help="A catalog name, a .nnx file or an .onnx file.")]
Pretrained = Annotated[bool, typer.Option("--pretrained", help="Use the published weights, downloaded once.")]
WeightsFile = Annotated[Path | None, typer.Option("--weights", help="Load this .safetensors or .pt state dict.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

ScalingOption = Annotated[Scaling | None, typer.Option(help="The range of pixel values that the model takes.")]
Mean = Annotated[str | None, typer.Option(metavar="M[,M,M]", help="Subtract this, in the model's order of channels.")]
Std = Annotated[str | None, typer.Option(metavar="S[,S,S]", help="Then divide by this.")]
ChannelsOption = Annotated[Channels | None, typer.Option(help="The order in which the model takes the colours.")]
Size = Annotated[str | None, typer.Option(metavar="HxW", help="The size of picture that the model takes.")]
ResizeOption = Annotated[Resize | None, typer.Option(help="How a picture gets that size.")]
Crop = Annotated[float | None, typer.Option(help="The central share of each side to keep, such as 0.875.")]
InterpolationOption = Annotated[Interpolation | None, typer.Option(help="How pixels are blended in resizing.")]
Labels = Annotated[str | None, typer.Option(metavar="LIST|FILE", help="The classes in order: cat,dog or a file.")]
AddSigmoid = Annotated[bool, typer.Option("--sigmoid", help="Give each output a sigmoid of its own, and no softmax.")]


def with_weights(project: Project, pretrained: bool, path: Path | None) -> Project:
    """The project with the weights in the file at `path`, or else its published ones if `pretrained`."""
    if path:
        return as_built(load_weights(project, path))
    if not pretrained or project.pretrained:
        return project
    with closing(Worker("data")) as worker:
        return with_pretrained(project, watch(FetchWeights(project), worker))


def as_stated(project: Project, sigmoid: bool, **settings: object) -> Project:
    """The project with the preprocessing and labels that options give."""
    return interpreted(with_sigmoid(project) if sigmoid else project, **given(**settings))


def given(**options: object) -> dict[str, object]:
    """The options that are not None."""
    return {name: value for name, value in options.items() if value is not None}
