"""Going through a dataset of equal samples, epoch by epoch."""

import torch
from torch import Tensor

from explorer.training.task import Batch, Task


class EpochTask(Task):
    """A task whose batches are the training samples, in a new order for each epoch."""

    def setup(self) -> None:
        self.input_shape = self.plan.input_shape
        self._train, self.validation = self.resident(self.dataset.train), self.resident(self.dataset.validation)
        self._shuffled: tuple[int, Tensor] | None = None

    def prepared(self, samples: Tensor, training: bool = False) -> Tensor:
        """Rows of the dataset as the network's input."""
        return samples

    def batch(self, seen: int, size: int) -> Batch:
        epoch, start = divmod(seen, self.epoch_size)
        # Batch normalisation cannot learn from one sample, so a last one left over joins the batch before it.
        leftover = size > 1 and self.epoch_size - start == size + 1
        chosen = self._order(epoch)[start : start + size + leftover]
        samples, targets = (each.index_select(0, chosen).to(self.device) for each in self._train)
        return Batch((self.prepared(samples, training=True),), targets)

    def _order(self, epoch: int) -> Tensor:
        if not self._shuffled or self._shuffled[0] != epoch:
            order = torch.from_numpy(self.rng(epoch).permutation(self.epoch_size))
            self._shuffled = epoch, order.to(self._train[0].device)
        return self._shuffled[1]
