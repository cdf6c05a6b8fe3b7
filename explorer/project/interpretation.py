"""What a model from another tool does not say of itself: how pictures are prepared, and what its outputs mean."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isfinite
from typing import Literal, Self

import numpy as np
from pydantic import Field

from explorer.core.errors import UserError, refusal_of
from explorer.core.settings import Extent, Settings
from explorer.core.wording import listing, plural, shape_text
from explorer.data.dataset import NO_DATA
from explorer.data.images.preprocessing import IMAGENET_MEAN, IMAGENET_STD, Preprocessing, is_channels_last
from explorer.data.labels import read_labels
from explorer.graph import edits
from explorer.graph.model import Port
from explorer.graph.probabilities import gives_probabilities
from explorer.layers.activation import LogSoftmax, Sigmoid
from explorer.layers.sliding import per_axis
from explorer.project.fitting import with_input
from explorer.project.project import Project, TrainedWeights

Scaling = Literal["0-1", "0-255", "-1..1", "imagenet"]
Resize = Literal["crop", "stretch", "symbol", "object"]
Interpolation = Literal["bilinear", "bicubic"]
Channels = Literal["rgb", "bgr"]

ASSUMING = ", assuming "
"""In the origin of some weights, it comes before the labels and scaling that nobody has confirmed."""
_SCALINGS: dict[Scaling, tuple[tuple[float, ...], tuple[float, ...]]] = {
    "0-1": ((0.0,), (1.0,)),
    "0-255": ((0.0,), (1 / 255,)),
    "-1..1": ((0.5,), (0.5,)),
    "imagenet": (IMAGENET_MEAN, IMAGENET_STD),
}
_LARGEST_SIDE = 8192


class Interpretation(Settings):
    """A picture classifier's preprocessing and labels, as the user sees and states them."""

    title = "Preprocessing"

    scaling: Scaling = Field(default="0-1", description="The range of the pixels' values, or ImageNet's mean and std")
    mean: str = Field(default="0", description="Subtracted after scaling: one number, or one for each channel in order")
    std: str = Field(default="1", description="The divisor after that: one number, or one for each channel in order")
    channels: Channels = Field(default="rgb", description="The order in which the network takes the colours")
    size: Extent = Field(default=224, description="What pictures are resized to: one number, or height×width")
    resize: Resize = Field(
        default="crop",
        description="Cut a picture to shape, stretch it, or centre its symbol or object in white on black",
    )
    crop: float = Field(default=1, gt=0, le=1, description="The central share of each side that is kept")
    interpolation: Interpolation = Field(default="bilinear", description="How pixels are blended in resizing")
    labels: str = Field(default="", description="A list such as cat,dog, or a file with a label on each line")

    @classmethod
    def of(cls, preprocessing: Preprocessing) -> Self:
        """The labels are left empty, which stands for those that the project has."""
        fit = "stretch" if preprocessing.stretch else "crop"
        return cls().changed(
            **_scaling_of(preprocessing),
            channels="bgr" if preprocessing.bgr else "rgb",
            size=preprocessing.shape[1:],
            resize=fit if preprocessing.framing == "photo" else preprocessing.framing,
            crop=preprocessing.crop,
            interpolation="bicubic" if preprocessing.bicubic else "bilinear",
        )


def require_preprocessing(project: Project) -> Preprocessing:
    """The preprocessing of the project's weights. Raises UserError if there is none."""
    if not project.trained:
        raise UserError("This network has no weights yet, and preprocessing and labels belong to weights.")
    if not project.trained.preprocessing:
        raise UserError("Preprocessing and labels can be set only for a network that reads pictures.")
    return project.trained.preprocessing


def require_picture_input(project: Project) -> None:
    """Raises unless pictures can fill the network's Input. Another tool's model may be for a table."""
    pictures, shape = require_preprocessing(project).shape, project.plan.input_shape
    if project.data.source == NO_DATA and not replace(project.data, shape=pictures).fills(shape):
        raise UserError(
            f"This network's input of {shape_text(shape)} numbers is no picture, and nothing says how a table or a "
            "text becomes those numbers. It can be inspected, or trained on your data."
        )
    project.task.check_inputs(project.plan, replace(project.data, shape=pictures))


