"""Which inputs of an ONNX operator are weights, and how many multiply-adds it takes."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import onnx

from explorer.layers.analysis import Shape

STANDARD = ("", "ai.onnx")
"""The names of ONNX's own domain."""

PLAIN_FORMS: dict[str, tuple[str, tuple[int, ...]]] = {
    "QLinearConv": ("Conv", (0, 3, 8)),
    "ConvInteger": ("Conv", (0, 1)),
    "FusedConv": ("Conv", (0, 1, 2)),
    "QLinearMatMul": ("MatMul", (0, 3)),
    "MatMulInteger": ("MatMul", (0, 1)),
    "QGemm": ("Gemm", (0, 3, 6)),
    "FusedGemm": ("Gemm", (0, 1, 2)),
    "QLinearAdd": ("Add", (0, 3)),
    "QLinearMul": ("Mul", (0, 3)),
    "QLinearConcat": ("Concat", tuple(range(2, 300, 3))),
    "QLinearAveragePool": ("AveragePool", (0,)),
    "QLinearGlobalAveragePool": ("GlobalAveragePool", (0,)),
    "QLinearLeakyRelu": ("LeakyRelu", (0,)),
    "QLinearSigmoid": ("Sigmoid", (0,)),
    "QLinearSoftmax": ("Softmax", (0,)),
    "DynamicQuantizeLSTM": ("LSTM", tuple(range(8))),
}
"""For a quantised or fused operator, the one with the same shapes and counts, and the inputs which that takes."""

_RECURRENT = ("RNN", "GRU", "LSTM")
WEIGHT_INPUTS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("Conv", "ConvTranspose", "Gemm"), (1, 2)),
    **dict.fromkeys(("BatchNormalization", "InstanceNormalization", "LayerNormalization"), (1, 2)),
    "GroupNormalization": (1, 2),
    **dict.fromkeys(_RECURRENT, (1, 2, 3, 7)),
    **dict.fromkeys(("MatMul", "PRelu", "RMSNormalization"), (1,)),
}
"""The places of the inputs that are learnt, if they are fixed."""

WITHOUT_WEIGHTS = ("Resize", "Upsample", "Clip", "Pad", "Pow", "OneHot", "QuantizeLinear", "DequantizeLinear")
"""Operators whose fixed inputs are only settings."""

_WITHOUT_FORMULA = ("Einsum", "DeformConv", "Attention", "LinearAttention", "FlexAttention", "CausalConvWithState")


def plain_form(node: onnx.NodeProto) -> onnx.NodeProto:
    """The node as it was before it was quantised or fused. It does not compute the same."""
    is_nhwc = any(each.name == "channels_last" and each.i for each in node.attribute)
    if node.op_type not in PLAIN_FORMS or node.domain not in (*STANDARD, "com.microsoft") or is_nhwc:
        return node
    operator, places = PLAIN_FORMS[node.op_type]
    plain = onnx.helper.make_node(operator, [node.input[at] for at in places if at < len(node.input)], node.output)
    plain.attribute.extend(node.attribute)
    return plain


def macs_of(node: onnx.NodeProto, attributes: Mapping[str, Any], shapes: Mapping[str, Shape], batch: int) -> int | None:
    """A node's multiply-adds for one sample, or None if they cannot be counted. The shapes include the batch."""
    operator = node.op_type
    if node.domain not in STANDARD or operator in _WITHOUT_FORMULA or subgraphs(node):
        return None
    if operator not in ("Conv", "ConvTranspose", "Gemm", "MatMul", *_RECURRENT):
        return 0
    needed: Sequence[str] = node.input[:3] if operator in _RECURRENT else [*node.input[:2], node.output[0]]
    if len(needed) < 3 or not all(shapes.get(name) for name in needed[:2]) or needed[2] not in shapes:
        return None
    x, weight, third = (shapes[name] for name in needed)
    if operator in _RECURRENT:
        steps = x[1 if attributes.get("layout") else 0]
        return steps * (prod(weight) + prod(third))
    if operator == "Conv":
        return prod(third) * prod(weight[1:]) // batch
    if operator == "ConvTranspose":
        return prod(x) * prod(weight[1:]) // batch
    return prod(third) * x[0 if attributes.get("transA") else -1] // batch


def subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    """The bodies of a loop, or the branches of a choice."""
    return [each.g for each in node.attribute if each.type == onnx.AttributeProto.GRAPH]
