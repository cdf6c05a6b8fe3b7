"""Naming the class of a picture."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from explorer.data.augmentation import augmented
from explorer.data.dataset import Dataset, Split
from explorer.data.preprocessing import Preprocessing
from explorer.network.module import Network, detached, score_keys
from explorer.network.plan import Plan, Step
from explorer.tasks.results import Evaluation, Example

_EXAMPLES = 12
_EVALUATION_BYTES = 64_000_000
"""Activations per evaluation batch. Larger batches fall out of the processor's cache and run slower."""


class _Head(NamedTuple):
    name: str
    labels: tuple[str, ...]
    loss_weight: float
    answer_by_class: Tensor | None

    def truths(self, classes: Tensor) -> Tensor:
        return classes if self.answer_by_class is None else self.answer_by_class[classes]

    def weighted(self, loss: Tensor) -> Tensor:
        return loss if self.loss_weight == 1 else self.loss_weight * loss


class Classify:
    def __init__(
        self, plan: Plan, dataset: Dataset, preprocessing: Preprocessing, device: torch.device, seed: int
    ) -> None:
        self.network = Network(plan, score_keys(plan)).place(device)
        self.epoch_size, self.validation_size = dataset.train.size, dataset.validation.size
        self._dataset, self._preprocessing, self._device, self._seed = dataset, preprocessing, device, seed
        self._shape = plan.input_shape
        self._heads = [self._head(step) for step in plan.outputs]
        self._evaluation_batch = int(np.clip(_EVALUATION_BYTES // plan.activation_bytes, 4, 1024))
        self._train, self._validation = self._resident(dataset.train), self._resident(dataset.validation)
        self._shuffled: tuple[int, Tensor] | None = None

    def loss(self, seen: int, batch_size: int) -> tuple[Tensor, dict[str, Tensor], int]:
        epoch, start = divmod(seen, self.epoch_size)
        # Batch normalisation cannot learn from one sample, so a last one left over joins the batch before it.
        leftover = batch_size > 1 and self.epoch_size - start == batch_size + 1
        chosen = self._order(epoch)[start : start + batch_size + leftover]
        pixels, targets = (values.index_select(0, chosen) for values in self._train)
        pixels = augmented(pixels) if self._dataset.augmented else pixels
        scores, truths = self._scores(pixels), [head.truths(targets) for head in self._heads]
        losses = list(map(cross_entropy, scores, truths))
        weighted = [head.weighted(loss) for head, loss in zip(self._heads, losses, strict=True)]
        metrics = {"loss": losses[0].detach() * len(chosen), "accuracy": (scores[0].argmax(dim=1) == truths[0]).sum()}
        return sum(weighted[1:], weighted[0]), metrics, len(chosen)

    def validate(self, check: Callable[[], None]) -> Evaluation:
        return self._evaluate(*self._validation, check)

    def test(self, check: Callable[[], None]) -> Evaluation | None:
        return self._dataset.test and self._evaluate(*self._resident(self._dataset.test), check)

    def preview(self) -> tuple[Example, ...]:
        head, (pixels, targets) = self._heads[0], (values[:_EXAMPLES] for values in self._validation)
        confidences, answers = self._infer(pixels, check=lambda: None)[0].softmax(dim=1).nan_to_num().max(dim=1)
        columns = (answers.tolist(), confidences.tolist(), head.truths(targets).tolist())
        return tuple(
            Example(detached(picture), head.labels[answer], confidence, head.labels[truth])
            for picture, answer, confidence, truth in zip(pixels, *columns, strict=True)
        )

    def _evaluate(self, pixels: Tensor, targets: Tensor, check: Callable[[], None]) -> Evaluation:
        (main, scores), *others = zip(self._heads, self._infer(pixels, check), strict=True)
        truths, classes = main.truths(targets), len(main.labels)
        pairs = (truths * classes + scores.argmax(dim=1)).cpu()
        confusion = detached(pairs.bincount(minlength=classes**2).view(classes, classes))
        metrics = {"loss": cross_entropy(scores, truths).item(), "accuracy": float(confusion.trace() / len(targets))}
        for head, other in others:
            metrics[f"accuracy of {head.name}"] = int((other.argmax(dim=1) == head.truths(targets)).sum()) / len(
                targets
            )
        return Evaluation(metrics, metrics["accuracy"], confusion, main.labels)

    def _infer(self, pixels: Tensor, check: Callable[[], None]) -> list[Tensor]:
        batches = []
        with self.network.inferring():
            for batch in torch.split(pixels, self._evaluation_batch):
                check()
                batches.append(self._scores(batch))
        return [torch.cat(scores) for scores in zip(*batches, strict=True)]

    def _head(self, step: Step) -> _Head:
        choice, output = self._dataset.choice, step.output
        labels = choice.answers(output.target)
        by_class = (
            None if output.target == "class" else torch.tensor([*map(labels.index, choice.groups)], device=self._device)
        )
        return _Head(step.path, labels, output.loss_weight, by_class)

    def _scores(self, pixels: Tensor) -> list[Tensor]:
        return [scores.flatten(1) for scores in self.network(self._preprocessing.inputs(pixels, self._shape))]

    def _order(self, epoch: int) -> Tensor:
        """It depends on the seed and the epoch alone, so a resumed run sees the same batches."""
        if not self._shuffled or self._shuffled[0] != epoch:
            order = np.random.default_rng([self._seed, epoch]).permutation(self.epoch_size)
            self._shuffled = epoch, torch.from_numpy(order).to(self._device)
        return self._shuffled[1]

    def _resident(self, split: Split) -> tuple[Tensor, Tensor]:
        images = torch.from_numpy(np.require(split.images, requirements=["C", "W"]))
        return images.to(self._device), torch.from_numpy(split.targets).to(self._device)