def interpreted(project: Project, **settings: object) -> Project:
    """The project with some of an Interpretation's settings. Scaling, mean and std are replaced together."""
    if not settings:
        return project
    before = require_preprocessing(project)
    stated = Interpretation.of(before).changed(**settings)
    after = replace(
        before,
        framing="photo" if stated.resize in ("crop", "stretch") else stated.resize,
        stretch=stated.resize == "stretch",
        crop=stated.crop,
        bicubic=stated.interpolation == "bicubic",
        bgr=stated.channels == "bgr",
    )
    if after.bgr and _channels(after) == 1:
        raise UserError("The network takes grey pictures, which have no order of channels.")
    if after.framing != "photo" and settings.keys() & {"crop", "interpolation"}:
        raise UserError(f"Pictures are framed as {after.framing}s. Set resize to crop or stretch as well.")
    if "size" in settings:
        height, width = per_axis(stated.size, 2)
        project, after = _resized(project, height, width), replace(after, shape=(after.shape[0], height, width))
    if scaling := {name: settings[name] for name in ("scaling", "mean", "std") if name in settings}:
        after = _scaled(after, Interpretation().changed(**scaling))
        project = _with_trained(project, lambda each: _confirmed(each, labels=False))
    project = _with_trained(project, lambda each: replace(each, preprocessing=after))
    if stated.labels:
        project = with_labels(project, read_labels(stated.labels))
        project = _with_trained(project, lambda each: _confirmed(each, labels=True))
    return project


def with_labels(project: Project, labels: Sequence[str]) -> Project:
    """The project with its outputs named in order. Two labels make a single output predict no or yes."""
    if tuple(labels) == project.data.labels:
        return project
    outputs = [step for step in project.plan.outputs if step.output.target == "class"]
    shapes = {step.signal.shape if step.signal else () for step in outputs}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1:
        raise UserError("This network's output is not a row of class scores, so it cannot take labels.")
    if len(labels) != max(2, shape[0]):
        wanted = "2 labels, for no and yes" if shape == (1,) else plural(shape[0], "label")
        raise UserError(f"The network has {plural(shape[0], 'output')}, so it needs {wanted}, not {len(labels):,}.")
    graph = project.graph
    for step in outputs if shape == (1,) else ():
        graph = edits.configure(graph, step.node.id, loss="binary cross-entropy")
    data = replace(project.data, source=NO_DATA, labels=tuple(labels))
    return _with_trained(replace(project, graph=graph, data=data), lambda each: replace(each, data=data))


def with_sigmoid(project: Project) -> Project:
    """Reads each output as a logit of its own, for a model that leaves its sigmoid to the caller."""
    graph = project.graph
    for step in project.plan.outputs:
        if gives_probabilities(project.plan, step.key):
            raise UserError("The network's outputs are probabilities already, so they take no sigmoid.")
        graph = edits.insert_before(graph, Port(step.node.id), Sigmoid())
    return as_built(project.with_graph(graph))


def as_built(project: Project) -> Project:
    """The project with the labels 0 and 1 if its single output is a probability. Any other stays a number."""
    planned = project.plan
    if len(project.data.labels) == 1 and all(gives_probabilities(planned, step.key) for step in planned.outputs):
        return with_labels(project, ("0", "1"))
    return project


def explanation(project: Project) -> list[str]:
    """A line on how pictures are prepared and one on how the output is read, if the network takes pictures."""
    if not project.trained or not (preprocessing := project.trained.preprocessing) or project.plan.obstacle:
        return []
    if refusal_of(lambda: require_picture_input(project)):
        return []
    shown = Interpretation.of(preprocessing)
    colours = shown.channels.upper() if _channels(preprocessing) > 1 else "grey"
    parts = [f"{shape_text(preprocessing.shape[1:])} {colours}", f"resize {shown.resize}"]
    parts += [f"crop {shown.crop:g}", shown.interpolation] if preprocessing.framing == "photo" else []
    parts += [f"scaling {shown.scaling}"]
    parts += [f"mean {shown.mean}", f"std {shown.std}"] if (shown.mean, shown.std) != ("0", "1") else []
    return [f"Pictures: {', '.join(parts)}", f"Output: {_output_text(project)}"]


