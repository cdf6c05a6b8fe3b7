"""Training restricted Boltzmann machines one at a time, by contrastive divergence (Hinton, 2002)."""

from functools import partial
from math import prod

import torch
from torch import Tensor
from torch.nn.functional import softplus

from explorer.graph.plan import Step
from explorer.runtime.module import detached
from explorer.runtime.parts import RBM
from explorer.training.evaluation import Panel, Preview
from explorer.training.supervised import Supervised
from explorer.training.task import Batch, Phase

_FILTERS, _SAMPLES = 24, 8


def pretraining_phases(task: Supervised) -> list[Phase]:
    machines = [(step, layer) for step, layer in task.network.pairs() if isinstance(layer, RBM) and not step.frozen]
    return [
        Phase(
            f"pre-training {step.path}",
            list(machine.parameters()),
            partial(_visible, task, step),
            partial(_divergence, step, machine),
            partial(_preview, task, machines[: index + 1]),
        )
        for index, (step, machine) in enumerate(machines)
    ]


def _visible(task: Supervised, step: Step, batch: Batch) -> list[Tensor]:
    with task.network.inferring():
        arriving: list[Tensor] = task.network(*batch.inputs, until=step.key)
    return arriving


def _divergence(step: Step, machine: RBM, arriving: list[Tensor], _: Batch) -> tuple[Tensor, dict[str, Tensor]]:
    """Lowers the free energy of the data, and raises that of its reconstruction."""
    (visible,), are_chances = arriving, _are_chances(arriving[0])
    with torch.no_grad():
        dreamt = _backwards(machine, machine(visible).nan_to_num().bernoulli(), are_chances)

    def free_energy(values: Tensor) -> Tensor:
        hidden = softplus(values @ machine.weight.T + machine.bias).sum(dim=1)
        return -(values @ machine.visible_bias + hidden).mean()

    return free_energy(visible) - free_energy(dreamt), {
        f"reconstruction of {step.path}": (visible - dreamt).square().mean()
    }


def _are_chances(visible: Tensor) -> bool:
    """Other values, such as a table's, are modelled as Gaussian."""
    return bool((visible - 0.5).abs().max() < 0.501)


def _backwards(machine: RBM, hidden: Tensor, are_chances: bool = True) -> Tensor:
    visible = hidden @ machine.weight + machine.visible_bias
    return visible.sigmoid() if are_chances else visible


def _preview(task: Supervised, machines: list[tuple[Step, RBM]]) -> Preview:
    """As pictures, by going back down the stack."""
    shape, stack = task.dataset.schema.shape, [machine for _, machine in machines]
    widths = [prod(shape), *(machine.out_features for machine in stack[:-1])]
    if len(shape) != 3 or widths != [machine.in_features for machine in stack]:
        return Preview()
    with task.network.inferring():
        samples = task.prepared(task.validation[0][:_SAMPLES].to(task.device))
        dreamt = stack[-1](*task.network(samples, until=machines[-1][0].key))
        filters = torch.eye(stack[-1].out_features, device=task.device)[:_FILTERS]
        for machine in reversed(stack):
            dreamt, filters = _backwards(machine, dreamt), filters @ machine.weight
    filters = 0.5 + filters / (2 * filters.abs().amax(dim=1, keepdim=True))
    titles = (f"Filters of {machines[-1][0].path}", "Samples, and below them their reconstructions")
    pictures = (filters, torch.cat([samples.flatten(1), dreamt]))
    shades = (detached((255 * each.nan_to_num().clamp(0, 1)).byte()).reshape(-1, *shape) for each in pictures)
    return Preview(panels=tuple(map(Panel, titles, shades)))
