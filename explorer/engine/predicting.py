"""Asking a trained network about a picture."""

from typing import NamedTuple

import torch
from PIL import Image

from explorer.data.dataset import Pixels
from explorer.data.preprocessing import require_feedable
from explorer.errors import UserError
from explorer.network.module import Network, score_keys
from explorer.project.project import Project
from explorer.wording import share_text


class Answer(NamedTuple):
    labels: tuple[str, ...]
    probabilities: list[float]
    seen: Pixels
    """The picture after framing."""
    others: dict[str, "Answer"]
    """What further outputs say, by their names."""

    @property
    def label(self) -> str:
        return self.labels[self.probabilities.index(max(self.probabilities))]

    @property
    def verdict(self) -> str:
        return f"{self.label} ({share_text(max(self.probabilities))})"


class Predictor:
    def __init__(self, project: Project) -> None:
        learnt, plan = project.require_usable(), project.plan
        if len(plan.inputs) > 1:
            raise UserError(f"The network has {len(plan.inputs)} inputs, so one picture cannot feed it.")
        heads = [step for step in plan.outputs if not step.output.auxiliary] or plan.outputs[:1]
        self._labels = {step.path: project.data.answers(step.output.target) for step in heads}
        if not all(self._labels.values()):
            raise UserError("This network's output is not a row of class scores, so it has no answer to give.")
        self._shape, self._preprocessing = plan.input_shape, learnt.preprocessing
        require_feedable(learnt.preprocessing.shape, self._shape)
        self._network = Network.trained(plan, learnt.weights, score_keys(plan)[: len(heads)]).place(torch.device("cpu"))

    def __call__(self, image: Image.Image) -> Answer:
        pixels = self._preprocessing.pixels(image)
        with torch.inference_mode():
            outputs = self._network(self._preprocessing.inputs(torch.from_numpy(pixels)[None], self._shape))
        (_, main), *others = (
            (name, Answer(labels, scores.flatten().softmax(dim=0).tolist(), pixels, {}))
            for (name, labels), scores in zip(self._labels.items(), outputs, strict=True)
        )
        return main._replace(others=dict(others))
