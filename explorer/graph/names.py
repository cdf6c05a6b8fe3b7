"""The names that layers have in Python, where a user's names can be any text."""

import keyword
import re
from collections.abc import Iterable, Sequence

from explorer.core.naming import free_name
from explorer.graph.plan import Plan, Step

TAKEN_BY_MODULE = frozenset(
    """T_destination add_module apply bfloat16 buffers call_super_init children compile cpu cuda double dump_patches
    eval extra_repr float forward get_buffer get_extra_state get_parameter get_submodule half ipu load_state_dict
    modules mtia named_buffers named_children named_modules named_parameters parameters requires_grad
    set_extra_state set_submodule share_memory state_dict to to_empty train training type xpu zero_grad""".split()  # noqa: SIM905
)


def identifier(name: str, otherwise: str) -> str:
    """A name as a Python identifier that a module can have as an attribute.

    `otherwise` replaces or prefixes a bad one.
    """
    word = re.sub(r"[^0-9A-Za-z]+", "_", name).strip("_") or otherwise
    reserved = keyword.iskeyword(word) or word in TAKEN_BY_MODULE or word.startswith("register_")
    return f"{otherwise}_{word}" if reserved or word[0].isdigit() else word


def identifiers(steps: Iterable[Step]) -> dict[str, str]:
    """A distinct identifier for each of one graph's steps, by key."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for step in steps:
        names[step.key] = free_name(identifier(step.node.name, step.node.layer.stem), taken)
        taken.add(names[step.key])
    return names


def module_paths(plan: Plan) -> dict[str, str]:
    """By key, what the exported code, weights and ONNX file all call a step, such as stage2.1.conv1."""
    paths: dict[str, str] = {}

    def visit(steps: Sequence[Step], prefix: str) -> None:
        for step, name in zip(steps, identifiers(steps).values(), strict=True):
            paths[step.key] = prefix + name
            for index, inner in enumerate(step.repeats):
                visit(inner, f"{prefix}{name}." + (f"{index}." if len(step.repeats) > 1 else ""))

    visit(plan.steps, "")
    return paths


def weight_paths(plan: Plan) -> dict[str, str]:
    """By key, the module that holds a step's tensors. Steps of one graph that share their weights are one module."""
    paths = module_paths(plan)
    return paths | {step.key: paths[str(step.tied_to)] for step in plan.layers if is_repeat_call(plan, step)}


def is_repeat_call(plan: Plan, step: Step) -> bool:
    """Whether code runs the step by calling another member of the same class again."""
    return step.shares_all and plan.by_key[str(step.tied_to)].trail == step.trail
