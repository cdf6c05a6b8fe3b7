"""The task of the exported scripts that learn one answer for each sample and output."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn

from explorer.interop.scripts.config import CONFIG, HEADS, outputs_of
from explorer.interop.scripts.loop import Metrics, Rows, load_split


class Samples:
    """Shuffled epochs of samples, with a loss for each output."""

    def __init__(self, hparams: Namespace, device: torch.device) -> None:
        self.hparams, self.device = hparams, device
        self.inputs, self.targets = load_split("train")
        self.epoch_size = len(self.targets)

    def prepared(self, samples: Tensor, training: bool) -> Tensor:
        """Rows of the data as the network's input."""
        return samples

    def batches(self) -> Iterator[Rows]:
        size = self.hparams.batch_size
        for epoch in count():
            order = np.random.default_rng([self.hparams.seed, epoch]).permutation(self.epoch_size)
            yield from np.split(order, range(size, len(order) - (size > 1), size))  # a lone last one joins the rest

    def loss(self, network: nn.Module, rows: Rows) -> Tensor:
        inputs = self.prepared(torch.tensor(self.inputs[rows], device=self.device), training=True)
        targets, total = torch.tensor(self.targets[rows]), torch.zeros((), device=self.device)
        for head, logits in zip(HEADS, outputs_of(network, inputs), strict=True):
            total += head.loss_weight * head.loss(logits.flatten(1), head.truths(targets).to(self.device))
        return total

    @torch.no_grad()
    def evaluate(self, network: nn.Module, split: str, is_final: bool) -> tuple[Metrics, float]:
        """Scores the first output."""
        inputs, targets = load_split(split)
        logits = []
        for start in range(0, len(inputs), CONFIG["evaluation_batch"]):
            samples = torch.tensor(inputs[start : start + CONFIG["evaluation_batch"]], device=self.device)
            logits.append(outputs_of(network, self.prepared(samples, training=False))[0].flatten(1).cpu())
        scored = HEADS[0].evaluate(torch.cat(logits), HEADS[0].truths(torch.tensor(targets)))
        return scored.metrics, scored.monitored
