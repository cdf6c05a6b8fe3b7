"""Each layer as a function of the newest steps alone, which keeps what it needs of the earlier ones.

On a single character, torch spends far longer on a call than on its arithmetic. So a transformer's layers are done in
NumPy, and the rest by their own modules.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from explorer.graph.weights import Array
from explorer.layers.activation import ReLU
from explorer.layers.attention import CrossAttention, SelfAttention
from explorer.layers.convolution import Conv1d
from explorer.layers.dense import Dense
from explorer.layers.embedding import PositionalEncoding
from explorer.layers.ends import Output
from explorer.layers.layer import Layer
from explorer.layers.merge import Add
from explorer.runtime import parts

Run = Callable[..., Array]
Memory = list[Any]
"""What one layer keeps. Emptying it starts a new text."""


def carrying(layer: Layer, module: nn.Module, memory: Memory, device: torch.device) -> Run:
    def by_torch(run: Callable[..., Tensor]) -> Run:
        return lambda *inputs: run(*[torch.from_numpy(each).to(device) for each in inputs]).numpy(force=True)

    match layer, module:
        case _, nn.RNNBase():
            return by_torch(_with_state(module, memory))
        case Conv1d(padding="causal"), nn.Conv1d():
            return by_torch(_with_tail(module, memory))
        case SelfAttention(), parts.Attention():
            return _with_earlier_keys(module, memory)
        case CrossAttention(), parts.Attention():
            return _with_fixed_keys(module, memory)
        case PositionalEncoding(), _:
            return _with_position(module, memory, device)
        case Dense(), nn.Linear():
            return _dense(module.weight, module.bias)
        case _, nn.LayerNorm():
            return _layer_norm(module)
        case _, nn.Embedding():
            return module.weight.numpy(force=True).__getitem__
        case Add(), _:
            return lambda *inputs: reduce(np.add, inputs)
        case ReLU(), _:
            return lambda x: np.maximum(x, 0)
        case Output(), _:
            return lambda x: x
    return by_torch(module.forward)


def _dense(weight: Tensor, bias: Tensor | None) -> Run:
    matrix = weight.numpy(force=True).T
    if bias is None:
        return lambda x: x @ matrix
    shift = bias.numpy(force=True)[None, None]  # adding is quicker when there is nothing to broadcast
    return lambda x: x @ matrix + shift


def _layer_norm(norm: nn.LayerNorm) -> Run:
    scale, shift, epsilon = norm.weight.numpy(force=True), norm.bias.numpy(force=True), norm.eps
    beta2 = np.full_like(scale, 1 / len(scale))

    def run(x: Array) -> Array:
        if x.size == len(scale):  # one step's mean and variance are plain numbers, which is twice as quick
            row = x.ravel() - x.ravel().dot(beta2)
            row *= (float(row.dot(row)) / len(row) + epsilon) ** -0.5
        else:
            row = x - (x @ beta2)[..., None]
            row /= np.sqrt((row * row) @ beta2 + epsilon)[..., None]
        normalised: Array = (row * scale + shift).reshape(x.shape)
        return normalised

    return run


def _with_state(layer: nn.RNNBase, states: Memory) -> Callable[[Tensor], Tensor]:
    """By the cell functions: for a single step, the layer's own kernel spends most of its time setting up."""
    cells: dict[str, Callable[..., Any]] = {
        "RNN_TANH": torch.rnn_tanh_cell,
        "LSTM": torch.lstm_cell,
        "GRU": torch.gru_cell,
    }
    cell, levels = cells[layer.mode], layer.all_weights

    def advance(x: Tensor) -> Tensor:
        for level, weights in enumerate(levels):
            if level == len(states):
                zeros = x.new_zeros(len(x), layer.hidden_size)
                states.append((zeros, zeros) if layer.mode == "LSTM" else zeros)
            states[level] = state = cell(x, states[level], *weights)
            x = state[0] if isinstance(state, tuple) else state
        return x

    return lambda x: torch.stack([advance(step) for step in x.unbind(1)], dim=1)


def _with_tail(convolution: nn.Conv1d, tail: Memory) -> Callable[[Tensor], Tensor]:
    reach = convolution.dilation[0] * (convolution.kernel_size[0] - 1)

    def run(x: Tensor) -> Tensor:
        x = torch.cat([tail.pop() if tail else x.new_zeros(*x.shape[:2], reach), x], dim=2)
        tail.append(x[..., x.size(2) - reach :])
        return nn.Conv1d.forward(convolution, x)

    return run


def _with_position(encoding: nn.Module, count: Memory, device: torch.device) -> Run:
    vectors: dict[tuple[int, int], Array] = {}

    def run(x: Array) -> Array:
        _, steps, width = x.shape
        start = count.pop() if count else 0
        count.append(start + steps)
        if (start, steps) not in vectors:
            vectors[start, steps] = encoding(torch.zeros(1, steps, width, device=device), start).numpy(force=True)
        encoded: Array = x + vectors[start, steps]
        return encoded

    return run


def _with_earlier_keys(attention: parts.Attention, kept: Memory) -> Run:
    project = _by_head(attention.heads, attention.query, attention.key, attention.value)
    out = _dense(attention.out.weight, attention.out.bias)

    def run(x: Array) -> Array:
        new = project(x)
        kept[:] = [np.concatenate([*kept, new[1:]], axis=3)]
        return out(_attend(new[0], kept[0], causal=x.shape[1] > 1))  # only the first reading has several steps

    return run


def _with_fixed_keys(attention: parts.Attention, kept: Memory) -> Run:
    ask, project = _by_head(attention.heads, attention.query), _by_head(attention.heads, attention.key, attention.value)
    out = _dense(attention.out.weight, attention.out.bias)

    def run(x: Array, read: Array) -> Array:
        kept[:] = kept or [project(read)]
        return out(_attend(ask(x)[0], kept[0], causal=False))

    return run


def _by_head(heads: int, *layers: nn.Linear) -> Run:
    """Several dense layers as one product. It gives layers × batch × heads × steps × (width / heads)."""
    dense = _dense(torch.cat([each.weight for each in layers]), torch.cat([each.bias for each in layers]))
    return lambda x: dense(x).reshape(*x.shape[:2], len(layers), heads, -1).transpose(2, 0, 3, 1, 4)


def _attend(queries: Array, keys_and_values: Array, causal: bool) -> Array:
    batch, _, steps, share = queries.shape
    scores = queries @ keys_and_values[0].swapaxes(2, 3)
    if causal:
        scores = np.where(np.tri(steps, dtype=bool), scores, -np.inf)
    scores -= np.maximum.reduce(scores, axis=3, keepdims=True)
    weights = np.exp(scores * share**-0.5)
    mixed: Array = weights @ keys_and_values[1] / np.add.reduce(weights, axis=3, keepdims=True)
    return mixed.swapaxes(1, 2).reshape(batch, steps, -1)
