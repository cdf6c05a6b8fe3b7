"""Fewer weights, and fewer different values among them."""

from collections.abc import Callable

import numpy as np

from explorer.core.arrays import Array
from explorer.graph.plan import Plan
from explorer.graph.weights import Weights
from explorer.layers.layer import Family
from explorer.project.packing import MOST_SHARED

_MOST_PASSES = 50


def matrices(plan: Plan, weights: Weights) -> dict[tuple[str, str], Array]:
    """What is pruned and shared, by key and name. Biases and normalisation are few, and each of them matters."""
    return {
        (step.key, name): weights[step.key][name]
        for step in plan.in_use
        if step.analysis and step.node.layer.family is not Family.NORMALISATION
        for name, shape in step.analysis.parameters.items()
        if len(shape) > 1
    }


def share_kept(plan: Plan, weights: Weights) -> float:
    """The share of the matrices' weights that are not zero."""
    arrays = matrices(plan, weights).values()
    return sum(int(np.count_nonzero(each)) for each in arrays) / sum(each.size for each in arrays)


def bits_per_weight(plan: Plan, weights: Weights) -> int:
    """What it takes to tell the values of the largest matrix apart, if its weights share them."""
    largest = max(matrices(plan, weights).values(), key=np.count_nonzero)
    values = len(np.unique(kept := largest[largest != 0]))
    return max(1, (values - 1).bit_length()) if values <= min(MOST_SHARED, len(kept) - 1) else 8 * largest.itemsize


def pruned(plan: Plan, weights: Weights, share: float) -> Weights:
    """The weights with all but that share set to zero, ranked across the whole network."""
    scores = np.concatenate([_ranked(each)[1] for each in matrices(plan, weights).values()])
    least = np.quantile(scores, 1 - share, method="higher", overwrite_input=True)

    def cut(array: Array) -> Array:
        sizes, own = _ranked(array)
        return np.where(abs(array) >= sizes[min(own.searchsorted(least), len(own) - 1)], array, np.float32(0))

    return _changed(plan, weights, cut)


def _ranked(array: Array) -> tuple[Array, Array]:
    """Sizes in order, and each one's square as a share of the squares from it upwards (the LAMP score).

    Unlike size alone, that ignores a layer's scale, which normalisation makes arbitrary, and never empties a layer.
    """
    sizes = np.sort(abs(array), axis=None)
    squares = np.square(sizes, dtype=np.float64)
    return sizes, (squares / squares[::-1].cumsum()[::-1].clip(min=1e-300)).astype(np.float32)


def shared(plan: Plan, weights: Weights, bits: int) -> Weights:
    """The weights quantized: in each matrix, all but the zeros move to the nearest of 2 ** bits values."""
    return _changed(plan, weights, lambda array: _clustered(array, 2**bits))


def _clustered(array: Array, count: int) -> Array:
    """K-means from evenly spaced centres, which keeps some for the rare large weights."""
    kept = array != 0
    values = np.sort(array[kept])
    if np.count_nonzero(np.diff(values)) < count:
        return array
    sums = np.append(0, values.cumsum(dtype=np.float64))
    # Pruning leaves nothing around zero, so each sign's centres are spread over its own range.
    sides = [side for side in np.split(values, [values.searchsorted(0)]) if len(side)]
    centres = np.concatenate([np.linspace(side[0], side[-1], count // len(sides)) for side in sides])
    for _ in range(_MOST_PASSES):
        ends = np.unique([0, *values.searchsorted(_borders(centres)), len(values)])
        centres = np.diff(sums[ends]) / np.diff(ends)
    result = np.zeros_like(array)
    result[kept] = centres[_borders(centres).searchsorted(array[kept])]
    return result


def _borders(centres: Array) -> Array:
    return np.asarray((centres[1:] + centres[:-1]) / 2, np.float32)


def _changed(plan: Plan, weights: Weights, change: Callable[[Array], Array]) -> Weights:
    chosen = matrices(plan, weights)
    return {
        key: {name: change(array) if (key, name) in chosen else array for name, array in held.items()}
        for key, held in weights.items()
    }
