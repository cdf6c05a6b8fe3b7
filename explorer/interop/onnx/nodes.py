"""The layer that stands for one ONNX operation."""

from math import isclose, prod
from typing import Any, NamedTuple

import numpy as np

from explorer.core.errors import UserError
from explorer.interop.assembly import convolution, reduction, reshaping
from explorer.interop.onnx.values import RESHAPES
from explorer.interop.onnx.writer import ADAPTIVE_EQUATIONS, UNARY, averaging_matrix
from explorer.interop.state_dict import Tensors
from explorer.layers import activation, merge, normalisation, pooling
from explorer.layers.analysis import Shape
from explorer.layers.convolution import TransposedConv2d, Upsample
from explorer.layers.dense import Dense
from explorer.layers.layer import Layer, ShapeError
from explorer.layers.shaping import Permute

_UNARY = {operator: kind for kind, operator in UNARY.items()}
ON_ANY_AXES = (*_UNARY, *RESHAPES, "Clip", "LeakyRelu", "Elu", "HardSigmoid", "Dropout", "Add", "Mul", "MatMul", "Gemm")
"""The operators whose layers do the same to a tensor that does not start with the batch."""


class Operation(NamedTuple):
    """One ONNX node, with what is known of its inputs and output."""

    operator: str
    attributes: dict[str, Any]
    constants: list[Any]
    """For each input, its value if that is fixed, or else None."""
    given: list[Shape]
    """Of the inputs that depend on the network's input."""
    shape: Shape
    opset: int
    bias: Any = None
    """One that the next operation adds."""
    has_sizes: bool = False
    """Whether a Resize is told its sizes, and not its scales."""

    def get(self, name: str, default: Any = None, position: int = 99) -> Any:
        """An attribute, or the input at `position`, which later versions of ONNX use in its place."""
        value = self.constants[position] if position < len(self.constants) else self.attributes.get(name, default)
        value = value.tolist() if isinstance(value, np.ndarray) else value
        value = value.decode() if isinstance(value, bytes) else value
        return float(f"{value:.7g}") if isinstance(value, float) else value


def convert(operation: Operation) -> tuple[Layer | None, Tensors]:
    """The layer, or None where nothing changes, and its weights. Raises UserError unless ours does the same."""
    try:
        layer, tensors = _with_weights(operation) or (_without_weights(operation), {})
        found = (operation.shape, {name: array.shape for name, array in tensors.items()})
        analysis = layer.analyse(*operation.given) if layer and _takes(layer, len(operation.given)) else None
    except (ShapeError, AttributeError, IndexError, TypeError, ValueError):  # an input that should be fixed is not
        raise UserError from None
    if layer and (not analysis or (analysis.shape, analysis.tensors) != found):
        raise UserError
    return layer, tensors


def _takes(layer: Layer, count: int) -> bool:
    return count == layer.input_count or (layer.variadic and count > layer.input_count)


def _with_weights(op: Operation) -> tuple[Layer, Tensors] | None:
    weight, *rest = op.constants[1:] or [None]
    bias = rest[0] if rest else op.bias
    tensors = {"weight": weight} | ({} if bias is None else {"bias": bias.reshape(-1)})
    has_bias, groups = bias is not None, op.get("group", 1)
    if rest and bias is None and op.operator in ("Gemm", "Conv", "ConvTranspose") and len(op.given) > 1:
        raise UserError
    match op.operator:
        case "Gemm" if has_bias and bias.ndim > 1 and len(bias) > 1:
            raise UserError  # a bias for each sample
        case "Gemm" | "MatMul" if (op.get("alpha", 1), op.get("beta", 1), op.get("transA", 0)) == (1, 1, 0):
            tensors["weight"] = weight if op.get("transB") else weight.T
            return Dense(units=op.shape[-1], bias=has_bias), tensors
        case "Conv":
            spacing = {"stride": op.get("strides", 1), "dilation": op.get("dilations", 1)}
            padding = _padding(op, weight.shape[2:], uneven_is_same=True)
            return convolution(weight.shape, op.given[0][0], groups, padding=padding, bias=has_bias, **spacing), tensors
        case "ConvTranspose" if set(op.get("dilations", [1])) == {1} and op.get("auto_pad", "NOTSET") == "NOTSET":
            window = {"kernel": weight.shape[2:], "stride": op.get("strides", 1), "padding": _padding(op, ())}
            window["output_padding"] = op.get("output_padding", 0)
            return TransposedConv2d().changed(filters=op.shape[0], groups=groups, bias=has_bias, **window), tensors
        case "BatchNormalization" if not op.get("training_mode"):
            tensors |= {"running_mean": rest[1], "running_var": rest[2], "num_batches_tracked": np.zeros((), np.int64)}
            momentum = round(1 - op.get("momentum", 0.9), 6)
            return normalisation.BatchNorm().changed(epsilon=op.get("epsilon", 1e-5), momentum=momentum), tensors
        case "LayerNormalization" if op.get("axis", -1) % (len(op.shape) + 1) == len(op.shape) + 1 - weight.ndim:
            shift = np.zeros_like(weight) if bias is None else bias
            return normalisation.LayerNorm().changed(epsilon=op.get("epsilon", 1e-5)), {"weight": weight, "bias": shift}
    return None