def _output_text(project: Project) -> str:
    output, labels = project.plan.outputs[0], project.data.labels
    if len(labels) < 2:
        return "one number, as it is" if output.signal and output.signal.shape == (1,) else "no classes"
    if gives_probabilities(project.plan, output.key):
        reading = "probabilities"
    elif isinstance(project.plan.by_key[output.sources[0]].node.layer, LogSoftmax):
        reading = "log-probabilities"
    elif output.output.loss in ("auto", "cross-entropy"):
        reading = "a softmax over logits"
    else:
        reading = "a sigmoid over logits" if output.output.loss == "binary cross-entropy" else "scores"
    return f"{reading} for {listing(labels)}"


def _with_trained(project: Project, changed: Callable[[TrainedWeights], TrainedWeights]) -> Project:
    """Changes the weights' description, also where new runs start from the same weights."""
    trained, pretrained = project.trained, project.pretrained
    if trained and pretrained and pretrained.origin == trained.origin:
        pretrained = changed(pretrained)
    return replace(project, trained=trained and changed(trained), pretrained=pretrained)


def _confirmed(trained: TrainedWeights, labels: bool) -> TrainedWeights:
    """Without the words in its origin that call the labels, or else the scaling, assumed."""
    source, _, assumed = trained.origin.partition(ASSUMING)
    left = " and ".join(part for part in assumed.split(" and ") if part.endswith("labels") != labels)
    return replace(trained, origin=source + ASSUMING + left if left else source)


def _resized(project: Project, height: int, width: int) -> Project:
    shape = project.plan.input_shape
    if max(height, width) > _LARGEST_SIDE:
        raise UserError(f"A picture's side can be at most {_LARGEST_SIDE:,} pixels.")
    if len(shape) == 3:
        wanted = (height, width, shape[2]) if is_channels_last(shape) else (shape[0], height, width)
        resized = project.with_graph(with_input(project.graph, wanted))
        if resized.is_usable or wanted == shape:
            return resized
    elif np.prod(shape) == require_preprocessing(project).shape[0] * height * width:
        return project
    raise UserError(f"The weights fit an input of {shape_text(shape)}, and not pictures of {height}×{width}.")


def _channels(preprocessing: Preprocessing) -> int:
    return max(preprocessing.shape[0], len(preprocessing.mean))


def _scaled(preprocessing: Preprocessing, stated: Interpretation) -> Preprocessing:
    channels, order = _channels(preprocessing), -1 if preprocessing.bgr else 1
    mean, std = (_numbers(name, getattr(stated, name), channels)[::order] for name in ("mean", "std"))
    if stated.scaling == "imagenet" and channels == 1:
        raise UserError("ImageNet's scaling is for colour, and the network takes grey pictures.")
    if stated.scaling in ("imagenet", "-1..1") and (mean, std) != ([0], [1]):
        raise UserError("A mean and std of your own go with the scaling 0-1 or 0-255.")
    if stated.scaling == "0-1" and max(mean) > 1:
        raise UserError("A mean over 1 is for pixels from 0 to 255. Set the scaling to 0-255 as well.")
    if min(std) <= 0:
        raise UserError("The std should be above 0.")
    offset, unit = map(np.array, _SCALINGS[stated.scaling])
    means, stds = np.broadcast_arrays(offset + unit * mean, unit * std)
    return replace(preprocessing, mean=tuple(means.tolist()), std=tuple(stds.tolist()))


def _numbers(name: str, text: str, channels: int) -> list[float]:
    try:
        numbers = [float(part) for part in re.split(r"[\s,]+", text.strip("[]() "))]
    except ValueError:
        numbers = []
    if len(numbers) not in (1, channels) or not all(map(isfinite, numbers)):
        raise UserError(f"The {name} should be one number{', or three with commas' if channels > 1 else ''}.")
    return numbers


def _scaling_of(preprocessing: Preprocessing) -> dict[str, str]:
    mean, std = np.array(preprocessing.mean), np.array(preprocessing.std)
    for name, (offset, unit) in _SCALINGS.items():
        if np.allclose(mean, offset) and np.allclose(std, unit):
            return {"scaling": name}
    top = 255 if np.allclose(std, 1 / 255) else 1
    order = -1 if preprocessing.bgr else 1
    mean_text, std_text = (",".join(f"{top * value:g}" for value in values[::order]) for values in (mean, std))
    return {"scaling": f"0-{top}", "mean": mean_text, "std": std_text}
