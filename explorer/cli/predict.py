"""The predict command."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from PIL import Image

from explorer.cli import options
from explorer.cli.console import note, print_json
from explorer.cli.options import AsJson, NetworkName, WeightsFile, with_weights
from explorer.cli.predict_messages import predict_messages
from explorer.cli.predict_rows import predict_rows, predict_series
from explorer.cli.prediction import Prediction, classified
from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.dataset import Kind
from explorer.data.folders import is_litter, natural_order
from explorer.data.images.pictures import open_picture
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import entry_with_weights
from explorer.interop.opening import open_network
from explorer.project.interpretation import explanation
from explorer.project.project import Project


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
    """Give the answer for each picture, message or row, or the next value of a series."""
    project = open_network(network).project
    if project.goal.each_step:
        raise UserError("This network writes text. Use 'nn-explorer generate' with --prompt.")
    if project.data.kind is Kind.GAME:
        raise UserError("This network plays a game. Open it in the window to watch it.")
    if project.data.kind is not Kind.MESSAGES and not any(map(os.path.exists, inputs)):
        raise UserError(f"There is no file {listing(inputs)}.")
    project = with_weights(project, network.lower() in CATALOG and bool(entry_with_weights(project)), weights)
    values = {"scaling": scaling, "mean": mean, "std": std, "channels": channels}
    framing = {"size": size, "resize": resize, "crop": crop, "interpolation": interpolation}
    project = options.as_stated(project, sigmoid, labels=labels, **values, **framing)
    trained = project.require_usable()
    note("\n".join([f"Weights: {project.origin}", *(explanation(project) if trained.run is None else ())]))
    results, failures = _answers(project, inputs)
    if as_json and (results or not failures):
        print_json([result.record for result in results])
    elif not as_json:
        for result in results:
            print(result.line)
    if failures:
        raise UserError("\n".join(dict.fromkeys(failures)))


def _answers(project: Project, inputs: list[str]) -> tuple[list[Prediction], list[str]]:
    """The predictions, and a sentence for each input that gets none."""
    kind, answer = project.data.kind, _answering(project)
    results: list[Prediction] = []
    failures = []
    for name in _with_folders_opened(inputs) if kind is Kind.PICTURES else inputs:
        # Unlike Path's methods, these take a message that is too long for a file's name.
        if os.path.isdir(name):  # noqa: PTH112
            advice = " without pictures." if kind is Kind.PICTURES else ". Name the files in it."
            failures.append(f"{name} is a folder{advice}")
        elif kind is not Kind.MESSAGES and not os.path.isfile(name):  # noqa: PTH113
            failures.append(f"There is no file {name}.")
        else:
            try:
                results += list(answer(name))
            except UserError as error:
                failures.append(_naming(name, str(error)) if len(inputs) > 1 or kind is Kind.PICTURES else str(error))
    return results, failures


def _answering(project: Project) -> Callable[[str], Iterable[Prediction]]:
    by_kind = {Kind.MESSAGES: predict_messages, Kind.TABLE: predict_rows, Kind.SERIES: predict_series}
    if project.data.kind in by_kind:
        return lambda name: by_kind[project.data.kind](project, [name])

    from explorer.tasks.classification.predictor import Predictor

    predictor = Predictor(project)

    def answer_picture(name: str) -> Iterator[Prediction]:
        answer = predictor(open_picture(Path(name), project.data.white))
        others = [f"{output}: {each.verdict}" for output, each in answer.others.items()]
        if answer.value is None:
            yield classified(name, answer.labels, answer.probabilities, *others)
        else:
            yield Prediction({"input": name, "value": answer.value}, "; ".join([f"{name}: {answer.label}", *others]))

    return answer_picture


def _with_folders_opened(names: list[str]) -> Iterator[str]:
    """Each folder gives way to the pictures below it, if there are any."""
    for name in names:
        found = (
            path
            for path in Path(name).rglob("*")
            if path.suffix.lower() in Image.registered_extensions()
            and not any(map(is_litter, path.relative_to(name).parts))
            and not path.is_dir()
        )
        yield from sorted(map(str, found), key=natural_order) or [name]


def _naming(name: str, message: str) -> str:
    """The message, with the input's whole path in it."""
    if name in message:
        return message
    short = Path(name).name
    return name + message.removeprefix(short) if short and message.startswith(short) else f"{name}: {message}"
