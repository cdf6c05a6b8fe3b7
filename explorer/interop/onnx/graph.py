"""Adding one layer's operators and tensors to an ONNX graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from explorer.graph.plan import Step
from explorer.layers.analysis import Constructor
from explorer.layers.sliding import per_axis


class Writing:
    """One step on its way into the graph. The last operator that it adds gives the step's value."""

    def __init__(
        self, graph: onnx.GraphProto, step: Step, name: str, inputs: list[str], tensors: dict[str, Any], owner: str
    ) -> None:
        """`owner` names the layer that holds the weights, which is this one unless it shares another's."""
        assert step.analysis and step.inputs[0]
        self._graph, self._name, self._tensors, self._count = graph, name, tensors, 0
        self._owner = owner
        self.layer, self.inputs, self.x = step.node.layer, inputs, inputs[0]
        self.given, self.shape = step.inputs[0].shape, step.analysis.shape
        self.axes = len(self.given) - 1
        self.options: dict[str, Any] = code.options if isinstance(code := step.analysis.code, Constructor) else {}

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.op_with_outputs(1, operator, *inputs, **attributes)[0]

    def op_with_outputs(self, count: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        names = [self._fresh(operator) for _ in range(count)]
        self._graph.node.append(helper.make_node(operator, inputs, names, names[0], **attributes))
        return names

    def weights(self, *names: str) -> list[str]:
        wanted = {f"{self._owner}.{name}": self._tensors[name] for name in names if name in self._tensors}
        # A layer that shares weights finds them stored, unless their owner leads to no output that is wanted.
        stored = {each.name for each in self._graph.initializer} if self._owner != self._name else set()
        return [name if name in stored else self._stored(name, array) for name, array in wanted.items()]

    def floats(self, value: Any) -> str:
        return self._stored(self._fresh("constant"), np.asarray(value, np.float32))

    def ints(self, value: Any) -> str:
        return self._stored(self._fresh("constant"), np.asarray(value, np.int64))

    def each_axis(self, option: str) -> Sequence[int]:
        return per_axis(self.options[option], self.axes)

    def _stored(self, name: str, array: Any) -> str:
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def _fresh(self, what: str) -> str:
        self._count += 1
        return f"{self._name}/{what}{self._count if self._count > 1 else ''}"
