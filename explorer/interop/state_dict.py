"""State dicts: tensors under the names that torch gives them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.graph.names import weight_paths
from explorer.graph.plan import Plan, Step
from explorer.graph.weights import Weights, is_floating, tensors_of
from explorer.layers.analysis import Shape

Tensors = dict[str, NDArray[Any]]
Modules = dict[str, Tensors]
"""A file's tensors, by the name of the layer that holds them."""

_COUNTER = "num_batches_tracked"


class KeyMap(NamedTuple):
    """A library's naming of a catalog network. It puts a file's layers in the order of that network's."""

    words: str
    """How the parts of their names start, in that order. Numbers sort by value."""
    unused: tuple[str, ...] = ()
    """Layers whose names start so are left out."""

    def knows(self, modules: Modules) -> bool:
        parts = (part for name in self.kept(modules) for part in name.split("."))
        return all(part.isdigit() or part.startswith(tuple(self.words.split())) for part in parts)

    def kept(self, modules: Modules) -> list[str]:
        return [name for name in modules if not name.startswith(self.unused)]

    def ordered(self, modules: Modules) -> Modules:
        words = self.words.split()

        def place(part: str) -> tuple[int, str]:
            rank = next((index for index, word in enumerate(words) if part.startswith(word)), -1)
            return rank, re.sub(r"\d+", lambda number: number[0].zfill(9), part)

        return {name: modules[name] for name in sorted(self.kept(modules), key=lambda n: [*map(place, n.split("."))])}


def by_module(tensors: Tensors) -> Modules:
    """The tensors grouped by the module that holds them."""
    modules: Modules = defaultdict(dict)
    for name, array in tensors.items():
        module, _, tensor = name.rpartition(".")
        modules[module][tensor] = array
    return dict(modules)


def state_dict_of(plan: Plan, weights: Weights, keys: list[str]) -> Tensors:
    """The tensors of those steps, under the names that the exported code gives them."""
    paths = weight_paths(plan)
    return {
        f"{paths[key]}.{name}": array for key in keys for name, array in tensors_of(plan.by_key[key], weights).items()
    }


def by_name(plan: Plan, tensors: Tensors, paths: Mapping[str, str] | None = None) -> Weights | None:
    """The weights, if the tensors are exactly those of the exported code, or of layers with these `paths`."""
    paths, left, weights = paths or weight_paths(plan), dict(tensors), {}
    for step in plan.in_use:
        if step.analysis and step.parameters:
            names = {name: f"{paths[step.key]}.{name}" for name in step.analysis.tensors}
            if not (found := fitted(step, {name: left.pop(full) for name, full in names.items() if full in left})):
                return None
            weights[step.key] = found
    # A tensor that layers share may be stored once for each of them.
    shared = [array for step in plan.in_use if step.tied_to for array in weights[step.tied_to].values()]
    are_copies = all(any(np.array_equal(array, each) for each in shared) for array in left.values())
    return weights if are_copies else None


def signature(shapes: Mapping[str, Shape]) -> object:
    """A key that is equal for layers that could take each other's tensors."""
    return tuple(sorted((name, shape) for name, shape in shapes.items() if name != _COUNTER))


def fitted(step: Step, tensors: Tensors) -> Tensors | None:
    """The tensors as the step needs them, or None if they do not fit it."""
    assert step.analysis
    if any(not is_floating(array) for name, array in tensors.items() if name != _COUNTER):
        return None
    if _COUNTER in step.analysis.tensors:
        tensors = {_COUNTER: np.zeros((), np.int64), **tensors}  # older files lack it
    return tensors if {name: array.shape for name, array in tensors.items()} == step.analysis.tensors else None
