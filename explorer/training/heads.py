"""One output and the target that it learns: its loss, and how its predictions are scored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from pydantic import PlainSerializer, PlainValidator
from torch import Tensor
from torch.nn import functional as F

from explorer.data.columns import Column
from explorer.training.evaluation import Evaluation

_BY_VALUE: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "binary cross-entropy": F.binary_cross_entropy_with_logits,
    "mean squared error": F.mse_loss,
    "huber": F.huber_loss,
}
_Stored = Annotated[Tensor, PlainValidator(lambda row: torch.tensor(row)), PlainSerializer(lambda row: row.tolist())]
"""A tensor that is a list in JSON."""


@dataclass(frozen=True, eq=False)
class Head:
    """An output with its loss and its target. Exported scripts read it from JSON."""

    name: str
    loss_name: str
    loss_weight: float
    target: int
    column: Column
    """Its classes or, for a number, its scale."""
    answer_by_class: _Stored | None = None
    gets_probabilities: bool = False
    """Whether its values have been through a sigmoid or softmax, and so are no logits."""

    def truths(self, targets: Tensor) -> Tensor:
        """This output's part of a batch's targets."""
        if targets.dim() > 1:
            return targets[:, self.target].long() if self.column.categories else targets[:, self.target]
        return targets if self.answer_by_class is None else self.answer_by_class[targets]

    def loss(self, logits: Tensor, truths: Tensor) -> Tensor:
        """The mean loss. Under any but cross-entropy, each class's logit aims at 1 or 0 on its own."""
        if self.gets_probabilities:
            logits = logits.logit(eps=1e-7)
        if self.loss_name == "cross-entropy":
            return F.cross_entropy(logits, truths)
        wanted = truths[:, None] if logits.size(1) == 1 else F.one_hot(truths, logits.size(1))
        return _BY_VALUE[self.loss_name](logits, wanted.to(logits.dtype))

    def predictions(self, logits: Tensor) -> Tensor:
        """Classes' numbers, or numbers in the table's own units."""
        if not self.column.categories:
            return logits[:, 0].cpu().double() * self.column.std + self.column.mean
        threshold = 0.5 if self.gets_probabilities else 0
        return logits.argmax(dim=1) if logits.size(1) > 1 else (logits[:, 0] > threshold).long()

    def probabilities(self, logits: Tensor) -> Tensor:
        """Each class's probability, in rows that add up to 1."""
        if self.gets_probabilities:
            return logits if logits.size(1) > 1 else torch.cat([1 - logits, logits], dim=1)
        if self.loss_name == "cross-entropy":
            return logits.softmax(dim=1)
        if self.loss_name != "binary cross-entropy":
            return F.normalize(logits.clamp(min=1e-6), p=1)
        return F.normalize((logits if logits.size(1) > 1 else torch.cat([-logits, logits], dim=1)).sigmoid(), p=1)

    def metrics(self, logits: Tensor, truths: Tensor) -> dict[str, Tensor]:
        """The accuracy or, for a number, the RMSE."""
        if not self.column.categories:
            return {"rmse": (logits[:, 0] - truths).square().mean().sqrt() * self.column.std}
        return {"accuracy": (self.predictions(logits) == truths).float().mean()}

    def evaluate(self, logits: Tensor, truths: Tensor) -> Evaluation:
        """The metrics of a whole split and, for classes, its confusion matrix."""
        loss = self.loss(logits, truths).item()
        if not self.column.categories:
            rmse = self.metrics(logits, truths)["rmse"].item()
            return Evaluation({"loss": loss, "rmse": rmse}, -rmse)
        labels, predictions = self.column.categories, self.predictions(logits).cpu()
        pairs = truths.cpu() * len(labels) + predictions
        confusion = pairs.bincount(minlength=len(labels) ** 2).view(len(labels), -1).numpy()
        metrics = {"loss": loss, "accuracy": float(confusion.trace() / len(truths))}
        if len(labels) == 2 and confusion.sum(axis=1).all():
            rarer = int(np.argmin(confusion.sum(axis=1)[::-1])) ^ 1
            for name, total in (("precision", confusion[:, rarer].sum()), ("recall", confusion[rarer].sum())):
                metrics[f"{name} of {labels[rarer]}"] = float(confusion[rarer, rarer] / max(1, total))
        # Among equally accurate weights, the surer ones win.
        return Evaluation(metrics, metrics["accuracy"] - 1e-7 * loss, confusion, labels, pairs.int().numpy())
