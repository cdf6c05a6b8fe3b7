"""What to train instead: a pretrained network for a few photos, or a smaller one for a run that is long."""

from dataclasses import replace

from explorer.core.wording import duration_text
from explorer.data.images.photos import USUAL_SIDE
from explorer.data.sources import is_path
from explorer.interop.catalog import CATALOG
from explorer.project.comparing import with_network_of
from explorer.project.estimates import LONG_SECONDS, Estimate, run_seconds
from explorer.project.fitting import with_data, with_input
from explorer.project.project import Project
from explorer.project.starting import Start, starting_from
from explorer.training.pace import Pace

PHOTO_BASE = "mobilenet-v2"
_PHOTOS, _FEW_PHOTOS, _PHOTOS_TO_SEE = (3, USUAL_SIDE, USUAL_SIDE), 1000, 1500
_ALTERNATIVES = ("resnet18", "small-resnet", "small-cnn")


def for_few_photos(project: Project, samples: int) -> Project | None:
    """The network that works on them, unless the project has one. It lacks only its pretrained weights."""
    are_photos = is_path(project.data.source) and project.data.shape == _PHOTOS
    if not are_photos or project.pretrained or samples > _FEW_PHOTOS * len(project.data.labels):
        return None
    base = CATALOG[PHOTO_BASE].project
    epochs = max(2, min(20, round(_PHOTOS_TO_SEE / samples)))
    hparams = base.hparams.changed(length=epochs, batch_size=16, device=project.hparams.device)
    swapped = replace(with_network_of(project, base), hparams=hparams)
    return swapped.with_graph(with_input(swapped.graph, base.plan.input_shape))


def advise(project: Project, samples: int, pace: Pace, found: Estimate) -> Estimate | None:
    """The estimate with a better network to train, if there is one."""
    if proposal := for_few_photos(project, samples):
        seconds = run_seconds(starting_from(proposal, Start.NEW_HEAD), samples, pace)
        warning = (
            f"{samples:,} photos are too few to learn from nothing. Fine-tuning a pretrained "
            f"{CATALOG[PHOTO_BASE].title} in colour works, and takes about {duration_text(seconds)}."
        )
        return found._replace(warning=warning, to_fine_tune=proposal)
    for name in _ALTERNATIVES if found.warning else ():
        smaller = with_data(CATALOG[name].project, project.data)
        smaller = replace(smaller, hparams=smaller.hparams.changed(device=project.hparams.device))
        seconds = run_seconds(smaller, samples, pace)
        if seconds < LONG_SECONDS / 2 and smaller.plan.macs < project.plan.macs:
            warning = f"{found.warning} {CATALOG[name].title} would take about {duration_text(seconds)}."
            return found._replace(warning=warning, alternative=smaller)
    return None
