"""A dataset as an autoencoder sees it: a map of the latent space, and the samples that it reconstructs worst."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.core.arrays import Array
from explorer.data.dataset import Dataset
from explorer.data.tables.points import REACH

if TYPE_CHECKING:
    from explorer.tasks.autoencoder.predictor import Autoencoder

_MOST_MAPPED, _MOST_RANKED = 2000, 20_000


class LatentMap(NamedTuple):
    """A plane through the latent space, along its first two principal components."""

    points: Array
    """Rows of x, y and a class. Nearly all lie within REACH."""
    origin: Array
    axes: Array
    """The latent values that a unit of x, and one of y, stand for."""
    explained: float
    """The share of the latent values' variance that lies in the plane."""

    def code_at(self, x: float, y: float) -> Array:
        return np.asarray(self.origin + np.array([x, y]) @ self.axes)


class Anomalies(NamedTuple):
    """Samples with their reconstructions, the largest error first."""

    samples: Array
    reconstructions: Array
    errors: Array
    median: float


def latent_map(autoencoder: Autoencoder, dataset: Dataset) -> LatentMap:
    """The latent map of some training samples, coloured by any classes that they have."""
    samples, targets = dataset.train.part(slice(None, None, dataset.train.size // _MOST_MAPPED + 1))
    codes = np.nan_to_num(autoencoder.encode(samples)).astype(float)
    origin = codes.mean(axis=0)
    _, spreads, directions = np.linalg.svd(codes - origin, full_matrices=False)
    directions = np.vstack([directions, np.zeros_like(directions)])[:2]  # a single latent value gives a line
    places = (codes - origin) @ directions.T
    scales = np.quantile(abs(places), 0.99, axis=0).clip(min=1e-9) / (0.95 * REACH)
    classes = targets.reshape(len(targets), -1)[:, 0] if dataset.schema.labels else np.zeros(len(targets))
    explained = np.square(spreads[:2]).sum() / max(np.square(spreads).sum(), 1e-12)
    return LatentMap(np.column_stack([places / scales, classes]), origin, directions * scales[:, None], explained)


def anomalies(autoencoder: Autoencoder, dataset: Dataset, count: int) -> Anomalies:
    """The worst reconstructed samples of all the splits."""
    splits = [each.inputs[:_MOST_RANKED] for each in (dataset.train, dataset.validation, dataset.test) if each]
    errors = np.concatenate(list(map(autoencoder.errors, splits)))
    worst, starts = np.argsort(-errors)[:count], np.cumsum([0, *map(len, splits)])
    places = zip(worst, starts.searchsorted(worst, side="right") - 1, strict=True)
    samples = np.stack([splits[split][row - starts[split]] for row, split in places])
    return Anomalies(samples, autoencoder.reconstruct(samples), errors[worst], float(np.median(errors)))
