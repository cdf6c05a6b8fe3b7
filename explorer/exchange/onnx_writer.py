"""A network as ONNX, written straight from its plan: no tracing, so it is quick and keeps the layers' names."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import reduce
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from explorer.errors import UserError
from explorer.layers import activation, convolution, merge, normalisation, pooling, shaping
from explorer.layers.analysis import Constructor
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.layer import Layer
from explorer.layers.sliding import per_axis
from explorer.network.names import module_paths
from explorer.network.plan import FLOAT_BYTES, Plan, Step
from explorer.network.weights import Weights
from explorer.project.project import Learnt
from explorer.wording import bytes_text

OPSET = 22
"""The first in which a pooling's ceil mode drops the same windows as torch."""
METADATA_KEY = "nn_explorer"
_LARGEST = 2_000_000_000

UNARY: dict[type[Layer], str] = {
    activation.ReLU: "Relu",
    activation.GELU: "Gelu",
    activation.Hardswish: "HardSwish",
    activation.Sigmoid: "Sigmoid",
    activation.Tanh: "Tanh",
    activation.Softplus: "Softplus",
    activation.Softsign: "Softsign",
    activation.Identity: "Identity",
}
"""Layers that are one operator without attributes."""


def write_onnx(plan: Plan, weights: Weights, learnt: Learnt | None = None) -> bytes:
    """The batch is dynamic. With `learnt`, the labels and preprocessing go into the file's metadata."""
    if (size := FLOAT_BYTES * sum(step.parameters for step in plan.in_use)) > _LARGEST:
        raise UserError(f"The weights take {bytes_text(size)}, and an ONNX file holds at most {bytes_text(_LARGEST)}.")
    paths = module_paths(plan)
    entries, exits = ([_described(paths[step.key], step) for step in ends] for ends in (plan.inputs, plan.outputs))
    graph = helper.make_graph([], "network", entries, exits)
    model = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10, producer_name="NN Explorer"
    )
    for step in plan.in_use:
        if not isinstance(step.node.layer, Input):
            inputs = [paths[source] for source in step.sources]
            _write(_Writing(model.graph, step, paths[step.key], inputs, weights.get(step.key, {})))
            model.graph.node[-1].output[0] = paths[step.key]
    if learnt:
        stored = {"labels": learnt.data.labels, "preprocessing": asdict(learnt.preprocessing)}
        helper.set_model_props(model, {METADATA_KEY: json.dumps(stored)})
    serialised: bytes = model.SerializeToString()
    return serialised


def _described(name: str, step: Step) -> onnx.ValueInfoProto:
    assert step.signal
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *step.signal.shape])


class _Writing:
    """One step on its way into the graph. The last operator that it adds gives the step's value."""

    def __init__(
        self, graph: onnx.GraphProto, step: Step, name: str, inputs: list[str], tensors: dict[str, Any]
    ) -> None:
        assert step.analysis and step.inputs[0]
        self._graph, self._name, self._tensors, self._count = graph, name, tensors, 0
        self.layer, self.inputs, self.x = step.node.layer, inputs, inputs[0]
        self.given, self.shape = step.inputs[0].shape, step.analysis.shape
        self.axes = len(self.given) - 1
        self.options: dict[str, Any] = code.options if isinstance(code := step.analysis.code, Constructor) else {}

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = self._fresh(operator)
        self._graph.node.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def weights(self, *names: str) -> list[str]:
        return [self._stored(f"{self._name}.{name}", self._tensors[name]) for name in names if name in self._tensors]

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


