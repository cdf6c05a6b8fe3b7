"""Quicker ways to the same result on a CPU. Each is a layer's own class with another forward."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from explorer.graph.plan import Step

_LARGE_PRODUCT, _MANY_VALUES = 6_000_000, 16_000
"""Below these, the extra calls cost more than they save."""


def use_cpu_kernels(step: Step, layer: nn.Module) -> None:
    """A pass that gives the modules of one layer their quicker forward, where there is one."""
    # Torch's usual matrix library uses only half of the width of an AMD core, and oneDNN uses all of it.
    is_wide = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"  # type: ignore[no-untyped-call]
    for module in layer.modules():
        if type(module) is nn.Linear and is_wide:
            module.__class__ = _WideLinear
        elif type(module) is nn.Tanh:
            module.__class__ = _TanhBySigmoid
        elif type(module) is nn.Conv2d and _covers_its_input(module, step):
            module.__class__ = _WholeConvolution


def _covers_its_input(convolution: nn.Conv2d, step: Step) -> bool:
    is_plain = (convolution.groups, convolution.padding, convolution.dilation) == (1, (0, 0), (1, 1))
    return is_plain and step.inputs[0] is not None and step.inputs[0].shape[1:] == convolution.kernel_size


class _WholeConvolution(nn.Conv2d):
    """A filter that has only one place to be is a dense unit."""

    def forward(self, input: Tensor) -> Tensor:
        rows, weight = (each.permute(0, 2, 3, 1).flatten(1) for each in (input, self.weight))
        return F.linear(rows, weight, self.bias)[:, :, None, None]


class _TanhBySigmoid(nn.Tanh):
    def forward(self, input: Tensor) -> Tensor:
        result: Tensor = _Tanh.apply(input) if input.numel() >= _MANY_VALUES else input.tanh()
        return result


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        context.save_for_backward(y := (2 * x).sigmoid_().mul_(2).sub_(1))
        return y

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return torch.ops.aten.tanh_backward(*gradients, *context.saved_tensors)


class _WideLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        if input.numel() * self.out_features < _LARGE_PRODUCT or input.numel() < 16 * self.in_features:
            return F.linear(input, self.weight, self.bias)
        rows: Tensor = _Product.apply(input.flatten(0, -2), self.weight, self.bias)
        return rows if input.dim() == 2 else rows.view(*input.shape[:-1], -1)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(rows, weight)
        return _linear(rows, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (rows, weight), (gradient,), needed = context.saved_tensors, gradients, context.needs_input_grad
        return (
            _linear(gradient, weight.T) if needed[0] else None,
            _linear(gradient.T, rows.T) if needed[1] else None,
            gradient.sum(dim=0) if needed[2] else None,
        )


def _linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    weight = weight if weight.T.is_contiguous() else weight.contiguous()
    product: Tensor = torch.ops.mkldnn._linear_pointwise.default(rows, weight, bias, "none", [], "")
    return product
