"""A network as ONNX, written straight from its plan: no tracing, so it is quick and keeps the layers' names."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from explorer.core.errors import UserError
from explorer.core.wording import bytes_text
from explorer.data.images.preprocessing import Preprocessing, is_channels_last
from explorer.graph.names import module_paths
from explorer.graph.plan import FLOAT_BYTES, Plan, TensorSpec
from explorer.graph.weights import Weights, tensors_of
from explorer.interop.onnx import sequences
from explorer.interop.onnx.graph import Writing
from explorer.interop.onnx.metadata import describe
from explorer.layers import activation, convolution, embedding, merge, normalisation, pooling, shaping, tensors
from explorer.layers.analysis import Shape
from explorer.layers.attention import Attention
from explorer.layers.dense import RBM, Dense
from explorer.layers.ends import Input, Output
from explorer.layers.layer import Layer
from explorer.layers.recurrent import Recurrent
from explorer.project.project import Project

OPSET = 22
"""The first in which a pooling's ceil mode drops the same windows as torch."""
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


def write_onnx(project: Project, weights: Weights) -> bytes:
    """The project's network as an ONNX file. The batch is dynamic, and so are the steps of a network that writes."""
    model = model_of(project.plan, weights, [step.key for step in project.plan.outputs])
    if project.trained and project.trained.preprocessing and project.data.labels:
        _take_pictures(model.graph, project.trained.preprocessing, project.plan.input_shape)
    describe(model, project)
    serialised: bytes = model.SerializeToString()
    return serialised


def _take_pictures(graph: onnx.GraphProto, preprocessing: Preprocessing, shape: Shape) -> None:
    """Makes the graph take pictures of the preprocessing's size, and fit them to its Input as the application does."""
    channels, size = max(preprocessing.shape[0], len(preprocessing.mean)), preprocessing.shape[1:]
    if len(graph.input) > 1 or len(shape) != 3 or is_channels_last(shape) or shape == (channels, *size):
        return
    name = graph.input[0].name
    nodes: list[onnx.NodeProto] = []

    def add(operator: str, *rest: Sequence[int] | None, **attributes: Any) -> None:
        output = f"{name}/{operator}"
        inputs = [nodes[-1].output[0] if nodes else name, *("" if each is None else f"{output}/to" for each in rest)]
        graph.initializer.append(numpy_helper.from_array(np.array(rest[-1], np.int64), f"{output}/to"))
        nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))

    if size != shape[1:]:
        shrinks = any(new < old for new, old in zip(shape[1:], size, strict=True))
        add("Resize", None, None, shape[1:], axes=[2, 3], mode="linear", antialias=shrinks, exclude_outside=shrinks)
    if channels != shape[0]:
        add("ReduceMean", [1])
        add("Tile", [1, shape[0], 1, 1])
    for node in graph.node:
        node.input[:] = [nodes[-1].output[0] if each == name else each for each in node.input]
    for node in reversed(nodes):
        graph.node.insert(0, node)
    for axis, length in zip(graph.input[0].type.tensor_type.shape.dim[1:], (channels, *size), strict=True):
        axis.dim_value = length


def model_of(plan: Plan, weights: Weights, wanted: Sequence[str]) -> onnx.ModelProto:
    """The ONNX model whose outputs are those of the `wanted` steps."""
    if (size := FLOAT_BYTES * sum(step.parameters for step in plan.in_use)) > _LARGEST:
        raise UserError(f"The weights take {bytes_text(size)}, and an ONNX file holds at most {bytes_text(_LARGEST)}.")
    paths = module_paths(plan)
    specs = {step.key: step.signal for step in plan.layers}
    for step in plan.layers:
        for slot, key in enumerate(step.output_keys[1:], 1):
            paths[key], specs[key] = f"{paths[step.key]}:{slot}", step.outputs[slot]
    entries = [_described(paths[step.key], step.signal, plan) for step in plan.inputs]
    exits = [_described(paths[key], specs[key], plan) for key in wanted]
    graph, opsets = helper.make_graph([], "network", entries, exits), [helper.make_opsetid("", OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=10, producer_name="NN Explorer")
    stored: set[str] = set()
    for step in plan.needed_for(wanted):
        if not isinstance(step.node.layer, Input):
            _write(Writing(model.graph, step, paths, tensors_of(step, weights), stored))
            model.graph.node[-1].output[:] = [paths[key] for key in step.output_keys or [step.key]]
    return model


def _described(name: str, spec: TensorSpec | None, plan: Plan) -> onnx.ValueInfoProto:
    assert spec
    sizes: list[int | str] = ["batch", *spec.shape]
    for axis, origin in spec.dynamic if plan.goal.each_step and not plan.obstacle else ():
        sizes[axis + 1] = "steps" if plan.by_key[origin] is plan.written else "sentence"
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(spec.dtype)), sizes)


