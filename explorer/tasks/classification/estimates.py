"""How long a run would take, before anything is built, and what to train instead if that is too long."""

from dataclasses import replace
from typing import NamedTuple

from explorer.core.wording import duration_text
from explorer.data.dataset import Kind
from explorer.data.images.photos import USUAL_SIDE
from explorer.data.sources import is_path
from explorer.interop.catalog import CATALOG
from explorer.project.comparing import with_network_of
from explorer.project.fine_tuning import Start, starting_from
from explorer.project.fitting import with_data, with_input
from explorer.project.project import Project
from explorer.training.pace import Pace

LONG_SECONDS = 600
PHOTO_BASE = "mobilenet-v2"
_PHOTOS, _FEW_PHOTOS, _PHOTOS_TO_SEE = (3, USUAL_SIDE, USUAL_SIDE), 1000, 1500
_ALTERNATIVES = ("resnet18", "small-resnet", "small-cnn")


class Estimate(NamedTuple):
    seconds: float
    alternative: Project | None = None
    """A smaller network with the same data, for a run that is long."""
    warning: str = ""
    to_fine_tune: Project | None = None


def is_long(project: Project, samples: int, pace: Pace) -> bool:
    """A length given in seconds is no surprise to anyone."""
    return (
        project.hparams.unit != "seconds"
        and pace.run_seconds(project.plan, project.hparams, project.data, samples) > LONG_SECONDS
    )


def for_few_photos(project: Project, samples: int) -> Project | None:
    """The network that works on them, unless the project has one. It lacks only its pretrained weights."""
    are_photos = project.data.kind is Kind.PICTURES and is_path(project.data.source) and project.data.shape == _PHOTOS
    if not are_photos or project.pretrained or samples > _FEW_PHOTOS * len(project.data.labels):
        return None
    base = CATALOG[PHOTO_BASE].project
    epochs = max(2, min(20, round(_PHOTOS_TO_SEE / samples)))
    hparams = base.hparams.changed(length=epochs, batch_size=16, device=project.hparams.device)
    swapped = replace(with_network_of(project, base), hparams=hparams)
    return swapped.with_graph(with_input(swapped.graph, base.plan.input_shape))


def estimate(project: Project, samples: int, pace: Pace) -> Estimate:
    """`samples` is the size of an epoch."""
    seconds = pace.run_seconds(project.plan, project.hparams, project.data, samples)
    if proposal := for_few_photos(project, samples):
        tuned = starting_from(proposal, Start.NEW_HEAD)
        return Estimate(
            seconds,
            warning=f"{samples:,} photos are too few to learn from nothing. Fine-tuning a pretrained "
            f"{CATALOG[PHOTO_BASE].title} in colour works, and takes about "
            f"{duration_text(pace.run_seconds(tuned.plan, tuned.hparams, tuned.data, samples))}.",
            to_fine_tune=proposal,
        )
    if not is_long(project, samples, pace):
        return Estimate(seconds)
    warning = f"This run would take about {duration_text(seconds)} on the {pace.device}."
    for name in _ALTERNATIVES if project.data.kind is Kind.PICTURES else ():
        smaller = with_data(CATALOG[name].project, project.data)
        smaller = replace(smaller, hparams=smaller.hparams.changed(device=project.hparams.device))
        quicker = pace.run_seconds(smaller.plan, smaller.hparams, smaller.data, samples)
        if quicker < LONG_SECONDS / 2 and smaller.plan.macs < project.plan.macs:
            return Estimate(
                seconds, smaller, f"{warning} {CATALOG[name].title} would take about {duration_text(quicker)}."
            )
    return Estimate(seconds, warning=f"{warning} Try a shorter run.")
