"""Writing one sentence for another.

A batch holds sentences of one length, and an answer's filling comes after all that is scored. So no layer needs a
padding mask, and a sentence gives the same result alone as in a batch.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from explorer.data.dataset import Split
from explorer.data.text.characters import decode
from explorer.graph.plan import Plan
from explorer.runtime.decoding import Decoder
from explorer.tasks.translation.chrf import chrf
from explorer.training.evaluation import Evaluation, Passage, Preview
from explorer.training.task import Batch, Check, Metrics, SplitName, Task

Rows = NDArray[np.intp]
_IGNORED = -100
_WATCHED, _EXAMPLES = 500, 4


class Translate(Task):
    """Translation: the decoder learns each character of the answer from the right ones before it."""

    def setup(self) -> None:
        self.has_test = True
        self._watched = self.dataset.validation.part(slice(_WATCHED))
        self.validation_size = self._watched.size
        self._shuffled: tuple[tuple[int, int], list[Rows], Rows] | None = None

    def batch(self, seen: int, size: int) -> Batch:
        epoch, start = divmod(seen, self.epoch_size)
        if not self._shuffled or self._shuffled[0] != (epoch, size):
            rng = self.rng(epoch)
            batches = _by_length(self.dataset.train, rng.permutation(self.epoch_size), size)
            batches = [batches[index] for index in rng.permutation(len(batches))]
            self._shuffled = (epoch, size), batches, np.cumsum(list(map(len, batches)))
        _, batches, ends = self._shuffled
        return self._batch_of(self.dataset.train.part(batches[ends.searchsorted(start, "right")]))

    def loss(self, outputs: list[Tensor], batch: Batch) -> tuple[Tensor, Metrics]:
        loss = cross_entropy(outputs[0].flatten(0, 1), batch.targets.flatten())
        # Greedy decoding gives the right answer exactly if every step is right when given the right ones before it.
        right = (outputs[0].argmax(dim=2) == batch.targets) | (batch.targets == _IGNORED)
        return loss, {"loss": loss.detach(), "exact_match": right.all(dim=1).float().mean()}

    def evaluate(self, split: SplitName, check: Check) -> Evaluation:
        """Without a test part, all of the validation part stands in for one."""
        if split == "validation":
            return self._evaluate(self._watched, check)
        pairs = self.dataset.test or self.dataset.validation
        scored, passages = self._evaluate(pairs, check), list(self._translate(pairs, check))
        scored.metrics["chrf"] = chrf([each.answer for each in passages], [each.truth or "" for each in passages])
        return replace(scored, split="test" if self.dataset.test else "validation")

    def preview(self) -> Preview:
        return Preview(passages=tuple(self._translate(self._watched.part(slice(_EXAMPLES)), lambda: None)))

    def _batch_of(self, pairs: Split) -> Batch:
        source, answer = (self._trimmed(side) for side in pairs)
        so_far = pad(answer[:, :-1], (1, 0))
        is_filling = pad(so_far[:, 1:] == 0, (1, 0))
        inputs = tuple(so_far if step is self.plan.written else source for step in self.plan.inputs)
        return Batch(inputs, answer.masked_fill(is_filling, _IGNORED))

    def _trimmed(self, rows: NDArray[np.int16]) -> Tensor:
        """Up to the end mark of the longest."""
        return torch.from_numpy(rows[:, : np.count_nonzero(rows, axis=1).max() + 1]).to(self.device, torch.long)

    def _batches(self, split: Split, check: Check) -> Iterator[Split]:
        for rows in _by_length(split, np.arange(split.size), self.evaluation_batch):
            check()
            yield split.part(rows)

    def _evaluate(self, split: Split, check: Check) -> Evaluation:
        loss = characters = exact = 0.0
        with self.network.inferring():
            for batch in map(self._batch_of, self._batches(split, check)):
                _, metrics = self.loss(self.network(*batch.inputs), batch)
                characters += (count := int((batch.targets != _IGNORED).sum()))
                loss += metrics["loss"].item() * count
                exact += round(metrics["exact_match"].item() * len(batch.targets))
        return Evaluation({"loss": loss / characters, "exact_match": exact / split.size}, -loss / characters)

    def _translate(self, split: Split, check: Check) -> Iterator[Passage]:
        vocabulary = self.dataset.schema.vocabulary
        for pairs in self._batches(split, check):
            with self.network.inferring():
                decoder = Decoder(self.plan, self.network, self._trimmed(pairs.inputs))
                answers = greedy(self.plan, decoder, pairs.size, self.device)
            for source, answer, truth in zip(pairs.inputs, answers.tolist(), pairs.targets, strict=True):
                yield Passage(*(decode(each, vocabulary) for each in (source, answer, truth)))


def greedy(plan: Plan, decoder: Decoder, count: int, device: torch.device) -> Tensor:
    """The likeliest character at each step, until every answer has ended or is as long as the decoder's input."""
    assert plan.written and plan.written.signal
    answers = decoder.read(torch.zeros(count, 1, dtype=torch.long, device=device)).argmax(dim=1, keepdim=True)
    while answers.size(1) < plan.written.signal.shape[0] and answers.all(dim=1).any():
        answers = torch.cat([answers, decoder.add(answers[:, -1:]).argmax(dim=1, keepdim=True)], dim=1)
    return answers


def _by_length(split: Split, rows: Rows, size: int) -> list[Rows]:
    """In even batches of up to that size."""
    lengths = np.count_nonzero(split.inputs, axis=1)[rows]
    alike = (rows[lengths == length] for length in np.unique(lengths))
    return [batch for each in alike for batch in np.array_split(each, -(-len(each) // size))]
