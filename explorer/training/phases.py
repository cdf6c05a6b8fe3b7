"""Which phase a run is in. Most runs have one; any RBMs get one each before it."""

from torch import Tensor

from explorer.training.hyperparameters import Hyperparameters
from explorer.training.pretraining import Pretraining, pretraining_phases
from explorer.training.rules import GradientRule, SearchRule
from explorer.training.run import Checkpoint, Run
from explorer.training.searches import SEARCHES
from explorer.training.supervised import Supervised
from explorer.training.task import Task

_PRETRAINING = Hyperparameters(learning_rate=0.005, weight_decay=0.05)
"""Contrastive divergence has no loss that a search could follow, so the run's own optimizer plays no part."""


class Phases:
    """The phase that owns the training step at present, and its `rules`: one optimizer for each parameter group."""

    def __init__(self, task: Task, run: Run) -> None:
        pretrains = run.pretrains and run.hparams.pretraining
        self._pretraining = pretraining_phases(task) if pretrains and isinstance(task, Supervised) else []
        self._task, count = task, len(self._pretraining)
        self._main_starts = run.hparams.pretraining if count else 0
        checkpoint = run.checkpoint or Checkpoint({})
        self._enter(min(checkpoint.phase, count) if run.clock.steps else count, run.hparams)
        if checkpoint.phase == self.remaining:
            for group, state in checkpoint.optimizers.items():
                self.rules[group].restore(state)

    @property
    def current(self) -> Task | Pretraining:
        return self._pretraining[-self.remaining] if self.remaining else self._task

    @property
    def title(self) -> str:
        return self._pretraining[-self.remaining].title if self.remaining else ""

    def advance(self, progress: float, hparams: Hyperparameters) -> float:
        """Moves on to the phase that is due, and gives its learning rate."""
        if progress >= self._main_starts:
            remaining, rate = 0, hparams.rate_at((progress - self._main_starts) / (1 - self._main_starts))
        else:
            done, within = divmod(progress / self._main_starts * len(self._pretraining), 1)
            remaining, rate = len(self._pretraining) - int(done), _PRETRAINING.rate_at(within)
        if remaining != self.remaining:
            self._enter(remaining, hparams)
        return rate

    def _enter(self, remaining: int, hparams: Hyperparameters) -> None:
        self.remaining, hparams = remaining, _PRETRAINING if remaining else hparams
        groups = self.current.parameter_groups()
        # Once one of several optimizers has stepped, an interruption would leave half a step behind.
        interruptible = len(groups) == 1

        def rule(parameters: list[Tensor]) -> GradientRule | SearchRule:
            if hparams.optimizer in SEARCHES:
                return SearchRule(parameters, hparams, self._task, interruptible)
            return GradientRule(parameters, hparams)

        self.rules = {group: rule(parameters) for group, parameters in groups.items()}
