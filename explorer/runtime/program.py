"""The executor: it runs a graph's modules in order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from explorer.core.errors import UserError
from explorer.graph.plan import Plan, Step
from explorer.layers.activation import ReLU, ReLU6
from explorer.layers.ends import Input
from explorer.layers.normalisation import StopGradient
from explorer.layers.pooling import MaxPool
from explorer.runtime.tap import Tap


class Program:
    """The steps that compute the `wanted` tensors from the `given` ones. While there are `taps`, they run as drawn."""

    def __init__(
        self,
        plan: Plan,
        modules: Mapping[str, nn.Module],
        wanted: Sequence[str],
        given: Sequence[str],
        taps: list[Tap[Any]],
    ) -> None:
        steps = plan.upstream(wanted, given)
        if missing := [step.path for step in steps if isinstance(step.node.layer, Input)]:
            raise UserError(f"That part of the network cannot run by itself: it also reads {missing[0]}.")
        self._wanted, self._given, self._taps = wanted, given, taps
        last_reader = {key: step for step in steps for key in step.input_keys if key not in wanted}
        self._steps = [
            (step, step.input_keys, {key for key in step.input_keys if last_reader.get(key) is step}) for step in steps
        ]
        self._as_drawn, self._quickest = modules, pooling_first(steps, modules, wanted)

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        values = dict(zip(self._given, inputs, strict=False))
        taps = [tap for tap in self._taps if tap.keys]
        modules = self._as_drawn if taps else self._quickest
        explains = any(tap.wants_gradients for tap in taps)
        for step, sources, spent in self._steps:
            module, arriving = modules[step.key], [values[key] for key in sources] or inputs[:1]
            if explains and not module.training and isinstance(step.node.layer, StopGradient):
                values[step.key] = arriving[0]  # stopping it only concerns training
            elif len(step.outputs) > 1:
                values.update(zip(step.output_keys, module(*arriving), strict=True))
            else:
                values[step.key] = module(*arriving)
            for tap in taps:
                tap.record(step, values[step.key])
            for key in spent:
                del values[key]
        return [values[key] for key in self._wanted]


def pooling_first(steps: list[Step], modules: Mapping[str, nn.Module], wanted: Sequence[str]) -> dict[str, nn.Module]:
    """A pass that swaps a ReLU with the max pooling after it, which gives the same from far fewer values."""
    swapped = dict(modules)
    readers = Counter([*wanted, *(key for step in steps for key in step.input_keys)])
    relus = {step.key for step in steps if isinstance(step.node.layer, ReLU | ReLU6) and readers[step.key] == 1}
    for step in steps:
        if isinstance(step.node.layer, MaxPool) and (relu := step.input_keys[0]) in relus:
            swapped[relu], swapped[step.key] = modules[step.key], modules[relu]
    return swapped
