"""From the gradients to new weights, with a state that can be saved."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, optim
from torch.optim.adam import adam

from explorer.core.arrays import Array
from explorer.runtime.module import detached
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.task import Batch, Phase

RuleState = dict[int, dict[str, Array]]
"""By the parameter's place."""
_ADAM_STATE = ("exp_avg", "exp_avg_sq", "step")


def torch_optimizer(hparams: Hyperparameters) -> partial[optim.Optimizer]:
    """It lacks only the parameters and the rate."""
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


class Following:
    """One gradient, one step."""

    def __init__(self, phase: Phase, hparams: Hyperparameters) -> None:
        self._phase, self._clip = phase, hparams.clip
        self._update = (LeanAdam if hparams.optimizer in ("adam", "adamw") else TorchUpdate)(phase.parameters, hparams)
        self.state, self.restore = self._update.state, self._update.restore

    def step(self, batch: Batch, rate: float | Tensor, inspect: Callable[[], None] | None = None) -> dict[str, Tensor]:
        """`inspect` is called while the weights hold their gradients."""
        loss, metrics = self._phase.loss(self._phase.forward(batch), batch)
        for parameter in self._phase.parameters:
            parameter.grad = None
        torch.autograd.backward(loss)
        if inspect:
            inspect()
        if self._clip:
            torch.nn.utils.clip_grad_norm_(self._phase.parameters, self._clip)
        self._update.step(rate)
        return metrics


class TorchUpdate:
    def __init__(self, parameters: list[Tensor], hparams: Hyperparameters) -> None:
        self._parameters, self._optimizer = parameters, torch_optimizer(hparams)(parameters, hparams.learning_rate)

    def step(self, rate: float | Tensor) -> None:
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()

    def state(self) -> RuleState:
        return {
            index: {name: detached(tensor) for name, tensor in tensors.items() if tensor is not None}
            for index, tensors in self._optimizer.state_dict()["state"].items()
        }

    def restore(self, state: RuleState) -> None:
        def laid_out_like(parameter: Tensor, value: Tensor) -> Tensor:
            # Fused optimisers walk raw memory, so their state must be channels last where the parameter is.
            return torch.empty_like(parameter).copy_(value) if value.dim() else value.clone()

        tensors = {
            index: {
                name: laid_out_like(self._parameters[index], torch.from_numpy(held)) for name, held in arrays.items()
            }
            for index, arrays in state.items()
        }
        self._optimizer.load_state_dict({**self._optimizer.state_dict(), "state": tensors})


class LeanAdam:
    """Torch's kernel without its optimiser class, which takes a second to import and a fifth of a small step."""

    def __init__(self, parameters: list[Tensor], hparams: Hyperparameters) -> None:
        self._slots = [
            (each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(())) for each in parameters
        ]
        self._kernel = partial(
            adam, fused=True, amsgrad=False, maximize=False, eps=1e-8, beta1=hparams.momentum, beta2=hparams.beta2,
            weight_decay=hparams.weight_decay, decoupled_weight_decay=hparams.optimizer == "adamw",
        )  # fmt: skip

    def step(self, rate: float | Tensor) -> None:
        rows = ((weight, slope, *rest) for weight, *rest in self._slots if (slope := weight.grad) is not None)
        weights, slopes, means, squares, counts = map(list, zip(*rows, strict=True))
        with torch.no_grad():
            self._kernel(weights, slopes, means, squares, [], counts, lr=rate)

    def state(self) -> RuleState:
        return {
            index: dict(zip(_ADAM_STATE, map(detached, slot[1:]), strict=True))
            for index, slot in enumerate(self._slots)
        }

    def restore(self, state: RuleState) -> None:
        for index, arrays in state.items():
            for name, tensor in zip(_ADAM_STATE, self._slots[index][1:], strict=True):
                tensor.copy_(torch.from_numpy(arrays[name]))
