"""Running a text network once over a text, to see its answer and what happens on the way."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from explorer.data.dataset import Kind
from explorer.data.text.characters import END, encode
from explorer.graph import causality
from explorer.graph.plan import Step
from explorer.graph.weights import tensors_of
from explorer.layers.attention import CrossAttention, SelfAttention
from explorer.layers.embedding import CharacterReader
from explorer.layers.recurrent import Recurrent
from explorer.project.project import Project
from explorer.runtime import parts
from explorer.runtime.decoding import context_of
from explorer.runtime.gates import unroll
from explorer.runtime.module import Network, detached, score_keys
from explorer.runtime.tap import first_sample
from explorer.tasks.language.task import opening
from explorer.training.heads import heads_of
from explorer.widgets.text.inspection import Inspection, Layered, Question

_STRETCH = 1000
"""A network without a context length reads up to this many characters past the place, and twice as many before."""


class Student:
    def __init__(self, project: Project) -> None:
        self._plan, self._weights, self._data = project.plan, project.weights, project.data
        self._scores, self._tracks = score_keys(project.plan)[0], causality.tracks(project.plan)
        self._entry = self._plan.written or self._plan.inputs[0]
        readers = (step for step in self._plan.in_use if isinstance(step.node.layer, CharacterReader))
        self._vectors = [step.key for step in readers if step.sources == [self._entry.key]][:1]
        self._network = lru_cache(maxsize=2)(lambda keys: Network.trained(self._plan, self._weights, keys))

    def __call__(self, question: Question) -> Inspection:
        start, text = self._window(question)
        texts = {step.key: text if step is self._entry else question.sentence + END for step in self._plan.inputs}
        step = self._plan.by_key.get(question.layer or "")
        keys = (self._scores, *((step.key, *step.input_keys) if step else ()))
        inputs = [torch.from_numpy(encode(each, self._data.vocabulary)).long()[None] for each in texts.values()]
        network = self._network(keys)
        with network.tap(self._vectors, first_sample, gradients=True) as tap:
            values = dict(zip(keys, network(*inputs), strict=True))
        count = question.place - start if self._plan.goal.each_step else len(text)
        scores = values[self._scores][0, count - 1] if self._plan.goal.each_step else values[self._scores].flatten()
        if self._data.kind is Kind.MESSAGES:
            probabilities = heads_of(self._plan, self._data)[0].probabilities(scores[None])[0]
        else:
            probabilities = scores.softmax(dim=0)
        torch.autograd.backward(probabilities.max().log())
        (gradients,) = tap.gradients.values()
        filling = -start if self._data.kind is Kind.MESSAGES else 0
        return Inspection(
            question,
            self._data.labels,
            probabilities.tolist(),
            detached(gradients[filling:count].double().norm(dim=1)),
            text[filling:count],
            start + filling,
            self._look(step, network, values, texts, start, question.place) if step else None,
        )

    def _window(self, question: Question) -> tuple[int, str]:
        """What the network reads, and where that starts in the text."""
        text, place = question.text, question.place
        if self._data.kind is Kind.MESSAGES:
            return len(text) - self._plan.input_shape[0], text.rjust(self._plan.input_shape[0], END)
        if self._data.kind is Kind.PAIRS:
            return -1, END + text
        if not place:
            return -1, self._data.vocabulary[opening(self._data.vocabulary)[0]]
        if context := context_of(self._plan):
            return (start := max(0, place - context)), text[start : start + context]
        return (start := max(0, place - 2 * _STRETCH)), text[start : place + _STRETCH]

    def _look(
        self, step: Step, network: Network, values: dict[str, Tensor], texts: dict[str, str], start: int, place: int
    ) -> Layered | None:
        arriving = [self._tracks.get(source) for source in step.sources]
        layer, track = step.node.layer, self._tracks.get(step.key)
        if not arriving[0] or not (track or isinstance(layer, Recurrent)):
            return None
        x, read = values[step.input_keys[0]].detach(), values[step.input_keys[-1]].detach()
        if isinstance(layer, Recurrent):
            levels = unroll(layer, tensors_of(step, self._weights), detached(x[0]))
        else:
            by_step = np.moveaxis(detached(values[step.key][0]), track.axis if track else 0, 0)
            levels = [{"output": by_step.reshape(len(by_step), -1)}]
        module, attention = dict(network.pairs())[step], None
        if isinstance(module, parts.Attention):
            keys, _ = module.keys_and_values(read)
            scores = (module.by_head(module.query(x)) @ keys.transpose(2, 3))[0] / keys.size(3) ** 0.5
            if isinstance(layer, SelfAttention) and layer.causal:
                scores += torch.full_like(scores, -torch.inf).triu(1)
            attention = detached(scores.softmax(dim=2))
        origins = [texts[each.origin.key] if each else "" for each in arriving]
        if isinstance(layer, CrossAttention) and arriving[0].origin is self._entry:
            origins[0] = origins[0][1:] + END  # each row is named by the character that it writes
            place = max(0, place - 1)
        if on_sentence := arriving[0].origin is not self._entry:
            start, place = 0, len(origins[0])
        return Layered(start, on_sentence, levels, attention, origins[0], origins[-1], place - start - 1)
