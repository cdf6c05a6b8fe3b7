"""The compress command."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.console import note, print_json, print_table, watch
from explorer.cli.options import AsJson, Force, NetworkName, Pretrained, WeightsFile, given, with_weights
from explorer.cli.saving import output_at, rescue
from explorer.core.errors import UserError
from explorer.core.jobs import Worker, prepare_for_training
from explorer.interop.opening import open_network
from explorer.project.project import Project
from explorer.tools.compression.compressing import COLUMNS, Compress, Compressed, float_bytes
from explorer.tools.compression.search import Limits

_HELP = {name: f"{field.description}." for name, field in Limits.model_fields.items()}


def compress(
    network: NetworkName,
    out: Annotated[Path, typer.Option(help="The .nnx file to write.")],
    keep: Annotated[float | None, typer.Option(help=_HELP["keep"])] = None,
    bits: Annotated[int | None, typer.Option(help=_HELP["bits"])] = None,
    tolerance: Annotated[float | None, typer.Option(help=_HELP["tolerance"])] = None,
    steps: Annotated[int | None, typer.Option(help=_HELP["steps"])] = None,
    data: Annotated[
        Path | None, typer.Option(exists=True, help="Where the network's data is, if it has moved.")
    ] = None,
    device: Annotated[str | None, typer.Option(help="auto, cpu, cuda or mps.")] = None,
    pretrained: Pretrained = False,
    weights: WeightsFile = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Prune, retrain, share weights and Huffman-code a trained network."""
    limits = Limits().changed(keep=keep, bits=bits, tolerance=tolerance, steps=steps)
    output = output_at(out, force, [network, data, weights])
    project = with_weights(open_network(network).project, pretrained, weights)
    project = replace(project, hparams=project.hparams.changed(**given(device=device)))
    with closing(Worker("training", prepare_for_training)) as worker:
        compressed = watch(Compress(_located(project, data) if data else project, limits), worker)
    try:
        output.save(compressed.project)
        compressed = compressed.with_size_of(output.path)
    except UserError as failure:
        raise rescue(compressed.project, out, failure) from None
    finally:
        _report(compressed, as_json)
    note(f"Saved {output.path}.")


def _report(compressed: Compressed, as_json: bool) -> None:
    if as_json:
        print_json(_record(compressed))
    else:
        headline = compressed.project.metric
        print_table([COLUMNS, *(stage.cells(headline) for stage in compressed.stages)], left_aligned=1)
        print(f"\n{compressed.summary}")
    for text in compressed.notes:
        note(text)


def _located(project: Project, path: Path) -> Project:
    return project.with_each_data(lambda data: replace(data, source=str(path.resolve())))


def _record(compressed: Compressed) -> dict[str, object]:
    stages = [
        {
            "name": stage.name,
            "bytes": stage.size,
            "ratio": stage.ratio,
            "kept": stage.kept,
            "bits": stage.bits,
            "metrics": held_out.metrics if (held_out := stage.test or stage.validation) else {},
            "split": held_out and held_out.split,
            "validation": stage.validation.metrics if stage.validation else {},
        }
        for stage in compressed.stages
    ]
    return {
        "float32_bytes": float_bytes(compressed.project),
        **{name: value for name, value in stages[-1].items() if name != "name"},
        "stages": stages,
        "notes": compressed.notes,
    }
