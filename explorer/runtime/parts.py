"""The modules that torch.nn lacks. Exported code contains their source, so they use nothing else of ours."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, causal: bool = False, read_width: int | None = None) -> None:
        super().__init__()
        self.heads, self.causal = heads, causal
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(read_width or width, width)
        self.value = nn.Linear(read_width or width, width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor, read: Tensor | None = None) -> Tensor:
        return self.attend(x, *self.keys_and_values(x if read is None else read), self.causal)

    def keys_and_values(self, read: Tensor) -> tuple[Tensor, Tensor]:
        return self.by_head(self.key(read)), self.by_head(self.value(read))

    def attend(self, x: Tensor, keys: Tensor, values: Tensor, causal: bool) -> Tensor:
        mixed = F.scaled_dot_product_attention(self.by_head(self.query(x)), keys, values, is_causal=causal)
        result: Tensor = self.out(mixed.transpose(1, 2).flatten(2))  # steps x width again
        return result

    def by_head(self, x: Tensor) -> Tensor:
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2)  # heads x steps x (width / heads)


class RBM(nn.Linear):
    def __init__(self, visible: int, hidden: int) -> None:
        super().__init__(visible, hidden)
        self.visible_bias = nn.Parameter(torch.zeros(visible))

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).sigmoid()  # the chance that each hidden unit is on


class Positions(nn.Module):
    def __init__(self, steps: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(steps, width) / width**0.5)

    def forward(self, x: Tensor, start: int = 0) -> Tensor:
        return x + self.weight[start : start + x.size(1)]


class Sinusoids(nn.Module):
    def forward(self, x: Tensor, start: int = 0) -> Tensor:
        steps = torch.arange(start, start + x.size(1), device=x.device)[:, None]
        features = torch.arange(x.size(2), device=x.device)
        angles = steps * torch.pow(10_000, -(features - features % 2) / x.size(2))
        return x + torch.where(features % 2 == 0, angles.sin(), angles.cos())


class LearntTensor(nn.Module):
    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(shape) * 0.02)

    def forward(self, batch: Tensor) -> Tensor:
        return self.weight.expand(batch.size(0), *self.weight.shape)
