"""What training and prediction scripts share."""

from pathlib import Path

from torch import Tensor, nn

HERE = Path(__file__).resolve().parent


def outputs_of(network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
    outputs = network(*inputs)
    return outputs if isinstance(outputs, tuple) else (outputs,)
