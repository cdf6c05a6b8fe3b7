"""A parameter that stands alone in the graph."""

import torch
from torch import Tensor, nn


class LearntTensor(nn.Module):
    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(shape) * 0.02)

    def forward(self, batch: Tensor) -> Tensor:
        return self.weight.expand(batch.size(0), *self.weight.shape)