def _write(w: Writing) -> object:
    x, layer = w.x, w.layer
    match layer:
        case _ if type(layer) in UNARY:
            return w.op(UNARY[type(layer)], x)
        case activation.Activation():
            return _activation(w, layer)
        case Output() | normalisation.StochasticDepth() | normalisation.StopGradient():
            return w.op("Identity", x)
        case normalisation.Dropout():
            return w.op("Dropout", x, w.floats(layer.rate))
        case Dense() if not w.axes:
            return w.op("Gemm", x, *w.weights("weight", "bias"), transB=1)
        case RBM():
            w.weights("visible_bias")  # unused, but it lets the file open again as it was drawn
            return w.op("Sigmoid", w.op("Gemm", x, *w.weights("weight", "bias"), transB=1))
        case Dense():
            return sequences.linear(w, x)
        case embedding.Embedding():
            return w.op("Gather", *w.weights("weight"), x)
        case embedding.OneHot():
            return w.op("OneHot", x, w.ints(w.shape[-1]), w.floats([0, 1]))
        case embedding.PositionalEncoding():
            return sequences.positions(w, layer)
        case Recurrent():
            return sequences.recurrent(w, layer)
        case Attention():
            return sequences.attention(w, layer)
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
            weights = w.weights("weight", "bias", "running_mean", "running_var")
            return w.op("BatchNormalization", x, *weights, epsilon=layer.epsilon, momentum=1 - layer.momentum)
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
        case shaping.Split():
            sizes = [shape[layer.axis - 1] for shape in w.output_shapes]
            return w.op("Split", x, w.ints(sizes), axis=layer.axis)
        case tensors.FixedTensor():
            value = w.floats(layer.value) if isinstance(layer, tensors.Constant) else w.weights("weight")[0]
            return w.op("Expand", value, w.op("Concat", w.op("Shape", x, end=1), w.ints(w.shape), axis=0))
        case shaping.Mean():
            return w.op("ReduceMean", x, w.ints(sorted(set(layer.axes))), keepdims=int(layer.keep_axes))
    raise UserError(f"{layer.heading} cannot be written as ONNX.")


def _activation(w: Writing, layer: activation.Activation) -> str:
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
            return w.op(type(layer).__name__, x, axis=w.options["dim"])
        case activation.Cube():
            return w.op("Pow", x, w.floats(3))
        case activation.Maxout():
            pieces = w.op("Reshape", x, w.ints([0, w.shape[0], layer.pieces, *w.shape[1:-1], *[-1] * bool(w.axes)]))
            return w.op("ReduceMax", pieces, w.ints([2]), keepdims=0)
        case activation.RationalTanh():
            y = w.op("Abs", w.op("Mul", x, w.floats(2 / 3)))
            square = w.op("Mul", y, y)
            quartic = w.op("Mul", w.op("Mul", square, square), w.floats(1.41645))
            divisor = reduce(lambda a, b: w.op("Add", a, b), [y, square, quartic, w.floats(1)])
            size = w.op("Sub", w.floats(1), w.op("Reciprocal", divisor))
            return w.op("Mul", w.op("Mul", w.op("Sign", x), size), w.floats(1.7159))
    raise UserError(f"{layer.heading} cannot be written as ONNX.")


def _convolution(w: Writing, layer: convolution.Filtering) -> str:
    totals = [slide.padding for slide in layer.slides(w.given)]
    before = [total if layer.padding == "causal" else total // 2 for total in totals]
    after = [total - each for total, each in zip(totals, before, strict=True)]
    x, pads = w.x, before + after
    if layer.padding_mode != "zeros":
        mode = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}[layer.padding_mode]
        x, pads = w.op("Pad", x, w.ints([0, 0, *before, 0, 0, *after]), mode=mode), [0] * len(pads)
    geometry = {"kernel_shape": w.each_axis("kernel_size"), "strides": w.each_axis("stride"), "pads": pads}
    weights = w.weights("weight", "bias")
    return w.op("Conv", x, *weights, dilations=w.each_axis("dilation"), group=w.options["groups"], **geometry)


def _pool(w: Writing, layer: pooling.Pool) -> str:
    kernel, stride, padding = map(w.each_axis, ("kernel_size", "stride", "padding"))
    floors = [(n + 2 * p - k) // s + 1 for n, k, s, p in zip(w.given[1:], kernel, stride, padding, strict=True)]
    overhangs = floors != [*w.shape[1:]]
    geometry = {"kernel_shape": kernel, "strides": stride, "pads": [*padding] * 2, "ceil_mode": int(overhangs)}
    if isinstance(layer, pooling.AveragePool):
        return w.op("AveragePool", w.x, count_include_pad=int(layer.count_padding), **geometry)
    return w.op("MaxPool", w.x, **geometry)


def adaptive_windows(size: int, count: int) -> list[range]:
    """The `count` windows into which adaptive pooling divides an axis of this size."""
    return [range(index * size // count, -(-(index + 1) * size // count)) for index in range(count)]


def averaging_matrix(size: int, count: int) -> Any:
    """The `count` × `size` matrix that does adaptive average pooling along one axis."""
    return np.array([[(at in window) / len(window) for at in range(size)] for window in adaptive_windows(size, count)])


ADAPTIVE_EQUATIONS = {1: "nch,ih->nci", 2: "nchw,ih,jw->ncij"}


def _adaptive_pool(w: Writing, is_max: bool) -> str:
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


def _response_norm(w: Writing, layer: normalisation.LocalResponseNorm) -> str:
    """ONNX Runtime's own operator takes only pictures, an odd size and positive constants."""
    if w.axes == 2 and layer.size % 2 and layer.alpha and layer.beta:
        return w.op("LRN", w.x, size=layer.size, alpha=layer.alpha, beta=layer.beta, bias=layer.k)
    offsets = np.arange(w.given[0]) - np.arange(w.given[0])[:, None]
    band = (-(layer.size // 2) <= offsets) & (offsets <= (layer.size - 1) // 2)
    rest, squares = "hw"[: w.axes], w.op("Mul", w.x, w.x)
    damping = w.op("Einsum", squares, w.floats(band * layer.alpha / layer.size), equation=f"nc{rest},dc->nd{rest}")
    return w.op("Div", w.x, w.op("Pow", w.op("Add", damping, w.floats(layer.k)), w.floats(layer.beta)))
