"""Scoring weights that were changed from outside, and letting them recover."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil

from explorer.data.dataset import Dataset, Kind
from explorer.data.seen import Seen
from explorer.network.planner import plan
from explorer.network.thinning import matrices
from explorer.network.weights import Weights
from explorer.tasks.kinds import task_for
from explorer.tasks.results import Evaluation
from explorer.tasks.task import Check
from explorer.training.constraints import constraint, equals_stay, zeros_stay
from explorer.training.device import choose_device
from explorer.training.recipe import OPTIMIZERS, Recipe
from explorer.training.run import Checkpoint, Run
from explorer.training.trainer import Trainer

_SHARE_OF_A_RUN, _FEWEST_STEPS, _MOST_STEPS = 1 / 3, 1000, 4000
_SHARING_EFFORT = 0.3
_LEAST_DECAY = 0.3
"""It shrinks the weights that do nothing, so that the next pruning finds them."""


class Retraining:
    """`run` is the one that made the weights or, if they came from elsewhere, one that has not started."""

    def __init__(self, run: Run, dataset: Dataset, check: Check, steps: int | None = None) -> None:
        self._plan = plan(run.graph, run.data.goal)
        self._device = choose_device(run.recipe.device, self._plan)
        self._dataset, self._check = dataset, check
        steps = steps or _steps_like(run, dataset.epoch_size(self._plan.input_shape))
        recipe = _recovering(run.recipe, steps)
        self._run = Run(run.number, run.graph, run.data, recipe, run.preprocessing, seen=Seen())
        self._scorer = task_for(self._plan, dataset, run.preprocessing, self._device.torch, run.recipe)

    def validate(self, weights: Weights) -> Evaluation:
        self._scorer.network.load(weights)
        return self._scorer.validate(self._check)

    def test(self, weights: Weights) -> Evaluation | None:
        self._scorer.network.load(weights)
        is_apart = self._dataset.test or self._dataset.choice.kind is Kind.GAME
        return self._scorer.test(self._check) if is_apart else None

    def retrain(
        self, weights: Weights, is_shared: bool, progress: Callable[[float], None]
    ) -> tuple[Weights, Evaluation]:
        """The weights that validate best, from those given on, and their score. Zeros stay zero."""
        recipe, holder = self._run.recipe, equals_stay if is_shared else zeros_stay
        if is_shared:
            length, rate = ceil(recipe.length * _SHARING_EFFORT), recipe.learning_rate * _SHARING_EFFORT
            recipe = recipe.changed(length=length, learning_rate=rate, weight_decay=0)
        run = replace(self._run, recipe=recipe, checkpoint=Checkpoint(weights))
        constrain = constraint(matrices(self._plan, weights), holder, self._device.torch)
        trainer = Trainer(
            run, replace(self._dataset, test=None, can_validate=True), self._device, self._check, constrain
        )
        while not trainer.done:
            progress(trainer.progress)
            trainer.step()
        candidates = [weights, best.weights] if (best := trainer.report().best) else [weights]
        if not trainer.diverged:
            candidates.append(trainer.task.network.snapshot())
        return max(((each, self.validate(each)) for each in candidates), key=lambda pair: pair[1].merit)


def _steps_like(run: Run, epoch_size: int) -> int:
    recipe = run.recipe
    planned = {"steps": recipe.length, "epochs": recipe.length * ceil(epoch_size / recipe.batch_size)}
    whole = run.clock.steps or planned.get(recipe.unit, _FEWEST_STEPS)
    return ceil(min(whole, _MOST_STEPS, max(_FEWEST_STEPS, whole * _SHARE_OF_A_RUN)))


def _recovering(recipe: Recipe, steps: int) -> Recipe:
    """Always AdamW: a search would count on weights that are then put back to zero."""
    rate = recipe.learning_rate if recipe.optimizer in ("adam", "adamw") else OPTIMIZERS["adamw"].learning_rate
    decay = max(_LEAST_DECAY, recipe.weight_decay)
    return recipe.changed(
        optimizer="adamw",
        learning_rate=rate,
        weight_decay=decay,
        schedule="linear",
        patience=0,
        length=steps,
        unit="steps",
    )
