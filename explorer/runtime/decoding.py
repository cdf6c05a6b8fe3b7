"""Running a text network one character at a time, with each layer keeping what it needs of the earlier ones."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from explorer.graph.plan import Plan
from explorer.layers.attention import CrossAttention, SelfAttention
from explorer.layers.convolution import Conv1d
from explorer.layers.embedding import PositionalEncoding
from explorer.layers.layer import Layer
from explorer.runtime.module import Network
from explorer.runtime.parts import Attention
from explorer.runtime.sampling import Sampling

State = list[Any]
"""What one layer keeps. Emptying it starts a new text."""
_CELLS: dict[str, Callable[..., Any]] = {
    "RNN_TANH": torch.rnn_tanh_cell,
    "LSTM": torch.lstm_cell,
    "GRU": torch.gru_cell,
}


def context_of(plan: Plan) -> int | None:
    """How many characters the network can read at once, or None if its state reaches back without limit."""
    bounded = any(isinstance(step.node.layer, SelfAttention | PositionalEncoding) for step in plan.in_use)
    return plan.written.signal.shape[0] if bounded and plan.written and plan.written.signal else None


class Decoder:
    """Cached decoding: the network's own modules, run on the newest characters alone.

    `source` is the sentence to translate, if there is one. Call it without gradients, on a network in eval mode.
    """

    def __init__(self, plan: Plan, network: Network, source: Tensor | None = None) -> None:
        assert plan.written
        self._written, self._logits, self._context = plan.written.key, network.wanted[0], context_of(plan)
        self._program: list[tuple[str, Callable[..., Tensor], list[str]]] = []
        self._states: list[State] = []
        self._history: list[Tensor] = []
        changing = {self._written}
        for step, module in network.pairs():
            if changing.intersection(step.sources):
                changing.add(step.key)
                self._states.append([])
                run = _cached(step.node.layer, module, self._states[-1], self._context or 0)
                self._program.append((step.key, run, step.input_keys))
                if len(step.outputs) > 1:  # the first output has the step's own key, so it is unpacked last
                    for index, key in reversed([*enumerate(step.output_keys)]):
                        self._program.append((key, itemgetter(index), [step.key]))
        arriving = (spec for key in changing for spec in plan.by_key[key].inputs if spec)
        self._fixed = list({spec.key for spec in arriving if spec.source not in changing})
        """What does not depend on the characters written, such as an encoder's result, is computed once for a text."""
        self._encode = network.part(self._fixed)
        self._inputs = [None if step is plan.written else source for step in plan.inputs]

    def read(self, characters: Tensor) -> Tensor:
        """Starts afresh on batch × steps, and gives the logits for what follows."""
        for state in self._states:
            state.clear()
        if self._context:
            characters = characters[:, -self._context :]
            self._history = list(characters[..., None].unbind(1))
        fixed = self._encode(*(characters if each is None else each for each in self._inputs))
        self._values = dict(zip(self._fixed, fixed, strict=True))
        return self._run(characters)

    def add(self, character: Tensor) -> Tensor:
        """Goes on with batch × 1. A full context is cut to its later half, which is read again."""
        if self._context:
            self._history.append(character)
            if len(self._history) > self._context:
                return self.read(torch.hstack(self._history[self._context // 2 + 1 :]))
        return self._run(character)

    def _run(self, characters: Tensor) -> Tensor:
        values = self._values
        values[self._written] = characters
        for key, run, sources in self._program:
            values[key] = run(*map(values.__getitem__, sources))
        return values[self._logits].select(1, -1)


def generate(
    decoder: Decoder, prompt: Sequence[int], sampling: Sampling, device: torch.device | None = None
) -> Iterator[tuple[int, NDArray[np.float32]]]:
    """Writes on from the prompt. It gives each character's number, and the logits that it was drawn from."""

    def endlessly() -> Iterator[tuple[int, NDArray[np.float32]]]:
        rng, logits = sampling.generator(), decoder.read(torch.tensor([prompt], device=device))
        characters = torch.arange(logits.size(1), device=device).view(-1, 1, 1).unbind()
        while True:
            row = logits.cpu().numpy()[0]
            yield (number := sampling.pick(row, rng)), row
            logits = decoder.add(characters[number])

    return islice(endlessly(), sampling.length)


def _cached(layer: Layer, module: nn.Module, state: State, context: int) -> Callable[..., Tensor]:
    match layer, module:
        case SelfAttention(), Attention():
            return _self_attention(module, state, context)
        case CrossAttention(), Attention():
            return partial(_cross_attention, module, state)
        case PositionalEncoding(), _:
            return lambda x: module.forward(x, _advance(state, x))
        case Conv1d(padding="causal"), nn.Conv1d():
            return partial(_causal_convolution, module, state)
        case _, nn.RNNBase():
            return partial(_recurrent, module, module.all_weights, state)
    return _bound(module)


def _bound(module: nn.Module) -> Callable[..., Tensor]:
    """The module's forward. The commonest have their arguments looked up once, which saves a tenth of a step."""
    if type(module) is nn.Linear:
        weight, bias = module.weight, module.bias
        return lambda x: F.linear(x, weight, bias)
    if type(module) is nn.Embedding:
        return partial(torch.embedding, module.weight)
    if type(module) is nn.LayerNorm:
        arguments = module.normalized_shape, module.weight, module.bias, module.eps
        return lambda x: torch.layer_norm(x, *arguments)
    return torch.relu if type(module) is nn.ReLU else module.forward


def _advance(count: State, x: Tensor) -> int:
    """Counts the steps of `x`, and gives how many came before them."""
    start: int = count.pop() if count else 0
    count.append(start + x.size(1))
    return start


def _self_attention(attention: Attention, count: State, context: int) -> Callable[[Tensor], Tensor]:
    """On one step a call costs more than its arithmetic, so the projections are fused and the views are reused."""
    projections = attention.query, attention.key, attention.value
    weight, bias = torch.cat([each.weight for each in projections]), torch.cat([each.bias for each in projections])
    kv_cache, out = cache(lambda batch: weight.new_empty(batch, context, len(weight))), _bound(attention.out)

    @cache
    def views(batch: int, start: int, steps: int) -> tuple[Tensor, ...]:
        filled = kv_cache(batch)[:, : start + steps]
        queries, keys, values = map(attention.by_head, filled.chunk(3, dim=2))
        return filled[:, start:], queries[:, :, start:], keys, values

    def run(x: Tensor) -> Tensor:
        batch, steps, _ = x.shape
        newest, queries, keys, values = views(batch, _advance(count, x), steps)
        newest.copy_(F.linear(x, weight, bias))
        mixed = F.scaled_dot_product_attention(queries, keys, values, is_causal=steps > 1)  # only `read` gives several
        return out(mixed.transpose(1, 2).flatten(2) if steps > 1 else mixed.reshape_as(x))

    return run


def _cross_attention(attention: Attention, kv_cache: State, x: Tensor, read: Tensor) -> Tensor:
    keys, values = kv_cache[:] = kv_cache or attention.keys_and_values(read)
    return attention.attend(x, keys, values, causal=False)


def _causal_convolution(convolution: nn.Conv1d, tail: State, x: Tensor) -> Tensor:
    reach = convolution.dilation[0] * (convolution.kernel_size[0] - 1)
    x = torch.cat([tail.pop() if tail else x.new_zeros(*x.shape[:2], reach), x], dim=2)
    tail.append(x[..., x.size(2) - reach :])
    return nn.Conv1d.forward(convolution, x)


def _recurrent(layer: nn.RNNBase, levels: list[list[nn.Parameter]], states: State, x: Tensor) -> Tensor:
    """By torch's cell functions. For one step, oneDNN's LSTM takes six times as long.

    Turning oneDNN off would do so for every thread, and change the results of a run that is training.
    """
    if not states:
        zeros = x.new_zeros(len(x), layer.hidden_size)
        states += [(zeros, zeros) if layer.mode == "LSTM" else zeros] * len(levels)
    outputs = []
    for step in x.unbind(1):
        for level, weights in enumerate(levels):
            states[level] = state = _CELLS[layer.mode](step, states[level], *weights)
            step = state[0] if isinstance(state, tuple) else state
        outputs.append(step)
    return torch.stack(outputs, dim=1)
