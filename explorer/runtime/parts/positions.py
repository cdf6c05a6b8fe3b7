"""Learnt positional encoding."""

import torch
from torch import Tensor, nn


class Positions(nn.Module):
    def __init__(self, steps: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(steps, width) / width**0.5)

    def forward(self, x: Tensor, start: int = 0) -> Tensor:
        return x + self.weight[start : start + x.size(1)]