def _write(w: _Writing) -> object:
    x, layer = w.x, w.layer
    match layer:
        case _ if type(layer) in UNARY:
            return w.op(UNARY[type(layer)], x)
        case activation.Activation():
            return _activation(w, layer)
        case Output() | normalisation.StochasticDepth():
            return w.op("Identity", x)
        case normalisation.Dropout():
            return w.op("Dropout", x, w.floats(layer.rate))
        case Dense() if not w.axes:
            return w.op("Gemm", x, *w.weights("weight", "bias"), transB=1)
        case Dense():
            product = w.op("MatMul", x, w.op("Transpose", *w.weights("weight")))
            return layer.bias and w.op("Add", product, *w.weights("bias"))
        case convolution.Filtering():
            return _convolution(w, layer)
        case convolution.TransposedConv2d():
            pads, extra = [*w.each_axis("padding")] * 2, w.each_axis("output_padding")
            options = {"strides": w.each_axis("stride"), "pads": pads, "output_padding": extra, "group": layer.groups}
            return w.op("ConvTranspose", x, *w.weights("weight", "bias"), **options)
        case convolution.Upsample():
            return w.op("Resize", x, "", w.floats([1, 1, *[layer.scale] * w.axes]), mode=layer.mode)
        case pooling.Pool():
            return _pool(w, layer)
        case pooling.AdaptivePool():
            return _adaptive_pool(w, is_max=isinstance(layer, pooling.AdaptiveMaxPool))
        case pooling.GlobalPool():
            operator = "ReduceMax" if isinstance(layer, pooling.GlobalMaxPool) else "ReduceMean"
            return w.op(operator, x, w.ints(range(2, w.axes + 2)), keepdims=0)
        case normalisation.BatchNorm():
            tensors = w.weights("weight", "bias", "running_mean", "running_var")
            return w.op("BatchNormalization", x, *tensors, epsilon=layer.epsilon, momentum=1 - layer.momentum)
        case normalisation.LayerNorm():
            axis = 1 if w.axes > 1 else -1
            return w.op("LayerNormalization", x, *w.weights("weight", "bias"), axis=axis, epsilon=layer.epsilon)
        case normalisation.LocalResponseNorm():
            return _response_norm(w, layer)
        case merge.Elementwise():
            return reduce(lambda a, b: w.op("Add" if isinstance(layer, merge.Add) else "Mul", a, b), w.inputs)
        case merge.Concatenate():
            return w.op("Concat", *w.inputs, axis=layer.axis)
        case shaping.Flatten():
            return w.op("Flatten", x)
        case shaping.Reshape():
            return w.op("Reshape", x, w.ints([0, *w.shape]))
        case shaping.Permute():
            return w.op("Transpose", x, perm=[0, *layer.order])
        case shaping.Mean():
            return w.op("ReduceMean", x, w.ints(sorted(set(layer.axes))), keepdims=int(layer.keep_axes))
    raise UserError(f"{layer.heading} cannot be written as ONNX.")


def _activation(w: _Writing, layer: activation.Activation) -> str:
    x = w.x
    match layer:
        case activation.ReLU6():
            return w.op("Clip", x, w.floats(0), w.floats(6))
        case activation.Hardtanh():
            return w.op("Clip", x, w.floats(-1), w.floats(1))
        case activation.LeakyReLU():
            return w.op("LeakyRelu", x, alpha=layer.slope)
        case activation.RReLU():
            return w.op("LeakyRelu", x, alpha=(layer.lower + layer.upper) / 2)
        case activation.ELU():
            return w.op("Elu", x, alpha=layer.alpha)
        case activation.SiLU():
            return w.op("Mul", x, w.op("Sigmoid", x))
        case activation.Hardsigmoid():
            return w.op("HardSigmoid", x, alpha=1 / 6)
        case activation.Softmax():
            return w.op("Softmax", x, axis=w.options["dim"])
        case activation.Cube():
            return w.op("Pow", x, w.floats(3))
        case activation.Maxout():
            pieces = w.op("Reshape", x, w.ints([0, w.shape[0], layer.pieces, *w.shape[1:]]))
            return w.op("ReduceMax", pieces, w.ints([2]), keepdims=0)
        case activation.RationalTanh():
            y = w.op("Abs", w.op("Mul", x, w.floats(2 / 3)))
            square = w.op("Mul", y, y)
            quartic = w.op("Mul", w.op("Mul", square, square), w.floats(1.41645))
            divisor = reduce(lambda a, b: w.op("Add", a, b), [y, square, quartic, w.floats(1)])
            size = w.op("Sub", w.floats(1), w.op("Reciprocal", divisor))
            return w.op("Mul", w.op("Mul", w.op("Sign", x), size), w.floats(1.7159))
    raise UserError(f"{layer.heading} cannot be written as ONNX.")


