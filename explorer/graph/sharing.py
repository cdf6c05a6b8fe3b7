"""Layers that use another layer's parameters. They share every parameter that they both have by name."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from explorer.core.wording import shape_text
from explorer.graph.model import repeated_id
from explorer.graph.plan import Plan, Problem, Step
from explorer.layers.analysis import Formula


class Request(NamedTuple):
    """A step, the id of the node whose parameters it is to use, and the repeats of blocks that the step is in."""

    step: Step
    owner: str | None
    marks: tuple[str, ...]


def tie(plan: Plan, requests: Sequence[Request]) -> None:
    """Ties each step to its owner, or gives it a problem. Within a repeated block, each repeat has its own owner."""
    for step, node_id, marks in requests:
        keys = (repeated_id(node_id or "", marks[:count]) for count in range(len(marks), -1, -1))
        owner = next(filter(None, map(plan.by_key.get, keys)), None)
        if not node_id:
            step.problem = Problem(f"{step.node.layer.heading} is tied, but there is no embedding before it.")
        elif not owner:
            step.problem = Problem("The layer whose weights it shares is gone. Choose another, or its own weights.")
        elif reason := _refusal(step, owner):
            step.problem = Problem(f"It cannot share the weights of {owner.path}: {reason}.")
        else:
            _share(step, owner)


def possible_owners(plan: Plan, step: Step) -> list[Step]:
    """The layers whose parameters the step could use."""
    return [each for each in plan.layers if each.parameters and each.key == each.node.id and not _refusal(step, each)]


def _refusal(step: Step, owner: Step) -> str | None:
    """Why the step cannot use the owner's parameters, or None."""
    if owner is step or owner.node.shares or getattr(owner.node.layer, "tied", False):
        return "that layer shares another's"
    if not step.analysis or not owner.analysis:
        return "that layer has a problem"
    needed, held = {**dict(step.shared), **step.analysis.parameters}, owner.analysis.parameters
    for name in needed:
        if name in held and needed[name] != held[name]:
            return f"its {name} is {shape_text(needed[name])}, and that layer's is {shape_text(held[name])}"
    if not needed.keys() & held.keys():
        return "they have no parameter in common"
    if (step.analysis.buffers or owner.analysis.buffers) and not _is_alike(step, owner):
        return "they need the same settings, and inputs with as many axes"
    return None


def _is_alike(step: Step, owner: Step) -> bool:
    ranks = {len(each.analysis.shape) for each in (step, owner) if each.analysis}
    return step.node.layer == owner.node.layer and len(ranks) == 1


def _share(step: Step, owner: Step) -> None:
    assert step.analysis and owner.analysis
    needed, held = step.analysis.parameters, owner.analysis.parameters
    own = {name: shape for name, shape in needed.items() if name not in held}
    step.tied_to, step.shared = owner.key, tuple((name, needed[name]) for name in needed if name in held)
    step.shares_all = _is_alike(step, owner) and needed == held
    step.frozen = step.frozen if own else owner.frozen
    others = [each for each in step.analysis.formulas if each.subject != "Parameters"]
    step.parameters = replace(step.analysis, parameters=own).parameter_count
    counted = Formula("Parameters", f"without those shared with {owner.path}", f"{step.parameters:,}")
    step.analysis = replace(step.analysis, parameters=own, buffers={}, formulas=(counted, *others))
