"""Pairing a network's outputs with the targets of its data."""

import torch

from explorer.data.columns import Column
from explorer.data.dataset import NO_DATA, Schema
from explorer.graph.plan import Plan
from explorer.graph.probabilities import gives_probabilities
from explorer.layers.ends import Loss
from explorer.runtime.module import logit_keys
from explorer.training.heads import Head


def heads_of(plan: Plan, data: Schema, device: torch.device | None = None) -> list[Head]:
    """A head for each of the network's outputs, in their order."""
    heads = []
    for step, key in zip(plan.outputs, logit_keys(plan), strict=True):
        target = plan.target_of(step)
        column = data.targets[target] if data.targets else Column(step.output.target, data.answers(target))
        groups = [*map(column.categories.index, data.groups)] if target and not data.targets else None
        if len(column.categories) == 1 and data.source == NO_DATA and not data.targets:
            column = Column(column.name)  # another tool's single output, which chooses among nothing
        # Where the key is another step's, a last activation was skipped, and the loss applies that one.
        may_be_binary = bool(column.categories) and step.output.loss in ("auto", "binary cross-entropy")
        squashed = key == step.key and may_be_binary and gives_probabilities(plan, key)
        answer_by_class = torch.tensor(groups, device=device) if groups else None
        loss = _usual_loss(column, squashed) if step.output.loss == "auto" else step.output.loss
        heads.append(Head(step.path, loss, step.output.loss_weight, target, column, answer_by_class, squashed))
    return heads


def _usual_loss(column: Column, gets_probabilities: bool) -> Loss:
    if not column.categories:
        return "mean squared error"
    return "binary cross-entropy" if gets_probabilities else "cross-entropy"
