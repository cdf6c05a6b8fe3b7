"""Using a trained autoencoder: encoding, decoding, and each sample's reconstruction error."""

from collections.abc import Iterable, Iterator
from math import prod

import numpy as np
import torch
from torch import Tensor

from explorer.core.arrays import Array
from explorer.core.errors import UserError
from explorer.core.wording import plural
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.inputs import picture_in, table_in, with_folders_opened
from explorer.data.tables.encoding import encoded, unseen
from explorer.data.tables.inference import values_of
from explorer.graph.plan import Plan, Step
from explorer.project.prediction import Note, Prediction, Predictor
from explorer.project.project import Project
from explorer.runtime.module import Network, detached
from explorer.training.checks import require_fed

_BATCH = 256


class Autoencoder(Predictor):
    """A trained autoencoder. Samples are rows of a dataset: bytes for pictures, scaled values for a table."""

    def __init__(self, project: Project) -> None:
        trained = project.require_usable()
        require_fed(project.plan, project.data, project.hparams)
        self._plan, self._schema, self._preprocessing = project.plan, project.data, trained.preprocessing
        self._network = Network.trained(project.plan, trained.weights)

    def inputs(self, arguments: list[str]) -> Iterable[str]:
        return with_folders_opened(arguments) if self._preprocessing else arguments

    def predict(self, name: str, note: Note) -> Iterator[Prediction]:
        if self._preprocessing:
            (error,) = self.errors(self._preprocessing.pixels(picture_in(name, self._schema))[None]).tolist()
            yield _prediction(name, error)
            return
        columns = self._schema.columns
        table = table_in(name, columns)
        note(" ".join([*table.notes, *unseen(table, columns)]))
        # A gap is filled with the mean, which is easy to reconstruct, so a row with gaps would pass for a normal one.
        numbers = [values_of(table, each) for each in columns if not each.categories]
        gaps = np.isnan(np.array(numbers)).reshape(-1, len(table.lines)).sum(axis=0).tolist()
        for line, error, count in zip(table.lines, self.errors(encoded(table, columns)).tolist(), gaps, strict=True):
            yield _prediction(f"{name}:{line}", error, count)

    def errors(self, samples: Array) -> Array:
        """Each sample's mean squared error."""
        errors = ((self._network(x)[0] - x).flatten(1).square().mean(dim=1) for x in self._batches(samples))
        return detached(torch.cat(list(errors)))

    def reconstruct(self, samples: Array) -> Array:
        return self._as_samples(torch.cat([self._network(x)[0] for x in self._batches(samples)]))

    def encode(self, samples: Array) -> Array:
        """Each sample's latent values, as a row."""
        encoder = self._network.part([bottleneck(self._plan).key])
        return detached(torch.cat([encoder(x)[0].flatten(1) for x in self._batches(samples)]))

    def decode(self, codes: Array) -> Array:
        latent = bottleneck(self._plan)
        assert latent.signal
        decoder = self._network.part([self._plan.outputs[0].key], [latent.key])
        return self._as_samples(decoder(torch.tensor(codes, dtype=torch.float32).view(-1, *latent.signal.shape))[0])

    def _batches(self, samples: Array) -> Iterator[Tensor]:
        for batch in torch.split(torch.from_numpy(np.array(samples)), _BATCH):
            yield self._preprocessing.inputs(batch, self._plan.input_shape) if self._preprocessing else batch

    def _as_samples(self, values: Tensor) -> Array:
        return as_pixels(values, self._preprocessing) if self._preprocessing else detached(values)


def _prediction(name: str, error: float, gaps: int = 0) -> Prediction:
    record, line = {"input": name, "error": error}, f"{name}: reconstruction error {error:.4g}"
    return (
        Prediction(record | {"gaps": gaps}, f"{line}, with {plural(gaps, 'gap')}") if gaps else Prediction(record, line)
    )


def bottleneck(plan: Plan) -> Step:
    """The narrowest layer that everything passes through, which holds the latent values."""
    narrowest, reach = None, 0
    steps = plan.in_use[:-1]
    last_reader = {source: at for at, step in enumerate(plan.in_use) for source in step.sources}
    for at, step in enumerate(steps):
        is_only_path = reach <= at and len(step.outputs) == 1
        if is_only_path and step.inputs and (not narrowest or _width(step) < _width(narrowest)):
            narrowest = step
        reach = max(reach, last_reader[step.key])
    if not narrowest or _width(narrowest) >= prod(plan.input_shape):
        raise UserError("There is no latent space to show: no layer that everything passes through is narrower.")
    return narrowest


def _width(step: Step) -> int:
    return prod(step.signal.shape) if step.signal else 0


def as_pixels(values: Tensor, preprocessing: Preprocessing) -> Array:
    """Undoes the scaling of a batch of pictures, which a network with a flat input gives as rows."""
    pictures = values if values.dim() == 4 else values.reshape(-1, *preprocessing.shape)
    mean, std = (pictures.new_tensor(each).view(-1, 1, 1) for each in (preprocessing.mean, preprocessing.std))
    return detached((255 * (pictures * std + mean)).nan_to_num().clamp(0, 255).round().byte())
