"""From the gradients to new weights, with a state that can be saved."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, optim
from torch.optim.adam import adam

from explorer.core.arrays import Array
from explorer.runtime.module import detached
from explorer.training.hyperparameters import Hyperparameters

OptimizerState = dict[int, dict[str, Array]]
"""By the parameter's place."""
_ADAM_STATE = ("exp_avg", "exp_avg_sq", "step")


def torch_optimizer(hparams: Hyperparameters) -> partial[optim.Optimizer]:
    """The class of torch's that the hyperparameters name, lacking only the parameters and the learning rate."""
    betas, momentum = (hparams.momentum, hparams.beta2), hparams.momentum
    kinds: dict[str, Callable[..., optim.Optimizer]] = {
        "adamw": partial(optim.AdamW, betas=betas, fused=True),
        "adam": partial(optim.Adam, betas=betas, fused=True),
        "sgd": partial(optim.SGD, momentum=momentum, fused=True),
        "nesterov": partial(optim.SGD, momentum=momentum, nesterov=momentum > 0, fused=True),
        "rmsprop": partial(optim.RMSprop),
        "adagrad": partial(optim.Adagrad),
        "adadelta": partial(optim.Adadelta),
        "none": partial(optim.SGD, fused=True),
    }
    return partial(kinds[hparams.optimizer], weight_decay=hparams.weight_decay)


class TorchUpdate:
    """One of torch's own optimizers."""

    def __init__(self, parameters: list[Tensor], hparams: Hyperparameters) -> None:
        self._parameters, self._optimizer = parameters, torch_optimizer(hparams)(parameters, hparams.learning_rate)

    def step(self, rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()

    def state(self) -> OptimizerState:
        return {
            index: {name: detached(tensor) for name, tensor in tensors.items() if tensor is not None}
            for index, tensors in self._optimizer.state_dict()["state"].items()
        }

    def restore(self, state: OptimizerState) -> None:
        def laid_out_like(parameter: Tensor, value: Tensor) -> Tensor:
            # Fused optimizers walk raw memory, so their state must be channels last where the parameter is.
            return torch.empty_like(parameter).copy_(value) if value.dim() else value.clone()

        tensors = {
            index: {
                name: laid_out_like(self._parameters[index], torch.from_numpy(held)) for name, held in arrays.items()
            }
            for index, arrays in state.items()
        }
        self._optimizer.load_state_dict({**self._optimizer.state_dict(), "state": tensors})


class LeanAdam:
    """Torch's Adam kernel without its class, which takes a second to import and a fifth of a small step."""

    def __init__(self, parameters: list[Tensor], hparams: Hyperparameters) -> None:
        self._slots = [
            (each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(())) for each in parameters
        ]
        self._kernel = partial(
            adam, fused=True, amsgrad=False, maximize=False, eps=1e-8, beta1=hparams.momentum, beta2=hparams.beta2,
            weight_decay=hparams.weight_decay, decoupled_weight_decay=hparams.optimizer == "adamw",
        )  # fmt: skip

    def step(self, rate: float) -> None:
        rows = ((weight, gradient, *rest) for weight, *rest in self._slots if (gradient := weight.grad) is not None)
        weights, gradients, exp_avgs, exp_avg_sqs, counts = map(list, zip(*rows, strict=True))
        with torch.no_grad():
            self._kernel(weights, gradients, exp_avgs, exp_avg_sqs, [], counts, lr=rate)

    def state(self) -> OptimizerState:
        return {
            index: dict(zip(_ADAM_STATE, map(detached, slot[1:]), strict=True))
            for index, slot in enumerate(self._slots)
        }

    def restore(self, state: OptimizerState) -> None:
        for index, arrays in state.items():
            for name, tensor in zip(_ADAM_STATE, self._slots[index][1:], strict=True):
                tensor.copy_(torch.from_numpy(arrays[name]))
