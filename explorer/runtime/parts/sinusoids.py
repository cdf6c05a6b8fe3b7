"""Sinusoidal positional encoding."""

import torch
from torch import Tensor, nn


class Sinusoids(nn.Module):
    def forward(self, x: Tensor, start: int = 0) -> Tensor:
        steps = torch.arange(start, start + x.size(1), device=x.device)[:, None]
        features = torch.arange(x.size(2), device=x.device)
        angles = steps * torch.pow(10_000, -(features - features % 2) / x.size(2))
        return x + torch.where(features % 2 == 0, angles.sin(), angles.cos())
