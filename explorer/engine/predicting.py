"""Asking a trained network about a picture."""

from typing import NamedTuple

import torch
from PIL import Image

from explorer.data.dataset import Pixels
from explorer.data.preprocessing import require_feedable
from explorer.errors import UserError
from explorer.network.module import Network, score_keys
from explorer.project.project import Project


class Answer(NamedTuple):
    labels: tuple[str, ...]
    probabilities: list[float]
    seen: Pixels
    """The picture after framing."""

    @property
    def label(self) -> str:
        return self.labels[self.probabilities.index(max(self.probabilities))]


class Predictor:
    def __init__(self, project: Project) -> None:
        learnt, plan = project.require_usable(), project.plan
        if len(plan.inputs) > 1:
            raise UserError(f"The network has {len(plan.inputs)} inputs, so one picture cannot feed it.")
        self._labels, self._shape, self._preprocessing = (
            project.data.labels,
            plan.input_shape,
            learnt.preprocessing,
        )
        require_feedable((len(learnt.preprocessing.mean), *learnt.preprocessing.size), self._shape)
        self._network = Network.trained(plan, learnt.weights, score_keys(plan)[:1]).place(torch.device("cpu"))

    def __call__(self, image: Image.Image) -> Answer:
        pixels = self._preprocessing.pixels(image)
        with torch.inference_mode():
            (scores,) = self._network(self._preprocessing.inputs(torch.from_numpy(pixels)[None], self._shape))
        return Answer(self._labels, scores.flatten().softmax(dim=0).tolist(), pixels)