def _convolution(w: _Writing, layer: convolution.Filtering) -> str:
    totals = [slide.padding for slide in layer.slides(w.given)]
    before, after = [total // 2 for total in totals], [total - total // 2 for total in totals]
    x, pads = w.x, before + after
    if layer.padding_mode != "zeros":
        mode = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}[layer.padding_mode]
        x, pads = w.op("Pad", x, w.ints([0, 0, *before, 0, 0, *after]), mode=mode), [0] * len(pads)
    geometry = {"kernel_shape": w.each_axis("kernel_size"), "strides": w.each_axis("stride"), "pads": pads}
    return w.op(
        "Conv",
        x,
        *w.weights("weight", "bias"),
        dilations=w.each_axis("dilation"),
        group=w.options["groups"],
        **geometry,
    )


def _pool(w: _Writing, layer: pooling.Pool) -> str:
    kernel, stride, padding = map(w.each_axis, ("kernel_size", "stride", "padding"))
    floors = [(n + 2 * p - k) // s + 1 for n, k, s, p in zip(w.given[1:], kernel, stride, padding, strict=True)]
    overhangs = floors != [*w.shape[1:]]
    geometry = {"kernel_shape": kernel, "strides": stride, "pads": [*padding] * 2, "ceil_mode": int(overhangs)}
    if isinstance(layer, pooling.AveragePool):
        return w.op("AveragePool", w.x, count_include_pad=int(layer.count_padding), **geometry)
    return w.op("MaxPool", w.x, **geometry)


def adaptive_windows(size: int, count: int) -> list[range]:
    return [range(index * size // count, -(-(index + 1) * size // count)) for index in range(count)]


def averaging_matrix(size: int, count: int) -> Any:
    return np.array([[(at in window) / len(window) for at in range(size)] for window in adaptive_windows(size, count)])


ADAPTIVE_EQUATIONS = {1: "nch,ih->nci", 2: "nchw,ih,jw->ncij"}


def _adaptive_pool(w: _Writing, is_max: bool) -> str:
    """ONNX has no such operator. Where the windows are regular, it is an ordinary pooling."""
    axes = list(zip(w.given[1:], w.shape[1:], strict=True))
    if all(size % count == 0 for size, count in axes):
        kernel = [size // count for size, count in axes]
        return w.op("MaxPool" if is_max else "AveragePool", w.x, kernel_shape=kernel, strides=kernel)
    if not is_max:
        matrices = (w.floats(averaging_matrix(*axis)) for axis in axes)
        return w.op("Einsum", w.x, *matrices, equation=ADAPTIVE_EQUATIONS[w.axes])
    x = w.x
    for axis, windows in enumerate((adaptive_windows(*each) for each in axes), 2):
        widest = max(map(len, windows))
        places = [[window[min(at, len(window) - 1)] for at in range(widest)] for window in windows]
        x = w.op("ReduceMax", w.op("Gather", x, w.ints(places), axis=axis), w.ints([axis + 1]), keepdims=0)
    return x


def _response_norm(w: _Writing, layer: normalisation.LocalResponseNorm) -> str:
    """ONNX Runtime's own operator takes only pictures, an odd size and positive constants."""
    if w.axes == 2 and layer.size % 2 and layer.alpha and layer.beta:
        return w.op("LRN", w.x, size=layer.size, alpha=layer.alpha, beta=layer.beta, bias=layer.k)
    offsets = np.arange(w.given[0]) - np.arange(w.given[0])[:, None]
    band = (-(layer.size // 2) <= offsets) & (offsets <= (layer.size - 1) // 2)
    rest = "hw"[: w.axes]
    damping = w.op(
        "Einsum", w.op("Mul", w.x, w.x), w.floats(band * layer.alpha / layer.size), equation=f"nc{rest},dc->nd{rest}"
    )
    return w.op("Div", w.x, w.op("Pow", w.op("Add", damping, w.floats(layer.k)), w.floats(layer.beta)))
