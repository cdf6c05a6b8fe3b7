"""A whole step as one CUDA graph, in mixed precision. It has never run on a GPU, so it is used only on request."""

from collections.abc import Callable

import torch
from torch import Tensor

from explorer.training.hyperparameters import Hyperparameters
from explorer.training.task import Batch, Phase
from explorer.training.updates import Following

_WARM_UP_STEPS = 3


class CudaGraphStep(Following):
    """A batch of another size, and a step that is examined, go the usual way."""

    def __init__(self, phase: Phase, hparams: Hyperparameters) -> None:
        def forward(batch: Batch) -> list[Tensor]:
            with torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(False), cache_enabled=False):
                return [each.float() for each in phase.forward(batch)]

        super().__init__(phase._replace(forward=forward), hparams)
        self.graph, self._stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._size, self._warm_up = hparams.batch_size, _WARM_UP_STEPS
        self._rate = torch.zeros((), device="cuda")
        self._slots: list[Tensor] = []
        self._metrics: dict[str, Tensor] = {}

    def step(self, batch: Batch, rate: float | Tensor, inspect: Callable[[], None] | None = None) -> dict[str, Tensor]:
        if inspect or len(batch.targets) != self._size:
            return super().step(batch, rate, inspect)
        self._rate.fill_(rate)
        if self._warm_up:
            return self._warming_step(batch)
        if not self._slots:
            self._slots = [each.clone() for each in (*batch.inputs, batch.targets)]
            with torch.cuda.graph(self.graph, stream=self._stream, capture_error_mode="thread_local"):
                self._metrics = super().step(Batch(tuple(self._slots[:-1]), self._slots[-1]), self._rate)
        for slot, values in zip(self._slots, (*batch.inputs, batch.targets), strict=True):
            slot.copy_(values)
        self.graph.replay()
        return {name: value.clone() for name, value in self._metrics.items()}

    def _warming_step(self, batch: Batch) -> dict[str, Tensor]:
        """Libraries set themselves up on first use, which cannot be captured."""
        self._warm_up -= 1
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            metrics = super().step(batch, self._rate)
        torch.cuda.current_stream().wait_stream(self._stream)
        return metrics
