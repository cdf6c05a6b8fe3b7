"""One output and the target that it learns: its loss, and how its answers are scored."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from explorer.data.columns import Column
from explorer.data.dataset import NO_DATA, Schema
from explorer.graph.plan import Plan
from explorer.graph.probabilities import gives_probabilities
from explorer.layers.ends import Loss, Output
from explorer.runtime.module import detached, score_keys
from explorer.training.evaluation import Evaluation

_BY_VALUE: dict[Loss, Callable[[Tensor, Tensor], Tensor]] = {
    "binary cross-entropy": F.binary_cross_entropy_with_logits,
    "mean squared error": F.mse_loss,
    "huber": F.huber_loss,
}


class Head(NamedTuple):
    name: str
    output: Output
    target: int
    column: Column
    """Its classes or, for a number, its scale."""
    answer_by_class: Tensor | None = None
    gets_probabilities: bool = False
    """Whether its scores have been through a sigmoid or softmax, and so are no logits."""

    def truths(self, targets: Tensor) -> Tensor:
        if targets.dim() > 1:
            return targets[:, self.target].long() if self.column.categories else targets[:, self.target]
        return targets if self.answer_by_class is None else self.answer_by_class[targets]

    @property
    def loss_name(self) -> Loss:
        if self.output.loss != "auto":
            return self.output.loss
        if not self.column.categories:
            return "mean squared error"
        return "binary cross-entropy" if self.gets_probabilities else "cross-entropy"

    def loss(self, scores: Tensor, truths: Tensor) -> Tensor:
        """Under any loss but cross-entropy, each class's score aims at 1 or 0 on its own."""
        if self.gets_probabilities:
            scores = scores.logit(eps=1e-7)
        if self.loss_name == "cross-entropy":
            return F.cross_entropy(scores, truths)
        wanted = truths[:, None] if scores.size(1) == 1 else F.one_hot(truths, scores.size(1))
        return _BY_VALUE[self.loss_name](scores, wanted.to(scores.dtype))

    def answers(self, scores: Tensor) -> Tensor:
        """Classes' numbers, or numbers in the table's own units."""
        if not self.column.categories:
            return scores[:, 0].cpu().double() * self.column.std + self.column.mean
        threshold = 0.5 if self.gets_probabilities else 0
        return scores.argmax(dim=1) if scores.size(1) > 1 else (scores[:, 0] > threshold).long()

    def probabilities(self, scores: Tensor) -> Tensor:
        if self.gets_probabilities:
            return scores if scores.size(1) > 1 else torch.cat([1 - scores, scores], dim=1)
        if self.loss_name == "cross-entropy":
            return scores.softmax(dim=1)
        if self.loss_name != "binary cross-entropy":
            return F.normalize(scores.clamp(min=1e-6), p=1)
        return F.normalize((scores if scores.size(1) > 1 else torch.cat([-scores, scores], dim=1)).sigmoid(), p=1)

    def headline(self, scores: Tensor, truths: Tensor) -> dict[str, Tensor]:
        if not self.column.categories:
            return {"rmse": (scores[:, 0] - truths).square().mean().sqrt() * self.column.std}
        return {"accuracy": (self.answers(scores) == truths).float().mean()}

    def evaluate(self, scores: Tensor, truths: Tensor) -> Evaluation:
        loss = self.loss(scores, truths).item()
        if not self.column.categories:
            rmse = self.headline(scores, truths)["rmse"].item()
            return Evaluation({"loss": loss, "rmse": rmse}, -rmse)
        labels, answers = self.column.categories, self.answers(scores).cpu()
        pairs = truths.cpu() * len(labels) + answers
        confusion = detached(pairs.bincount(minlength=len(labels) ** 2).view(len(labels), -1))
        metrics = {"loss": loss, "accuracy": float(confusion.trace() / len(truths))}
        if len(labels) == 2:
            rarer = int(np.argmin(confusion.sum(axis=1)[::-1])) ^ 1
            for name, total in (("precision", confusion[:, rarer].sum()), ("recall", confusion[rarer].sum())):
                metrics[f"{name} of {labels[rarer]}"] = float(confusion[rarer, rarer] / max(1, total))
        # Among equally accurate weights, the surer ones win.
        return Evaluation(metrics, metrics["accuracy"] - 1e-7 * loss, confusion, labels, detached(pairs.int()))


def heads_of(plan: Plan, data: Schema, device: torch.device | None = None) -> list[Head]:
    heads = []
    for step, key in zip(plan.outputs, score_keys(plan), strict=True):
        target = plan.target_of(step)
        column = data.targets[target] if data.targets else Column(step.output.target, data.answers(target))
        groups = [*map(column.categories.index, data.groups)] if target and not data.targets else None
        if len(column.categories) == 1 and data.source == NO_DATA and not data.targets:
            column = Column(column.name)  # another tool's single output, which chooses among nothing
        # Where the key is another step's, a last activation was skipped, and the loss applies that one.
        squashed = (
            key == step.key
            and bool(column.categories)
            and step.output.loss in ("auto", "binary cross-entropy")
            and gives_probabilities(plan, key)
        )
        answer_by_class = torch.tensor(groups, device=device) if groups else None
        heads.append(Head(step.path, step.output, target, column, answer_by_class, squashed))
    return heads
