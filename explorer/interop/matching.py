"""Finding each layer's tensors in a state dict. Every tensor must find its place, and file order decides nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod

from explorer.core.errors import UserError
from explorer.core.wording import listing, shape_text
from explorer.data.folders import natural_order
from explorer.graph.fixes import head
from explorer.graph.names import module_paths
from explorer.graph.plan import Plan, Step
from explorer.graph.weights import Weights
from explorer.interop.state_dict import KeyMap, Modules, Tensors, by_module, by_name, fitted, signature

_WRAPPERS = re.compile(r"(?<![^.])(module|_orig_mod)\.")
"""What DataParallel and torch.compile put into names, at any depth."""

Pairs = dict[Step, str]
"""For each of our layers, the name of the file's layer that it takes."""


def match(plan: Plan, tensors: Tensors, key_maps: Sequence[KeyMap] = (), preset: Plan | None = None) -> Weights:
    """Weights for every layer: by name, else by a library's naming of the `preset`, else by shape.

    Raises UserError if something is missing or left over, or if nothing tells two layers of one shape apart.
    """
    steps = [step for step in plan.in_use if step.parameters]
    variants = list(_without_prefixes(_flattened(steps, tensors)))
    imported = {step.key: step.node.imported_as for step in plan.in_use}
    for variant in variants:
        # A model's auxiliary heads run only in training, so importing it leaves them out.
        without_auxiliary = {name: array for name, array in variant.items() if not name.lower().startswith("aux")}
        for candidate, paths in ((variant, imported), (without_auxiliary, imported), (variant, None)):
            if (weights := by_name(plan, candidate, paths)) is not None:
                return weights
    for modules in map(by_module, variants):
        for key_map in key_maps:
            if preset and key_map.knows(modules) and (pairs := _as_in_preset(steps, preset, key_map.ordered(modules))):
                return _weights(pairs, modules)
    modules = by_module(variants[-1])
    return _weights(_by_shape(plan, steps, modules), modules)


def class_count(plan: Plan, tensors: Tensors) -> int | None:
    """How many logits the state dict's head gives: it is the one weight that no other layer accounts for."""
    heads = [head(plan, output) for output in plan.outputs]
    if not (main := heads[0]) or not main.analysis or "weight" not in main.analysis.parameters:
        return None
    others = (step.analysis.parameters for step in plan.in_use if step.analysis and step not in heads)
    spare = Counter((len(array), array[:1].size) for array in tensors.values() if array.ndim > 1)
    spare -= Counter((shape[0], prod(shape[1:])) for shapes in others for shape in shapes.values() if len(shape) > 1)
    rows, *row = main.analysis.parameters["weight"]
    counts = {count for count, size in spare if size == prod(row)}
    # Of several, a layer with a bias is the likelier head. A refusal then names the others, and not the head.
    biases = {array.size for name, array in tensors.items() if name.endswith("bias")}
    return rows if rows in counts else max(counts & biases or counts, default=rows)


def _flattened(steps: Sequence[Step], tensors: Tensors) -> Tensors:
    """A dense layer may have been stored as a convolution over its whole input."""
    wanted = {shape for step in steps if step.analysis for shape in step.analysis.tensors.values()}
    return {
        name: array.reshape(len(array), -1) if array.ndim == 4 and array.shape not in wanted else array
        for name, array in tensors.items()
    }


def _without_prefixes(tensors: Tensors) -> Iterator[Tensors]:
    """As it is, then without wrappers, then with each part that all names start with taken off in turn."""
    yield tensors
    unwrapped = {_WRAPPERS.sub("", name): array for name, array in tensors.items()}
    if unwrapped.keys() != tensors.keys() and len(unwrapped) == len(tensors):
        yield (tensors := unwrapped)
    while len({name.partition(".")[0] for name in tensors}) == 1 and all(name.count(".") > 1 for name in tensors):
        yield (tensors := {name.partition(".")[2]: array for name, array in tensors.items()})


def _weights(pairs: Pairs, modules: Modules) -> Weights:
    weights = {}
    for step, name in pairs.items():
        if (tensors := fitted(step, modules[name])) is None:
            raise UserError(f"{name} holds whole numbers. Quantized weights cannot be loaded.")
        weights[step.key] = tensors
    return weights


def _as_in_preset(steps: Sequence[Step], preset: Plan, modules: Modules) -> Pairs | None:
    """`modules` are in the preset's order, which edits of the network may have left."""
    places = {step.key: place for place, step in enumerate(preset.in_use)}
    ours, theirs = _by_signature(sorted(steps, key=lambda step: places.get(step.key, 0)), modules)
    if ours.keys() != theirs.keys():
        return None
    pairs: Pairs = {}
    for shapes, alike in ours.items():
        if len(alike) != len(theirs[shapes]) or (len(alike) > 1 and any(step.key not in places for step in alike)):
            return None
        pairs.update(zip(alike, theirs[shapes], strict=True))
    return pairs


