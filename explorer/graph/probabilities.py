"""Whether what a layer gives is probabilities already, which must not be taken for logits."""

from explorer.graph.plan import Plan
from explorer.layers.activation import Hardsigmoid, Identity, Sigmoid, Softmax
from explorer.layers.ends import Output
from explorer.layers.layer import Family
from explorer.layers.merge import Concatenate, Multiply
from explorer.layers.normalisation import Dropout

_KEEP_THE_RANGE = (Output, Identity, Dropout, Concatenate, Multiply)


def gives_probabilities(plan: Plan, key: str) -> bool:
    """Whether the step's values come from sigmoids or softmaxes, and were since only moved, pooled or multiplied."""
    waiting = {key}
    for step in reversed(plan.layers):
        layer = step.node.layer
        if step.key not in waiting:
            continue
        if type(layer) in (Sigmoid, Hardsigmoid, Softmax):
            waiting.remove(step.key)
        elif layer.family in (Family.SHAPING, Family.POOLING) or isinstance(layer, _KEEP_THE_RANGE):
            waiting = waiting - {step.key} | {*step.sources}
    return not waiting
