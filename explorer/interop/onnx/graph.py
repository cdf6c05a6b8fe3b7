"""Adding one layer's operators and tensors to an ONNX graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from explorer.graph.plan import Step
from explorer.layers.analysis import Constructor
from explorer.layers.sliding import per_axis


class Writing:
    """One step on its way into the graph. The last operator that it adds gives the step's outputs."""

    def __init__(
        self, graph: onnx.GraphProto, step: Step, names: Mapping[str, str], tensors: dict[str, Any], stored: set[str]
    ) -> None:
        """`names` are those of steps and tensors, by key. `stored` names the weights that the graph has so far."""
        assert step.analysis
        self._graph, self._name, self._tensors, self._count = graph, names[step.key], tensors, 0
        self._written = stored
        shared = tensors if step.shares_all else dict(step.shared)
        self._owners = {name: names[str(step.tied_to) if name in shared else step.key] for name in tensors}
        self.inputs = [names[key] for key in step.input_keys] or [graph.input[0].name]
        self.layer, self.x, self.shape = step.node.layer, self.inputs[0], step.analysis.shape
        self.given = next((spec.shape for spec in step.inputs if spec), ())
        self.output_shapes = [spec.shape for spec in step.outputs if spec]
        self.axes = len(self.given) - 1
        self.options: dict[str, Any] = code.options if isinstance(code := step.analysis.code, Constructor) else {}

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.op_with_outputs(1, operator, *inputs, **attributes)[0]

    def op_with_outputs(self, count: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        names = [self._fresh(operator) for _ in range(count)]
        self._graph.node.append(helper.make_node(operator, inputs, names, names[0], **attributes))
        return names

    def weights(self, *names: str) -> list[str]:
        """The graph's names for those of these tensors that the step has. A shared one is stored once."""
        wanted = {f"{self._owners[name]}.{name}": self._tensors[name] for name in names if name in self._tensors}
        for name in wanted:
            if name not in self._written:
                self._written.add(self._stored(name, wanted[name]))
        return list(wanted)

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
