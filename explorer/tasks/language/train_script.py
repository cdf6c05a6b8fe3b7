"""Trains the network in model.py to predict the next character. data/ holds the text as numbers."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import count
from math import exp
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from explorer.interop.scripts.config import CONFIG, INPUT_SHAPE, SCHEMA
from explorer.interop.scripts.loop import Metrics, Rows, load_split, main


class Text:
    """Windows of the text as samples, each known by where it starts."""

    def __init__(self, hparams: Namespace, device: torch.device) -> None:
        self.hparams, self.device = hparams, device
        self.text = load_split("train")
        self.epoch_size = max(1, len(self.text[0]) // INPUT_SHAPE[0])

    def batches(self) -> Iterator[Rows]:
        places, size = max(1, len(self.text[0]) - INPUT_SHAPE[0] + 1), self.hparams.batch_size
        for seen in count(0, size):
            yield np.random.default_rng([self.hparams.seed, seen]).integers(places, size=size)

    def read(self, network: nn.Module, text: tuple[NDArray[Any], ...], starts: Rows) -> tuple[Tensor, Tensor]:
        """The logits and the targets of each step of some windows."""
        places = starts[:, None] + np.arange(min(INPUT_SHAPE[0], len(text[0])))  # batch x steps
        inputs, targets = (torch.tensor(each[places], dtype=torch.long, device=self.device) for each in text)
        return network(inputs).reshape(-1, len(SCHEMA["vocabulary"])), targets.flatten()

    def loss(self, network: nn.Module, rows: Rows) -> Tensor:
        return F.cross_entropy(*self.read(network, self.text, rows))

    @torch.no_grad()
    def evaluate(self, network: nn.Module, split: str, is_final: bool) -> tuple[Metrics, float]:
        """Scores evenly spread windows: a few to pick the best weights, and many for the final score."""
        text, most = load_split(split), 500_000 if is_final else 12_000
        length, window = len(text[0]), min(INPUT_SHAPE[0], len(text[0]))
        starts = np.arange(0, length - window + 1, max(window, length * window // most))
        loss = 0.0
        for at in range(0, len(starts), CONFIG["evaluation_batch"]):
            logits, targets = self.read(network, text, starts[at : at + CONFIG["evaluation_batch"]])
            loss += F.cross_entropy(logits, targets, reduction="sum").item() / (len(starts) * window)
        return {"loss": loss, "perplexity": exp(min(loss, 50))}, -loss


if __name__ == "__main__":
    main(Text, __doc__)
