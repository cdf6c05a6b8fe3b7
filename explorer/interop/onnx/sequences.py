"""The sequence layers as ONNX operators."""

import numpy as np

from explorer.interop.onnx.graph import Writing
from explorer.layers.attention import Attention, SelfAttention
from explorer.layers.embedding import PositionalEncoding
from explorer.layers.recurrent import GRU, Recurrent

_GATE_ORDER = {"RNN": [0], "LSTM": [0, 3, 1, 2], "GRU": [1, 0, 2]}
"""For each gate in ONNX's order, its place in torch's."""


def linear(w: Writing, x: str, prefix: str = "") -> str:
    """Adds a dense layer on `x`, with the weights under `prefix`, and gives its output's name."""
    product = w.op("MatMul", x, w.op("Transpose", *w.weights(f"{prefix}weight")))
    return w.op("Add", product, *bias) if (bias := w.weights(f"{prefix}bias")) else product


def positions(w: Writing, layer: PositionalEncoding) -> str:
    """Adds a positional encoding, and gives its output's name."""
    if layer.vectors == "learnt":
        (table,) = w.weights("weight")
    else:
        steps, features = np.indices(w.shape)
        table = w.floats(np.sin(steps / 10_000 ** ((features - features % 2) / w.shape[1]) + features % 2 * np.pi / 2))
    return w.op("Add", w.x, w.op("Slice", table, w.ints([0]), w.op("Shape", w.x, start=1, end=2)))


def attention(w: Writing, layer: Attention) -> str:
    """Adds multi-head attention, and gives its output's name."""
    width = w.shape[1]

    def by_head(x: str, name: str, *order: int) -> str:
        split = w.op("Reshape", linear(w, x, f"{name}."), w.ints([0, 0, layer.heads, width // layer.heads]))
        return w.op("Transpose", split, perm=order)

    read = w.inputs[-1]
    scores = w.op("MatMul", by_head(w.x, "query", 0, 2, 1, 3), by_head(read, "key", 0, 2, 3, 1))
    scores = w.op("Mul", scores, w.floats((width // layer.heads) ** -0.5))
    if isinstance(layer, SelfAttention) and layer.causal:
        forbidden = w.op("Expand", w.floats(-1e30), w.op("Shape", scores, start=2))
        scores = w.op("Add", scores, w.op("Trilu", forbidden, w.ints(1)))
    mixed = w.op("MatMul", w.op("Softmax", scores, axis=-1), by_head(read, "value", 0, 2, 1, 3))
    return linear(w, w.op("Reshape", w.op("Transpose", mixed, perm=[0, 2, 1, 3]), w.ints([0, 0, width])), "out.")


def recurrent(w: Writing, layer: Recurrent) -> str:
    """Adds a recurrent layer, and gives its output's name.

    The weights are stored as torch has them, and rearranged by operators that a runtime folds away.
    """
    kind = type(layer).__name__
    rows = w.ints(np.arange(layer.gates * layer.units).reshape(layer.gates, -1)[_GATE_ORDER[kind]].ravel())
    options = {"hidden_size": layer.units, "direction": "bidirectional" if layer.bidirectional else "forward"}
    options |= {"linear_before_reset": 1} if isinstance(layer, GRU) else {}

    def stacked(name: str) -> str:
        ways = (w.op("Gather", *w.weights(name + way), rows) for way in layer.directions)
        return w.op("Concat", *(w.op("Unsqueeze", each, w.ints([0])) for each in ways), axis=0)

    x = w.op("Transpose", w.x, perm=[1, 0, 2])
    for level in range(layer.layers):
        biases = w.op("Concat", stacked(f"bias_ih_l{level}"), stacked(f"bias_hh_l{level}"), axis=1)
        inputs = (x, stacked(f"weight_ih_l{level}"), stacked(f"weight_hh_l{level}"), biases)
        every, last = w.op_with_outputs(2, kind, *inputs, **options)
        if level == layer.layers - 1 and layer.output == "last step":
            return w.op("Flatten", w.op("Transpose", last, perm=[1, 0, 2]))
        x = w.op("Reshape", w.op("Transpose", every, perm=[0, 2, 1, 3]), w.ints([0, 0, w.shape[-1]]))
    return w.op("Transpose", x, perm=[1, 0, 2])
