"""How far a network can be pruned and shared. Only the validation split has a say."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from explorer.core.jobs import Job
from explorer.core.settings import Settings
from explorer.core.wording import plural, share_text
from explorer.data.dataset import Dataset
from explorer.graph.weights import Weights
from explorer.tools.compression import pruning
from explorer.training.evaluation import Evaluation, is_share, metric_title
from explorer.training.run import Run

SAFE_BITS = 8
_SHARES = (0.5, 0.3, 0.18, 0.11, 0.07, 0.05)
_DARING_SHARES = (0.035, 0.025, 0.018, 0.012)
"""Only on request. They save little more, and a validation split is too small to show what they cost."""
_BITS = (4, 5, 6, SAFE_BITS)
_POINTS, _PERCENT = 0.2, 2
_LUCK = 0.3
"""Further points, while the loss is below the original's: it was picked for its accuracy on these very samples."""
_PRUNING_PART = 0.5
"""Of the tolerance. The rest is left for sharing."""
_LOSS_RISE, _LOSS_SLACK = 1.1, 0.01
_PATIENCE = 2
_PRUNING_PROGRESS = 0.9


class Limits(Settings):
    """The settings that say how far compression goes."""

    title = "Compress"

    keep: float | None = Field(
        default=None,
        ge=0.01,
        le=1,
        description="The share of weights to keep, such as 0.1. By default, the fewest that do",
    )
    bits: int | None = Field(
        default=None, ge=1, le=8, description="Bits per weight. By default, the fewest of 4, 5, 6 and 8 that do"
    )
    tolerance: float | None = Field(
        default=None,
        ge=0,
        description=f"What validation may lose: points of accuracy ({_POINTS}), or percent of RMSE or perplexity "
        f"({_PERCENT})",
    )
    steps: int | None = Field(default=None, ge=1, description="Of retraining, after each round of pruning")

    @property
    def shares(self) -> tuple[float, ...]:
        """What is kept after each round."""
        if self.keep:
            return *(share for share in _SHARES + _DARING_SHARES if share > 1.1 * self.keep), self.keep
        return _SHARES if self.tolerance is None else _SHARES + _DARING_SHARES


class CompressionSearch:
    """The search for the fewest weights and bits that still validate well. `job` hears of its progress."""

    def __init__(self, run: Run, dataset: Dataset, original: Weights, limits: Limits, job: Job[Any]) -> None:
        from explorer.tools.compression.retraining import Retraining  # here, so that the window starts without torch

        self.notes: list[str] = []
        self._plan, self._metric = run.plan, run.metric
        self._limits, self._report = limits, job.report
        self._can_validate = dataset.can_validate
        self._retraining = Retraining(run, dataset, job.check, limits.steps)
        self._original = self._retraining.validate(original).metrics
        self._lowest_loss = self._original.get("loss", 0)

    def scores(self, weights: Weights) -> tuple[Evaluation | None, Evaluation | None]:
        """Validation samples that were trained on still guide the search, but their score would mislead."""
        return self._retraining.validate(weights) if self._can_validate else None, self._retraining.test(weights)

    def pruned(self, weights: Weights) -> Weights:
        """In rounds, each from the last, since a network recovers from several small cuts better than from one."""
        keep, now = self._limits.keep, pruning.share_kept(self._plan, weights)
        shares, chosen, misses = [share for share in self._limits.shares if share < 0.99 * now], weights, 0
        for done, share in enumerate(shares):
            text = f"retraining with {share_text(share)} of the weights"
            progress = self._progress(text, _PRUNING_PROGRESS * done / len(shares), _PRUNING_PROGRESS / len(shares))
            weights, score = self._retraining.retrain(pruning.pruned(self._plan, weights, share), False, progress)
            self._lowest_loss = min(self._lowest_loss, score.metrics["loss"])
            if keep or self._will_do(score, _PRUNING_PART):
                chosen, misses = weights, 0
            elif not score.metrics["loss"] <= min(self._original["loss"], self._highest_loss):
                misses += 1
            if misses == _PATIENCE:
                break
        if shares and not keep and pruning.share_kept(self._plan, chosen) == now:
            self.notes.append(
                f"Nothing was pruned: every round made the validation {metric_title(self._metric)} or loss worse."
            )
        return chosen

    def shared(self, weights: Weights) -> Weights:
        part = (1 - _PRUNING_PROGRESS) / len(_BITS)
        for done, bits in enumerate([self._limits.bits] if self._limits.bits else _BITS):
            progress = self._progress(f"retraining at {plural(bits, 'bit')}", _PRUNING_PROGRESS + done * part, part)
            tied, score = self._retraining.retrain(pruning.shared(self._plan, weights, bits), True, progress)
            if self._will_do(score) or (self._limits.keep and self._is_like(score, weights)):
                break
        return tied

    def _will_do(self, score: Evaluation, part: float = 1) -> bool:
        return self._is_near(score, self._original, part) and score.metrics["loss"] <= self._highest_loss

    def _is_like(self, score: Evaluation, weights: Weights) -> bool:
        """More bits cannot win back what a chosen share has cost."""
        return self._is_near(score, self._retraining.validate(weights).metrics, 1 - _PRUNING_PART)

    def _is_near(self, score: Evaluation, earlier: dict[str, float], part: float) -> bool:
        """In the headline metric of every head."""

        luck = _LUCK if self._limits.tolerance is None and score.metrics["loss"] < earlier["loss"] else 0

        def holds(name: str) -> bool:
            was, now, allowed = earlier[name], score.metrics[name], self._limits.tolerance
            if is_share(name):
                return round(100 * (was - now), 6) <= luck + part * (_POINTS if allowed is None else allowed)
            return now <= was * (1 + part * (_PERCENT if allowed is None else allowed) / 100)

        headlines = (name for name in earlier if name == self._metric or name.startswith(("accuracy of", "rmse of")))
        return all(map(holds, headlines))

    @property
    def _highest_loss(self) -> float:
        """Accuracy on a small split can hold by luck, but the loss shows when a network starts to run short."""
        return _LOSS_RISE * self._lowest_loss + _LOSS_SLACK if self._limits.tolerance is None else float("inf")

    def _progress(self, text: str, start: float, span: float) -> Callable[[float], None]:
        return lambda fraction: self._report(start + span * fraction, text)
