"""The commands that use a trained network: predict and generate."""

import os
from typing import Annotated

import typer

from explorer.cli import options
from explorer.cli.console import note, print_json
from explorer.cli.options import AsJson, NetworkName, WeightsFile, given, with_weights
from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.inputs import naming
from explorer.data.schemas import CharacterSchema
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import entry_with_weights
from explorer.interop.opening import open_network
from explorer.project.interpretation import explanation
from explorer.project.prediction import Prediction, Predictor
from explorer.project.text.generation import generation_for
from explorer.runtime.sampling import Sampling


def predict(
    network: NetworkName,
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Pictures or folders of them, tables, messages, or files of messages."),
    ],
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
    as_json: AsJson = False,
) -> None:
    """Give the prediction for each picture, message or row, or the next value of a series."""
    project = open_network(network).project
    if not (predictor := project.task.predictor):
        writes = "This network writes text. Use 'nn-explorer generate' with --prompt."
        raise UserError(writes if project.task.generation else project.task.why_no_predictor)
    if not isinstance(project.data, CharacterSchema) and not any(map(os.path.exists, inputs)):  # a text needs no file
        raise UserError(f"There is no file {listing(inputs)}.")
    project = with_weights(project, network.lower() in CATALOG and bool(entry_with_weights(project)), weights)
    values = {"scaling": scaling, "mean": mean, "std": std, "channels": channels}
    framing = {"size": size, "resize": resize, "crop": crop, "interpolation": interpolation}
    project = options.as_stated(project, sigmoid, labels=labels, **values, **framing)
    trained = project.require_usable()
    note("\n".join([f"Weights: {project.origin}", *(explanation(project) if trained.run is None else ())]))
    results: list[Prediction] = []
    failures = []
    model: Predictor = predictor.get()(project)
    for name in model.inputs(inputs):
        try:
            results += list(model.predict(name, note))
        except UserError as error:
            failures.append(str(error) if inputs == [name] else naming(name, str(error)))
    if as_json and (results or not failures):
        print_json([result.record for result in results])
    elif not as_json:
        for result in results:
            print(result.line)
    if failures:
        raise UserError("\n".join(dict.fromkeys(failures)))


def generate(
    network: NetworkName,
    prompt: Annotated[str, typer.Option(help="What to go on from, or to translate.")] = "",
    length: Annotated[int | None, typer.Option(help="How many characters to write.")] = None,
    temperature: Annotated[float | None, typer.Option(help="0 is greedy; higher is wilder.")] = None,
    top_k: Annotated[int | None, typer.Option(help="Choose among this many characters only.")] = None,
    top_p: Annotated[float | None, typer.Option(help="Choose among the fewest with this much probability.")] = None,
    seed: Annotated[int | None, typer.Option(help="Gives the same text every time.")] = None,
) -> None:
    """Write on from a prompt, or translate it."""
    sampling = Sampling().changed(**given(length=length, temperature=temperature, top_k=top_k, top_p=top_p, seed=seed))
    project = open_network(network).project
    job = generation_for(project, prompt, sampling)
    note(f"Weights: {project.origin}")
    note(job.remark)
    print(job.prefix, end="")
    for token in job.stream():
        print(token.text, end="", flush=token.text.isspace())
    print()
