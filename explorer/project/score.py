"""The score of the weights on the canvas, and how far it can be trusted."""

from collections.abc import Callable
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.data.dataset import RECORDED
from explorer.data.unseen import NO_RECORD
from explorer.graph.planner import plan
from explorer.project.project import Project
from explorer.project.starting import structure
from explorer.training.evaluation import Evaluation
from explorer.training.run import Run


class Score(NamedTuple):
    """The held-out score of some weights, with remarks on how far it can be trusted."""

    evaluation: Evaluation | None
    remarks: list[str]
    """What a reader must know. Unless it is a test score, the first says why not."""


def run_as_trained(project: Project) -> Run | None:
    """The run in use, if the project's network and weights are still exactly its best.

    Edits, Undo and compression can all leave weights that name a run, but to which its scores do not apply.
    """
    if not (run := project.run_in_use) or not run.best or structure(plan(run.graph)) != structure(project.plan):
        return None
    is_same = all(
        array is project.weights.get(key, {}).get(name)
        for key, held in run.best.weights.items()
        for name, array in held.items()
    )
    return run if is_same else None


def score_of(project: Project, measure: Callable[[], Evaluation | None]) -> Score:
    """The score of the project's weights: their run's test score, or else what `measure` gives.

    `measure` raises UserError if the data is not to be had.
    """
    run, trained = project.run_in_use, run_as_trained(project)
    scored, lack, also = trained.test if trained else None, "The data has no test split.", []
    if not scored:
        try:
            scored = measure()
            also += ["It was scored at export."] * bool(scored)
        except UserError:  # whose message may name a path
            scored = trained.held_out if trained else None
            lack = "There is no test score, since the data is missing or has changed."
    if run and not trained:
        also.append(f"The network or its weights are no longer the best of {run.name}, whose curves these are.")
    if not run:
        lack = lack if project.require_usable().data.source else "These weights came without data to test them on."
        if project.require_usable().data.source == RECORDED:
            lack = "The project keeps only the taught samples, so any score is the one that was measured at teaching."
        doubt = "The weights are from no run of this project, so it cannot vouch for what they were trained on."
        if (seen := project.require_usable().seen) and seen.is_complete:
            doubt = "The weights are from no run of this project. No score counts samples that they were trained on."
        return Score(scored, [doubt, *also] if scored and scored.split == "test" else [lack, doubt, *also])
    caveat = run.caveat if run.seen or not project.task.has_epochs else NO_RECORD
    if not scored:
        return Score(None, [caveat or lack, *also])
    also += [caveat] if caveat else []
    if scored.split != "test":
        return Score(scored, [lack, "The validation split picked the weights, so its score flatters them.", *also])
    if len(project.runs) > 1:
        also.append(
            f"The project has {len(project.runs)} runs, and the score is fair only if it did not pick this one."
        )
    if not project.task.has_epochs:
        return Score(
            scored, ["The test episodes did not pick the weights. They are of the game that it learnt.", *also]
        )
    if not run.seen or not run.seen.is_complete:
        return Score(scored, also)
    return Score(scored, ["The test split chose nothing: it was not trained on, nor did it pick the weights.", *also])
