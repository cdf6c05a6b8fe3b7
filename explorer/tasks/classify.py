"""Naming the class of a picture."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from explorer.data.dataset import Dataset, Split
from explorer.data.preprocessing import Preprocessing
from explorer.layers.ends import Output
from explorer.network.module import Network, detached, score_keys
from explorer.network.plan import Plan
from explorer.tasks.results import Evaluation, Example

_EXAMPLES = 12
_EVALUATION_BYTES = 64_000_000
"""Activations per evaluation batch. Larger batches fall out of the processor's cache and run slower."""


class Classify:
    def __init__(
        self, plan: Plan, dataset: Dataset, preprocessing: Preprocessing, device: torch.device, seed: int
    ) -> None:
        self.network = Network(plan, score_keys(plan)).place(device)
        self.epoch_size, self.validation_size = dataset.train.size, dataset.validation.size
        self._dataset, self._preprocessing, self._device, self._seed = dataset, preprocessing, device, seed
        self._shape = plan.input_shape
        self._loss_weights = [
            layer.loss_weight for step in plan.outputs if isinstance(layer := step.node.layer, Output)
        ]
        self._evaluation_batch = int(np.clip(_EVALUATION_BYTES // plan.activation_bytes, 4, 1024))
        self._train, self._validation = self._resident(dataset.train), self._resident(dataset.validation)
        self._shuffled: tuple[int, Tensor] | None = None

    def loss(self, seen: int, batch_size: int) -> tuple[Tensor, dict[str, Tensor], int]:
        epoch, start = divmod(seen, self.epoch_size)
        # Batch normalisation cannot learn from one sample, so a last one left over joins the batch before it.
        leftover = batch_size > 1 and self.epoch_size - start == batch_size + 1
        chosen = self._order(epoch)[start : start + batch_size + leftover]
        pixels, targets = (values.index_select(0, chosen) for values in self._train)
        scores = self._scores(pixels)
        losses = [cross_entropy(each, targets) for each in scores]
        weighted = [
            loss if weight == 1 else weight * loss for weight, loss in zip(self._loss_weights, losses, strict=True)
        ]
        metrics = {
            "loss": losses[0].detach() * len(chosen),
            "accuracy": (scores[0].argmax(dim=1) == targets).sum(),
        }
        return sum(weighted[1:], weighted[0]), metrics, len(chosen)

    def validate(self, check: Callable[[], None]) -> Evaluation:
        return self._evaluate(*self._validation, check)

    def test(self, check: Callable[[], None]) -> Evaluation | None:
        return self._dataset.test and self._evaluate(*self._resident(self._dataset.test), check)

    def preview(self) -> tuple[Example, ...]:
        labels, shown = self._dataset.choice.labels, self._dataset.validation
        scores = self._infer(self._validation[0][:_EXAMPLES], check=lambda: None)
        confidences, answers = scores.softmax(dim=1).nan_to_num().max(dim=1)
        return tuple(
            Example(pixels.copy(), labels[answer], confidence, labels[truth])
            for pixels, truth, answer, confidence in zip(*shown, answers.tolist(), confidences.tolist(), strict=False)
        )

    def _evaluate(self, pixels: Tensor, targets: Tensor, check: Callable[[], None]) -> Evaluation:
        scores = self._infer(pixels, check)
        classes = scores.shape[1]
        pairs = (targets * classes + scores.argmax(dim=1)).cpu()
        confusion = detached(pairs.bincount(minlength=classes**2).view(classes, classes))
        accuracy = float(confusion.trace() / len(targets))
        return Evaluation({"loss": cross_entropy(scores, targets).item(), "accuracy": accuracy}, accuracy, confusion)

    def _infer(self, pixels: Tensor, check: Callable[[], None]) -> Tensor:
        scores = []
        with self.network.inferring():
            for batch in torch.split(pixels, self._evaluation_batch):
                check()
                scores.append(self._scores(batch)[0])
        return torch.cat(scores)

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
