"""A restricted Boltzmann machine."""

import torch
from torch import Tensor, nn


class RBM(nn.Linear):
    def __init__(self, visible: int, hidden: int) -> None:
        super().__init__(visible, hidden)
        self.visible_bias = nn.Parameter(torch.zeros(visible))

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).sigmoid()  # the probability that each hidden unit is on
