"""Learning one answer per sample and output, from samples that are all the same size."""

from dataclasses import replace

import torch
from torch import Tensor

from explorer.runtime.module import detached
from explorer.training.evaluation import Evaluation, Preview
from explorer.training.outputs import heads_of
from explorer.training.task import Batch, Check, EpochTask, Metrics, SplitName

_MOST_POINTS = 600


class Supervised(EpochTask):
    """A task whose outputs each learn a target of the samples."""

    def setup(self) -> None:
        super().setup()
        self.heads = heads_of(self.plan, self.dataset.schema, self.device)

    def loss(self, outputs: list[Tensor], batch: Batch) -> tuple[Tensor, Metrics]:
        pairs = [
            (logits.flatten(1), head.truths(batch.targets)) for head, logits in zip(self.heads, outputs, strict=True)
        ]
        losses = [head.loss(*pair) for head, pair in zip(self.heads, pairs, strict=True)]
        weights = (head.loss_weight for head in self.heads)
        first, *others = (loss if weight == 1 else weight * loss for loss, weight in zip(losses, weights, strict=True))
        logits, truths = pairs[0]
        return sum(others, first), {"loss": losses[0].detach(), **self.heads[0].metrics(logits.detach(), truths)}

    def evaluate(self, split: SplitName, check: Check) -> Evaluation:
        if split == "validation":
            return self._evaluate(*self.validation, check)
        assert self.dataset.test
        return replace(self._evaluate(*self.resident(self.dataset.test), check), split=split)

    def preview(self) -> Preview:
        """For a number, the predictions against the targets."""
        head, (samples, targets) = self.heads[0], (values[:_MOST_POINTS] for values in self.validation)
        if head.column.categories:
            return Preview()
        both = (head.truths(targets)[:, None], self.infer(samples)[0])
        return Preview(pairs=detached(torch.stack([head.predictions(each) for each in both], dim=1)))

    def infer(self, samples: Tensor, check: Check = lambda: None) -> list[Tensor]:
        """The logits of each output, for rows of the dataset."""
        batches = []
        with self.network.inferring():
            for batch in torch.split(samples, self.evaluation_batch):
                check()
                batches.append(self.network(self.prepared(batch.to(self.device))))
        return [torch.cat(logits).flatten(1) for logits in zip(*batches, strict=True)]

    def verdicts(self, count: int) -> list[tuple[str, float, str]]:
        """For the first validation samples: the answer, how sure it is, and the truth."""
        head, (samples, targets) = self.heads[0], (values[:count] for values in self.validation)
        confidences, answers = head.probabilities(self.infer(samples)[0]).nan_to_num().max(dim=1)
        labels, truths = head.column.categories, head.truths(targets.to(self.device))
        columns = (each.tolist() for each in (answers, confidences, truths))
        return [(labels[answer], sure, labels[truth]) for answer, sure, truth in zip(*columns, strict=True)]

    def _evaluate(self, samples: Tensor, targets: Tensor, check: Check) -> Evaluation:
        main, *others = (
            head.evaluate(logits, head.truths(targets.to(self.device)))
            for head, logits in zip(self.heads, self.infer(samples, check), strict=True)
        )
        for head, other in zip(self.heads[1:], others, strict=True):
            name = "accuracy" if head.column.categories else "rmse"
            subject = head.column.name if self.dataset.schema.targets else head.name
            main.metrics[f"{name} of {subject}"] = other.metrics[name]
        return main
