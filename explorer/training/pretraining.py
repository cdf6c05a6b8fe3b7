"""Training restricted Boltzmann machines one at a time, by contrastive divergence (Hinton, 2002)."""

from math import prod

import torch
from torch import Tensor
from torch.nn.functional import softplus

from explorer.graph.plan import Step
from explorer.runtime.module import detached
from explorer.runtime.parts import RBM
from explorer.training.evaluation import Panel, Preview
from explorer.training.supervised import Supervised
from explorer.training.task import ALL, Batch, Metrics, Optimize

_FILTERS, _SAMPLES = 24, 8


class Pretraining:
    """The phase in which the last RBM of `stack` learns. Until it ends, it takes the training step from the task."""

    def __init__(self, task: Supervised, step: Step, stack: list[RBM]) -> None:
        self.title = f"pre-training {step.path}"
        self._task, self._path, self._stack, self._rbm = task, step.path, stack, stack[-1]
        self._visible = task.network.part(step.input_keys)

    def parameter_groups(self) -> dict[str, list[Tensor]]:
        return {ALL: list(self._rbm.parameters())}

    def training_step(self, batch: Batch, optimize: Optimize) -> Metrics:
        with self._task.network.inferring():
            visible = self._visible(*batch.inputs)
        return optimize(ALL, lambda: visible, self._divergence)

    def preview(self) -> Preview:
        """Filters and reconstructions as pictures, by going back down the stack."""
        task, stack, shape = self._task, self._stack, self._task.dataset.schema.shape
        widths = [prod(shape), *(rbm.out_features for rbm in stack[:-1])]
        if len(shape) != 3 or widths != [rbm.in_features for rbm in stack]:
            return Preview()
        with task.network.inferring():
            samples = task.prepared(task.validation[0][:_SAMPLES].to(task.device))
            reconstructed = self._rbm(*self._visible(samples))
            filters = torch.eye(self._rbm.out_features, device=task.device)[:_FILTERS]
            for rbm in reversed(stack):
                reconstructed, filters = _backwards(rbm, reconstructed), filters @ rbm.weight
        filters = 0.5 + filters / (2 * filters.abs().amax(dim=1, keepdim=True))
        titles = (f"Filters of {self._path}", "Samples, and below them their reconstructions")
        pictures = (filters, torch.cat([samples.flatten(1), reconstructed]))
        shades = (detached((255 * each.nan_to_num().clamp(0, 1)).byte()).reshape(-1, *shape) for each in pictures)
        return Preview(panels=tuple(map(Panel, titles, shades)))

    def _divergence(self, arriving: list[Tensor]) -> tuple[Tensor, Metrics]:
        """Lowers the free energy of the data, and raises that of its reconstruction."""
        rbm, (visible,) = self._rbm, arriving
        is_bernoulli = bool((visible - 0.5).abs().max() < 0.501)  # other values, such as a table's, are Gaussian
        with torch.no_grad():
            reconstructed = _backwards(rbm, rbm(visible).nan_to_num().bernoulli(), is_bernoulli)

        def free_energy(values: Tensor) -> Tensor:
            hidden = softplus(values @ rbm.weight.T + rbm.bias).sum(dim=1)
            return -(values @ rbm.visible_bias + hidden).mean()

        metrics = {f"reconstruction of {self._path}": (visible - reconstructed).square().mean()}
        return free_energy(visible) - free_energy(reconstructed), metrics


def pretraining_phases(task: Supervised) -> list[Pretraining]:
    """A phase for each RBM that is not frozen, from the input up."""
    rbms = {step: layer for step, layer in task.network.pairs() if isinstance(layer, RBM) and not step.frozen}
    return [Pretraining(task, step, [*rbms.values()][: index + 1]) for index, step in enumerate(rbms)]


def _backwards(rbm: RBM, hidden: Tensor, is_bernoulli: bool = True) -> Tensor:
    visible = hidden @ rbm.weight + rbm.visible_bias
    return visible.sigmoid() if is_bernoulli else visible
