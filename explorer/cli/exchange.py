"""The commands that take networks to and from other tools."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli import options
from explorer.cli.console import note, watch
from explorer.cli.options import Force, NetworkName, Pretrained, WeightsFile, with_weights
from explorer.cli.saving import output_at, require_free
from explorer.core.errors import UserError, refusal_of
from explorer.core.jobs import Worker
from explorer.graph import summary
from explorer.interop.checkpoints import entry_with_weights
from explorer.interop.export_file import WITH_WEIGHTS, export
from explorer.interop.export_folder import ExportResults, ExportScript
from explorer.interop.opening import LIBRARIES, open_network
from explorer.project.interpretation import explanation


def export_network(
    network: NetworkName,
    out: Annotated[
        Path,
        typer.Argument(metavar="OUT", help="A .py, .onnx, .safetensors, .csv, .svg or .png file, or a new folder."),
    ],
    results: Annotated[bool, typer.Option("--results", help="Write a folder of results to hand in.")] = False,
    script: Annotated[
        bool, typer.Option("--script", help="Write a folder with a training script and its data.")
    ] = False,
    pretrained: Pretrained = False,
    weights: WeightsFile = None,
    force: Force = False,
) -> None:
    """Write a network's code, model, weights, summary, diagram, results or training script."""
    if results and script:
        raise UserError("Give only one of --results and --script.")
    document = open_network(network)
    project = with_weights(document.project, pretrained, weights)
    if results or script:
        with closing(Worker("exporting")) as worker:
            note(watch((ExportResults if results else ExportScript)(project, document.name, out), worker))
        return
    require_free(out, force, [network, weights, project.data.source])
    note(export(project, document.name, out))
    if out.suffix.lower() in WITH_WEIGHTS and not project.trained and entry_with_weights(project):
        note("Add --pretrained for the published weights.")


def import_network(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="torchvision:NAME, timm:NAME, an .onnx file or a catalog name.")
    ],
    out: Annotated[Path, typer.Option(help="The .nnx file to write.")],
    pretrained: Pretrained = False,
    weights: WeightsFile = None,
    scaling: options.ScalingOption = None,
    mean: options.Mean = None,
    std: options.Std = None,
    channels: options.ChannelsOption = None,
    size: options.Size = None,
    resize: options.ResizeOption = None,
    crop: options.Crop = None,
    interpolation: options.InterpolationOption = None,
    labels: options.Labels = None,
    sigmoid: options.AddSigmoid = False,
    force: Force = False,
) -> None:
    """Make an editable project of another tool's model."""
    output = output_at(out, force, [model, weights, labels])
    project = open_network(model, pretrained).project
    project = with_weights(project, pretrained and not model.lower().startswith(LIBRARIES), weights)
    values = {"scaling": scaling, "mean": mean, "std": std, "channels": channels}
    framing = {"size": size, "resize": resize, "crop": crop, "interpolation": interpolation}
    project = options.as_stated(project, sigmoid, labels=labels, **values, **framing)
    output.save(project)
    note(refusal_of(project.plan.require_runnable) or "")
    if project.trained:
        note("\n".join([f"Weights: {project.trained.origin}", *explanation(project)]))
    note(f"Saved {output.path}: {summary.totals(project.plan)}.")
