"""Running a text network once over a text, to see its prediction and what happens on the way."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from explorer.data.text.characters import END, encode
from explorer.graph import causality
from explorer.graph.plan import Step
from explorer.graph.weights import tensors_of
from explorer.layers.attention import CrossAttention, SelfAttention
from explorer.layers.embedding import CharacterReader
from explorer.layers.recurrent import Recurrent
from explorer.project.project import Project
from explorer.project.text.inspection import Inspection, LayerInspection, Probe
from explorer.runtime import parts
from explorer.runtime.gates import unroll
from explorer.runtime.module import Network, detached, logit_keys
from explorer.runtime.tap import first_sample


class TextInspector:
    """A text network that is run on probes. Each task says which `window` of a text it reads."""

    def __init__(self, project: Project) -> None:
        self._project, self._plan, self._weights, self._data = project, project.plan, project.weights, project.data
        self._logits, self._tracks = logit_keys(project.plan)[0], causality.tracks(project.plan)
        self._entry = self._plan.written or self._plan.inputs[0]
        readers = (step for step in self._plan.in_use if isinstance(step.node.layer, CharacterReader))
        self._vectors = [step.key for step in readers if step.sources == [self._entry.key]][:1]
        self._network = lru_cache(maxsize=2)(lambda keys: Network.trained(self._plan, self._weights, keys))

    def __call__(self, probe: Probe) -> Inspection:
        start, text = self.window(probe)
        texts = {step.key: text if step is self._entry else probe.sentence + END for step in self._plan.inputs}
        step = self._plan.by_key.get(probe.layer or "")
        keys = (self._logits, *((step.key, *step.input_keys) if step else ()))
        inputs = [torch.from_numpy(encode(each, self._data.vocabulary)).long()[None] for each in texts.values()]
        network = self._network(keys)
        with network.tap(self._vectors, first_sample, gradients=True) as tap:
            values = dict(zip(keys, network(*inputs), strict=True))
        probabilities, read = self.prediction(values[self._logits][0], probe.place, start)
        torch.autograd.backward(probabilities.max().log())
        (gradients,) = tap.gradients.values()
        labels, norms = self._data.labels, detached(gradients[read].double().norm(dim=1))
        layer = self._look(step, network, values, texts, start, probe.place) if step else None
        return Inspection(probe, labels, probabilities.tolist(), norms, text[read], start + read.start, layer)

    def window(self, probe: Probe) -> tuple[int, str]:
        """The place in the text where the network starts to read, and what it reads from there."""
        raise NotImplementedError

    def prediction(self, logits: Tensor, place: int, start: int) -> tuple[Tensor, slice]:
        """The probabilities at a place, and the steps of the window that they follow from."""
        return logits[place - start - 1].softmax(dim=0), slice(0, place - start)

    def _look(
        self, step: Step, network: Network, values: dict[str, Tensor], texts: dict[str, str], start: int, place: int
    ) -> LayerInspection | None:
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
        origins = [texts[each.origin] if each else "" for each in arriving]
        if isinstance(layer, CrossAttention) and arriving[0].origin == self._entry.key:
            origins[0] = origins[0][1:] + END  # each row is named by the character that it writes
            place = max(0, place - 1)
        if on_sentence := arriving[0].origin != self._entry.key:
            start, place = 0, len(origins[0])
        return LayerInspection(start, on_sentence, levels, attention, origins[0], origins[-1], place - start - 1)