def _by_signature(steps: Sequence[Step], modules: Modules) -> tuple[dict[object, list[Step]], dict[object, list[str]]]:
    ours, theirs = defaultdict(list), defaultdict(list)
    for step in steps:
        assert step.analysis
        ours[signature(step.analysis.tensors)].append(step)
    for name, tensors in modules.items():
        theirs[signature({tensor: array.shape for tensor, array in tensors.items()})].append(name)
    return ours, theirs


def _by_shape(plan: Plan, steps: Sequence[Step], modules: Modules) -> Pairs:
    """Among layers of one shape, equal names decide, and then the numbers in names, such as fc2 before fc3."""
    ours, theirs = _by_signature(steps, modules)
    _require_same_shapes(ours, theirs, modules)
    namesakes = _namesakes(plan, steps, modules)
    pairs: Pairs = {}
    inferred: list[Pairs] = []
    for shapes, alike in ours.items():
        named = {step: namesakes[step] for step in alike if namesakes.get(step) in theirs[shapes]}
        left = [step for step in alike if step not in named]
        candidates = sorted(set(theirs[shapes]) - set(named.values()), key=natural_order)
        if len(set(map(_stem, candidates))) > 1 or not all(_feeds(plan, *pair) for pair in pairwise(left)):
            raise _ambiguity(left, candidates)
        pairs |= named | dict(zip(left, candidates, strict=True))
        if len(alike) > 1 and left:
            inferred.append({step: pairs[step] for step in alike})
    # Numbers that run against the network, as when fc4 was added later and runs second, say nothing of the order.
    for group in inferred:
        for stem in {_stem(name) for step, name in group.items() if namesakes.get(step) != name}:
            numbered = [step for step in pairs if _stem(pairs[step]) == stem]
            numbered.sort(key=lambda step: natural_order(pairs[step]))
            if any(_feeds(plan, later, earlier) for earlier, later in pairwise(numbered)):
                raise _ambiguity(list(group), list(group.values()))
    return pairs


def _namesakes(plan: Plan, steps: Sequence[Step], modules: Modules) -> Pairs:
    """Numbered names count only if the file has them all, since its conv1 could otherwise be our conv2."""
    paths, found = module_paths(plan), {}
    for step in steps:
        name = step.node.name
        is_chosen = "." in name or name == _stem(name)  # unlike conv1, which every block has
        names = (step.node.imported_as, paths[step.key], step.path, name if is_chosen else "")
        found[step] = next((each for each in names if each and each in modules), None)
    takers = Counter(found.values())
    incomplete = {_stem(step.path) for step, name in found.items() if not name}
    return {
        step: name
        for step, name in found.items()
        if name and takers[name] == 1 and (name == step.node.imported_as or _stem(step.path) not in incomplete)
    }


def _stem(name: str) -> str:
    return re.sub(r"\d+", "", name)


def _feeds(plan: Plan, first: Step, second: Step) -> bool:
    return first in plan.needed_for([second.key])


def _require_same_shapes(ours: dict[object, list[Step]], theirs: dict[object, list[str]], modules: Modules) -> None:
    for shapes, alike in ours.items():
        if (found := len(theirs.get(shapes, []))) < len(alike):
            analysis = alike[0].analysis
            assert analysis
            needed = listing([f"a {name} of {shape_text(shape)}" for name, shape in analysis.parameters.items()])
            layers = listing([step.path for step in alike]) + (" each need" if len(alike) > 1 else " needs")
            raise UserError(
                f"The weights do not match this network: {layers} {needed}, and the file has {found or 'none'}."
            )
    left_over: list[str] = []
    for shapes, names in theirs.items():
        if (spare := len(names) - len(ours.get(shapes, []))) == len(names):
            left_over += [each for name in names for each in ([name] if name else modules[name])]
        elif spare > 0:
            left_over.append(f"{spare} of {listing(names)}")
    if left_over:
        raise no_layer_for(left_over)


def no_layer_for(names: Sequence[str]) -> UserError:
    """The error for tensors that no layer of the network takes."""
    return UserError(f"The weights do not match this network: it has no layer for {listing(names)}.")


def _ambiguity(steps: Sequence[Step], names: Sequence[str]) -> UserError:
    return UserError(
        f"The file's {listing(names, most=8)} have the same shapes, and their names do not say which belongs to "
        f"which of {listing([step.path for step in steps], most=8)}. Give these layers the names that they have "
        "in the file."
    )