def _without_weights(op: Operation) -> Layer | None:
    given, rank = op.given[0], len(op.given[0]) + 1
    match op.operator:
        case "Identity":
            return None
        case operator if operator in _UNARY and op.get("approximate", "none") == "none":
            return _UNARY[operator]()
        case "Clip" if (limits := (op.get("min", position=1), op.get("max", position=2))) in ((0, 6), (-1, 1)):
            return activation.ReLU6() if limits == (0, 6) else activation.Hardtanh()
        case "LeakyRelu":
            return activation.LeakyReLU(slope=op.get("alpha", 0.01))
        case "Elu":
            return activation.ELU().changed(alpha=op.get("alpha", 1.0))
        case "HardSigmoid" if isclose(op.get("alpha", 0.2), 1 / 6, rel_tol=1e-5) and op.get("beta", 0.5) == 0.5:
            return activation.Hardsigmoid()
        case "Pow" if op.get("", position=1) == 3:
            return activation.Cube()
        case "Softmax" | "LogSoftmax" if _is_our_softmax(op):
            return activation.Softmax() if op.operator == "Softmax" else activation.LogSoftmax()
        case "Dropout" if not op.get("training_mode", position=2):
            return normalisation.Dropout().changed(rate=op.get("ratio", 0.5, position=1))
        case "LRN" if op.get("size") % 2:
            constants = {"alpha": op.get("alpha", 1e-4), "beta": op.get("beta", 0.75), "k": op.get("bias", 1.0)}
            return normalisation.LocalResponseNorm().changed(size=op.get("size"), **constants)
        case "MaxPool" | "AveragePool" if set(op.get("dilations", [1])) == {1}:
            return _pool(op)
        case "GlobalAveragePool":
            return pooling.AdaptiveAveragePool(size=1)
        case "GlobalMaxPool":
            return pooling.AdaptiveMaxPool(size=1)
        case "Einsum" if op.get("equation") == ADAPTIVE_EQUATIONS.get(rank - 2) and _are_averages(op):
            return pooling.AdaptiveAveragePool().changed(size=op.shape[1:])
        case "ReduceMean" | "ReduceMax":
            return reduction(given, op.get("axes", position=1), bool(op.get("keepdims", 1)), op.operator == "ReduceMax")
        case "Resize" | "Upsample" if _is_our_resize(op):
            return Upsample().changed(scale=op.shape[1] // given[1], mode=op.get("mode", "nearest"))
        case "Add" | "Sum" | "Mul" if len(op.given) == len(op.constants):
            return merge.Multiply() if op.operator == "Mul" else merge.Add()
        case "Concat" if len(op.given) == len(op.constants):
            return merge.Concatenate().changed(axis=op.get("axis") % rank) if len(op.given) > 1 else None
        case operator if operator in RESHAPES:
            return reshaping(given, op.shape)
        case "Transpose" if op.get("perm")[0] == 0:
            return Permute().changed(order=op.get("perm")[1:])
    raise UserError


def _padding(op: Operation, kernel: Shape, uneven_is_same: bool = False) -> Any:
    axes, mode = len(op.given[0]) - 1, op.get("auto_pad", "NOTSET")
    pads = op.get("pads", [0] * 2 * axes)
    before, after = pads[:axes], pads[axes:]
    if mode.startswith("SAME"):
        strides, dilations = op.get("strides", [1] * axes), op.get("dilations", [1] * axes)
        geometry = zip(op.given[0][1:], op.shape[1:], kernel, strides, dilations, strict=True)
        totals = [max(0, (out - 1) * s + d * (k - 1) + 1 - size) for size, out, k, s, d in geometry]
        halves = [total // 2 for total in totals], [total - total // 2 for total in totals]
        before, after = halves if mode == "SAME_UPPER" else halves[::-1]
    if before == after:
        return before
    keeps_size = op.shape[1:] == op.given[0][1:]
    if uneven_is_same and keeps_size and all(0 <= b - a <= 1 for a, b in zip(before, after, strict=True)):
        return "same"
    raise UserError


def _pool(op: Operation) -> Layer:
    kernel = op.get("kernel_shape")
    window = {"kernel": kernel, "stride": op.get("strides", 1), "padding": _padding(op, kernel)}
    window["ceil_mode"] = bool(op.get("ceil_mode", 0))
    if op.operator == "MaxPool":
        return pooling.MaxPool().changed(**window)
    return pooling.AveragePool().changed(**window, count_padding=bool(op.get("count_include_pad", 0)))


def _is_our_softmax(op: Operation) -> bool:
    """Before opset 13, Softmax took all the axes from the given one on as one."""
    given = op.given[0]
    axis = op.get("axis", -1 if op.opset >= 13 else 1) % (len(given) + 1)
    return axis == (1 if len(given) > 2 else len(given)) and (op.opset >= 13 or prod(given[axis:]) == 1)


def _is_our_resize(op: Operation) -> bool:
    scales = op.get("scales", position=2 if op.opset >= 11 else 1)
    if not op.has_sizes and not all(scale == round(scale) for scale in scales):
        return False  # the sizes may come out the same, but the values are taken from other places
    if op.get("keep_aspect_ratio_policy", "stretch") != "stretch":
        return False
    mapping = op.get("coordinate_transformation_mode", "half_pixel" if op.opset >= 11 else "asymmetric")
    if op.get("mode", "nearest") == "linear":
        return mapping in ("half_pixel", "pytorch_half_pixel")
    rounding = op.get("nearest_mode", "round_prefer_floor" if op.opset >= 11 else "floor")
    return (mapping, rounding) in (("asymmetric", "floor"), ("half_pixel", "round_prefer_floor"))


def _are_averages(op: Operation) -> bool:
    sizes = zip(op.given[0][1:], op.shape[1:], op.constants[1:], strict=True)
    return all(np.allclose(matrix, averaging_matrix(size, count)) for size, count, matrix in sizes)
