"""Running a text network one character at a time, with each layer carrying forward what it has read."""

import numpy as np
import torch
from torch import Tensor

from explorer.graph.plan import Plan
from explorer.graph.weights import Array
from explorer.layers.attention import SelfAttention
from explorer.layers.embedding import PositionalEncoding
from explorer.runtime.kv_cache import Memory, Run, carrying
from explorer.runtime.module import Network, detached


def context_of(plan: Plan) -> int | None:
    """How many characters the network can read at once, or None if its state reaches back without limit."""
    bounded = any(isinstance(step.node.layer, SelfAttention | PositionalEncoding) for step in plan.in_use)
    return plan.written.signal.shape[0] if bounded and plan.written and plan.written.signal else None


class Decoder:
    """`source` is the sentence to translate, if there is one. Call it without gradients, on a network in eval mode."""

    def __init__(self, plan: Plan, network: Network, source: Tensor | None = None) -> None:
        assert plan.written
        self._written, self._scores, self._context = plan.written.key, network.wanted[0], context_of(plan)
        self._device = next(network.parameters(), torch.empty(0)).device
        self._program: list[tuple[str, Run, list[str]]] = []
        self._memories: list[Memory] = []
        self._history: list[Array] = []
        fixed = {step.key: source for step in plan.inputs if step is not plan.written and source is not None}
        for step, module in network.pairs():
            if fixed.keys() >= {*step.sources}:
                fixed[step.key] = module(*(fixed[each] for each in step.sources))
            else:
                self._memories.append([])
                run = carrying(step.node.layer, module, self._memories[-1], self._device)
                self._program.append((step.key, run, step.sources))
        needed = {source for *_, sources in self._program for source in sources}
        self._values = {key: detached(fixed[key]) for key in needed & fixed.keys()}

    def read(self, characters: Tensor) -> Tensor:
        """Starts afresh on batch × steps, and gives the scores for what follows."""
        return self._start(characters.numpy(force=True))

    def add(self, character: Tensor) -> Tensor:
        """Goes on with batch × 1. A full context is cut to its later half, which is read again."""
        latest = character.numpy(force=True)
        if self._context:
            self._history.append(latest)
            if len(self._history) > self._context:
                return self._start(np.hstack(self._history[self._context // 2 + 1 :]))
        return self._run(latest)

    def _start(self, characters: Array) -> Tensor:
        for memory in self._memories:
            memory.clear()
        if self._context:
            characters = characters[:, -self._context :]
            self._history = list(characters.T[..., None])
        return self._run(characters)

    def _run(self, characters: Array) -> Tensor:
        values = self._values
        values[self._written] = characters
        with np.errstate(all="ignore"):  # as in torch, weights that have diverged give nonsense without warnings
            for key, run, sources in self._program:
                values[key] = run(*map(values.__getitem__, sources))
        return torch.from_numpy(values[self._scores][:, -1]).to(self._device)
