"""Predicting the next character of a text."""

from math import exp

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from explorer.data.text.characters import decode, opening
from explorer.runtime.decoding import Decoder, generate
from explorer.runtime.sampling import Sampling
from explorer.training.evaluation import Evaluation, Passage, Preview
from explorer.training.task import Batch, Check, Metrics, SplitName, Task

_WATCHED_CHARACTERS, _MOST_SCORED = 12_000, 500_000
"""Of the validation part: how many pick the best weights, and how many give the final score."""
_PREVIEW = Sampling(length=240, seed=0)


class Language(Task):
    """Language modelling: every step of a window predicts the character after it."""

    def setup(self) -> None:
        self.has_test = True
        self._train, self._validation = self.resident(self.dataset.train), self.resident(self.dataset.validation)
        self._window = self.plan.input_shape[0]
        self.validation_size = len(self._validation_windows(_WATCHED_CHARACTERS)[0])

    def batch(self, seen: int, size: int) -> Batch:
        """Windows from anywhere in the text, each read from an empty state."""
        window = min(self._window, self.dataset.train.size)
        starts = torch.from_numpy(self.rng(seen).integers(self.dataset.train.size - window + 1, size=size))
        inputs, targets = (each.unfold(0, window, 1)[starts].to(self.device, torch.long) for each in self._train)
        return Batch((inputs,), targets)

    def loss(self, outputs: list[Tensor], batch: Batch) -> tuple[Tensor, Metrics]:
        loss = cross_entropy(outputs[0].flatten(0, 1), batch.targets.flatten())
        return loss, {"loss": loss.detach(), "perplexity": loss.detach().exp()}

    def preview(self) -> Preview:
        vocabulary = self.dataset.schema.vocabulary
        with self.network.inferring():
            written = generate(Decoder(self.plan, self.network), opening(vocabulary), _PREVIEW, self.device)
            return Preview(passages=(Passage("", decode((number for number, _ in written), vocabulary).strip()),))

    def _validation_windows(self, most_characters: int) -> tuple[Tensor, Tensor]:
        window = min(self._window, self.dataset.validation.size)
        stride = max(window, self.dataset.validation.size * window // most_characters)
        inputs, targets = (each.unfold(0, window, stride) for each in self._validation)
        return inputs, targets

    def evaluate(self, split: SplitName, check: Check) -> Evaluation:
        """A text has no test part, so all of its validation part stands in for one."""
        most_characters = _MOST_SCORED if split == "test" else _WATCHED_CHARACTERS
        windows, loss, right = self._validation_windows(most_characters), 0.0, 0
        with self.network.inferring():
            for pair in zip(*(torch.split(each, self.evaluation_batch) for each in windows), strict=True):
                check()
                inputs, targets = (each.to(self.device, torch.long) for each in pair)
                logits, targets = self.network(inputs)[0].flatten(0, 1), targets.flatten()
                loss += cross_entropy(logits, targets, reduction="sum").item()
                right += int((logits.argmax(dim=1) == targets).sum())
        loss, accuracy = loss / windows[1].numel(), right / windows[1].numel()
        return Evaluation({"loss": loss, "perplexity": exp(min(loss, 50)), "accuracy": accuracy}, -loss)
