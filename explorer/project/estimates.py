"""How long a run would take, before anything is built, and what to train instead."""

from typing import NamedTuple

from explorer.core.wording import duration_text
from explorer.project.project import Project
from explorer.training.pace import Pace

LONG_SECONDS = 600


class Estimate(NamedTuple):
    """How long a run would take, with any advice."""

    seconds: float
    alternative: Project | None = None
    """A smaller network with the same data, for a run that is long."""
    warning: str = ""
    to_fine_tune: Project | None = None


def run_seconds(project: Project, samples: int, pace: Pace) -> float:
    """How many seconds a run would take at this pace. `samples` is the size of an epoch."""
    return pace.run_seconds(project.plan, project.hparams, project.data, samples)


def is_long(project: Project, samples: int, pace: Pace) -> bool:
    """Whether a run would take surprisingly long. A length given in seconds is no surprise to anyone."""
    return project.hparams.unit != "seconds" and run_seconds(project, samples, pace) > LONG_SECONDS


def estimate(project: Project, samples: int, pace: Pace) -> Estimate:
    """A run's length, with any advice that its task has. `samples` is the size of an epoch."""
    seconds = run_seconds(project, samples, pace)
    warning = f"This run would take about {duration_text(seconds)} on the {pace.device}."
    found = Estimate(seconds, warning=warning if is_long(project, samples, pace) else "")
    advised: Estimate | None = project.task.advice.get()(project, samples, pace, found) if project.task.advice else None
    return advised or (found._replace(warning=f"{found.warning} Try a shorter run.") if found.warning else found)
