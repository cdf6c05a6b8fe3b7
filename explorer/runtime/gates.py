"""A recurrent layer worked out gate by gate, which torch's own kernels keep to themselves."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from explorer.core.arrays import Array
from explorer.layers.recurrent import GRU, LSTM, RNN, Recurrent

Signals = dict[str, Array]
"""By name. Each has a value per unit, or steps × units of them."""


def _sigmoid(x: Array) -> Array:
    squeezed: Array = (1 + np.tanh(x / 2)) / 2
    return squeezed


def _rnn(from_input: Array, from_state: Array, before: Signals) -> Signals:
    return {"state": np.tanh(from_input + from_state)}


def _lstm(from_input: Array, from_state: Array, before: Signals) -> Signals:
    sums = (from_input + from_state).reshape(4, -1)
    (admit, forget, show), candidate = _sigmoid(sums[[0, 1, 3]]), np.tanh(sums[2])
    cell = forget * before["cell"] + admit * candidate
    gates = {"forget gate": forget, "input gate": admit, "candidate": candidate, "output gate": show}
    return {"state": show * np.tanh(cell), "cell": cell, **gates}


def _gru(from_input: Array, from_state: Array, before: Signals) -> Signals:
    x, h = from_input.reshape(3, -1), from_state.reshape(3, -1)
    reset, update = _sigmoid(x[:2] + h[:2])
    candidate = np.tanh(x[2] + reset * h[2])
    state = (1 - update) * candidate + update * before["state"]
    return {"state": state, "reset gate": reset, "update gate": update, "candidate": candidate}


_CELLS: dict[type[Recurrent], Callable[[Array, Array, Signals], Signals]] = {RNN: _rnn, LSTM: _lstm, GRU: _gru}


def unroll(layer: Recurrent, tensors: dict[str, Array], sequence: Array) -> list[Signals]:
    """The gates and states at every step, for each level of the stack. Units that read from the end come second."""
    levels = []
    for level in range(layer.layers):
        ways = [_one_way(layer, tensors, f"_l{level}{way}", sequence) for way in layer.directions]
        levels.append({name: np.hstack([way[name] for way in ways]) for name in ways[0]})
        sequence = levels[-1]["state"]
    return levels


def _one_way(layer: Recurrent, tensors: dict[str, Array], suffix: str, sequence: Array) -> Signals:
    order = slice(None, None, -1 if suffix.endswith("reverse") else 1)
    now: Signals = defaultdict(lambda: np.zeros(layer.units, np.float32))
    steps = []
    for from_input in sequence[order] @ tensors[f"weight_ih{suffix}"].T + tensors[f"bias_ih{suffix}"]:
        from_state = tensors[f"weight_hh{suffix}"] @ now["state"] + tensors[f"bias_hh{suffix}"]
        steps.append(now := _CELLS[type(layer)](from_input, from_state, now))
    return {name: np.stack([step[name] for step in steps[order]]) for name in now}
