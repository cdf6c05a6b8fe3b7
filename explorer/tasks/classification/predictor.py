"""Asking a trained network about a picture, and looking inside while it answers."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from explorer.core.arrays import Array
from explorer.core.errors import UserError
from explorer.core.wording import share_text
from explorer.data.dataset import Pixels
from explorer.data.inputs import picture_in, with_folders_opened
from explorer.graph.plan import Step
from explorer.graph.weights import require_finite, tensors_of
from explorer.layers.normalisation import BatchNorm, Dropout
from explorer.project.interpretation import require_picture_input
from explorer.project.prediction import Note, Prediction, Predictor, classified, valued
from explorer.project.project import Project
from explorer.runtime.inspection import Inspection, Probe, inspection_of
from explorer.runtime.module import detached, logit_keys
from explorer.runtime.tap import Tap, first_sample
from explorer.tasks.classification.streaming import Stream
from explorer.training.heads import Head
from explorer.training.outputs import heads_of


class Answer(NamedTuple):
    """A network's prediction for one picture, with any look inside."""

    labels: tuple[str, ...]
    probabilities: list[float]
    seen: Pixels
    """The picture after framing."""
    others: dict[str, "Answer"]
    """What further outputs say, by their names."""
    inspection: Inspection | None = None
    heat: Array | None = None
    """Grad-CAM, from 0 to 1, at the last layer that still has positions."""
    value: float | None = None
    """What a single output without classes gives."""

    @property
    def label(self) -> str:
        if self.value is not None:
            return f"{self.value:.6g}"
        return self.labels[self.probabilities.index(max(self.probabilities))]

    @property
    def verdict(self) -> str:
        return f"{self.label} ({share_text(max(self.probabilities))})" if self.labels else self.label


class PicturePredictor(Predictor):
    """A trained network that is asked about pictures."""

    def __init__(self, project: Project) -> None:
        trained, plan = project.require_usable(), project.plan
        if not trained.preprocessing:
            raise UserError(f"This network was trained on {project.data.kind}, not on pictures.")
        if len(plan.inputs) > 1:
            raise UserError(f"The network has {len(plan.inputs)} inputs, so one picture cannot feed it.")
        require_picture_input(project)
        heads = [step for step in plan.outputs if not step.output.auxiliary] or plan.outputs[:1]
        self._heads = heads_of(plan, project.data)[: len(heads)]
        if not all(
            head.column.categories or (step.signal and step.signal.shape == (1,))
            for head, step in zip(self._heads, heads, strict=True)
        ):
            raise UserError("This network's output is not a row of logits, so it has no class to predict.")
        self._plan, self._trained, self._preprocessing = plan, trained, trained.preprocessing
        self._logits = logit_keys(plan)[: len(heads)]
        spatial = (
            s.key for s in plan.needed_for(self._logits[:1]) if s.inputs and s.signal and s.signal.shape[2:] > (1,)
        )
        self._last_spatial = [*spatial][-1:]
        self.stream = lru_cache(maxsize=2)(partial(Stream, plan, trained.weights))
        self._rng, self._data = np.random.default_rng(0), project.data

    def inputs(self, arguments: list[str]) -> Iterator[str]:
        return with_folders_opened(arguments)

    def predict(self, name: str, note: Note) -> Iterator[Prediction]:
        answer = self(picture_in(name, self._data))
        others = [f"{output}: {each.verdict}" for output, each in answer.others.items()]
        if answer.value is None:
            yield classified(name, answer.labels, answer.probabilities, *others)
        else:
            yield valued(name, answer.value, answer.label, *others)

    def __call__(self, image: Image.Image, probe: Probe | None = None) -> Answer:
        probe = probe or Probe()
        pixels = self._preprocessing.pixels(image)
        step = self._plan.by_key.get(probe.layer or "")
        watched = [*step.input_keys[:1], step.key] if step else []
        explained = self._last_spatial if probe.explain is not None else []
        keys = (*self._logits, *watched)
        stream = self.stream(keys)
        inputs = self._preprocessing.inputs(torch.from_numpy(pixels)[None], self._plan.input_shape)
        with (
            torch.set_grad_enabled(bool(explained)),
            stream.network.tap(explained, first_sample, gradients=True) as tap,
        ):
            values = dict(zip(keys, (stream.network if explained else stream)(inputs), strict=True))
            heat = _grad_cam(values[self._logits[0]], tap, probe.explain or 0) if explained else None
        (_, main), *others = (
            (head.name, _answer(head, values[key].flatten(1), pixels))
            for head, key in zip(self._heads, self._logits, strict=True)
        )
        answers = (main, *dict(others).values())
        if not all(np.isfinite([*each.probabilities, each.value or 0]).all() for each in answers):
            require_finite(self._plan, self._trained.weights)
            raise UserError("The network's values overflow, so it has no answer. Check the scaling of its input.")
        return main._replace(
            others=dict(others), inspection=self._look(step, values, probe.training) if step else None, heat=heat
        )

    def _look(self, step: Step, values: dict[str, Tensor], training: bool) -> Inspection:
        arriving = detached(values[step.input_keys[0]][0]) if step.inputs else None
        leaving = self._as_in_training(step, arriving) if training and arriving is not None else None
        return inspection_of(step.key, arriving, detached(values[step.key][0]) if leaving is None else leaving)

    def _as_in_training(self, step: Step, arriving: Array) -> Array | None:
        """Only this layer changes its ways. Batch normalisation takes the one picture as its batch."""
        layer = step.node.layer
        if isinstance(layer, Dropout):
            return np.where(self._rng.random(arriving.shape) < layer.rate, 0, arriving / (1 - layer.rate))
        if isinstance(layer, BatchNorm) and arriving[0].size > 1:
            tensors = tensors_of(step, self._trained.weights)
            scale, shift = (torch.from_numpy(tensors[name]) for name in ("weight", "bias"))
            batch = torch.from_numpy(arriving)[None]
            return detached(torch.nn.functional.batch_norm(batch, None, None, scale, shift, True, eps=layer.epsilon)[0])
        return None


def _answer(head: Head, logits: Tensor, pixels: Pixels) -> Answer:
    if not head.column.categories:
        return Answer((), [], pixels, {}, value=head.predictions(logits).item())
    return Answer(head.column.categories, head.probabilities(logits)[0].tolist(), pixels, {})


def _grad_cam(logits: Tensor, tap: Tap[Tensor], target: int) -> Array:
    """The tapped maps, each weighted by how much the class's logit gains from it (Selvaraju and others, 2017)."""
    logits = logits.flatten() if logits.numel() > 1 else torch.cat([-logits, logits]).flatten()
    torch.autograd.backward(logits[logits.argmax() if target < 0 else target])
    (maps,), (gradients,) = tap.values.values(), tap.gradients.values()
    heat = (gradients.mean(dim=(1, 2), keepdim=True) * maps).sum(dim=0)
    heat = (heat - heat.mean().clamp(max=0)).relu()  # a class that leans on its bias is negative everywhere
    return detached(heat / heat.max().clamp(min=1e-12))
