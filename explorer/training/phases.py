"""Which phase a run is in. Most runs have one; any RBMs get one each before it."""

from explorer.training.hyperparameters import Hyperparameters
from explorer.training.pretraining import pretraining_phases
from explorer.training.rules import rule_for
from explorer.training.run import Checkpoint, Run
from explorer.training.supervised import Supervised
from explorer.training.task import Phase, Task

_PRETRAINING = Hyperparameters(learning_rate=0.005, weight_decay=0.05)
"""Contrastive divergence has no loss that a search could follow, so the recipe's optimiser plays no part."""


class Phases:
    def __init__(self, task: Task, run: Run) -> None:
        pretrains = run.pretrains and run.hparams.pretraining
        self._all = [
            *(pretraining_phases(task) if pretrains and isinstance(task, Supervised) else ()),
            task.main_phase(),
        ]
        self._task = task
        self._main_starts = run.hparams.pretraining if len(self._all) > 1 else 0
        checkpoint = run.checkpoint or Checkpoint({})
        self._enter(min(checkpoint.phase, len(self._all) - 1) if run.clock.steps else len(self._all) - 1, run.hparams)
        if checkpoint.optimizer and checkpoint.phase == self.remaining:
            self.rule.restore(checkpoint.optimizer)

    @property
    def current(self) -> Phase:
        return self._all[-1 - self.remaining]

    def advance(self, progress: float, hparams: Hyperparameters) -> float:
        """Moves on to the phase that is due, and gives its learning rate."""
        if progress >= self._main_starts:
            remaining, rate = 0, hparams.rate_at((progress - self._main_starts) / (1 - self._main_starts))
        else:
            done, within = divmod(progress / self._main_starts * (len(self._all) - 1), 1)
            remaining, rate = len(self._all) - 1 - int(done), _PRETRAINING.rate_at(within)
        if remaining != self.remaining:
            self._enter(remaining, hparams)
        return rate

    def _enter(self, remaining: int, hparams: Hyperparameters) -> None:
        self.remaining = remaining
        self.rule = rule_for(self._task, self.current, _PRETRAINING if remaining else hparams)
