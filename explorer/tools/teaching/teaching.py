"""Instant teaching: a new head, fitted by logistic regression on a trained network's frozen features."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from explorer.core.arrays import Array
from explorer.core.errors import UserError
from explorer.core.jobs import Job
from explorer.data.dataset import Schema
from explorer.data.images import recordings
from explorer.data.images.recordings import Imported, Recordings
from explorer.data.images.signatures import Signatures, copies_note, has_copy, no_signatures
from explorer.data.unseen import NO_RECORD, listed
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import FetchWeights
from explorer.project.project import Project
from explorer.project.starting import with_pretrained
from explorer.tools.teaching.edits import trunk_end, with_new_head

USUAL_BASE, OFFLINE_BASE = "mobilenet-v2", "rps"
_BATCH = 4
_PENALTY = 0.01
_MOST_STEPS = 60


class Head(NamedTuple):
    """A last layer that was fitted to the recordings, with its accuracy."""

    tensors: dict[str, Array]
    data: Schema
    accuracy: float | None
    """On any test pictures. Without those, that of a head fitted without the validation set, on that."""
    taught: Signatures
    split: str = "the validation set"
    caveat: str = ""

    @property
    def summary(self) -> str:
        score = "" if self.accuracy is None else f", {self.accuracy:.0%} right on {self.split}"
        return f"Taught with {len(self.taught):,} samples{score}"

    def into(self, project: Project) -> Project:
        return with_new_head(project, self.tensors, self.data, self.summary, self.taught)


class Features:
    """Remembers each sample's features for as long as the trunk stays the same, so only new frames cost anything.

    It belongs to one worker thread.
    """

    def __init__(self) -> None:
        self._trunk: list[object] = []
        self._known: dict[int, tuple[Array, Array]] = {}
        self._signatures: dict[int, tuple[Array, Signatures]] = {}
        self._compute: Callable[[Sequence[Array]], Array] | None = None

    def of(
        self, project: Project, samples: Sequence[Array], report: Callable[[float, str], None] | None = None
    ) -> Array:
        compute = self._for(project)
        new = [sample for sample in samples if id(sample) not in self._known]
        for start in range(0, len(new), _BATCH):
            if report:
                report(start / len(new), "looking at the samples")
            self.signatures(batch := new[start : start + _BATCH])
            self._known |= {id(sample): (sample, row) for sample, row in zip(batch, compute(batch), strict=True)}
        return np.stack([self._known[id(sample)][1] for sample in samples])

    def signatures(self, samples: Sequence[Array]) -> Signatures:
        known = self._signatures
        known |= {id(each): (each, recordings.signatures([each])) for each in samples if id(each) not in known}
        return np.concatenate([no_signatures(), *(known[id(each)][1] for each in samples)])

    def _for(self, project: Project) -> Callable[[Sequence[Array]], Array]:
        import torch

        from explorer.runtime.module import Network

        end, trained, shape = trunk_end(project), project.trained, project.plan.input_shape
        assert trained and trained.preprocessing
        preprocessing = trained.preprocessing
        steps = project.plan.needed_for([end.key])
        # Arrays do not compare, so the layers' weights are told apart by identity; the network below keeps them alive.
        arrays = (list(map(id, trained.weights.get(step.key, {}).values())) for step in steps)
        trunk = [preprocessing, *((step.node.layer, step.input_keys, step.tied_to) for step in steps), *arrays]
        if self._compute and trunk == self._trunk:
            return self._compute
        network = Network.trained(project.plan, trained.weights, [end.key]).place(torch.device("cpu"))

        def compute(samples: Sequence[Array]) -> Array:
            pixels = np.stack([preprocessing.pixels(view) for each in samples for view in recordings.views(each)])
            with torch.inference_mode():
                (values,) = network(preprocessing.inputs(torch.from_numpy(pixels), shape))
            rows: Array = values.reshape(len(samples), 2, values.shape[1], -1).mean(dim=3).numpy()
            return rows

        self._trunk, self._known, self._compute = trunk, {}, compute
        return compute


class Teach(Job[Head]):
    """A job that fits a head to the recordings. `test` holds pictures, with their classes, to score the head on."""

    def __init__(self, project: Project, features: Features, test: Sequence[tuple[Array, str]] = ()) -> None:
        super().__init__("Teaching")
        self._project, self._features, self._test = project, features, test

    def work(self) -> Head:
        taught = self._project.recordings
        data = taught.schema()
        everything = [(sample, target) for target, name in enumerate(taught.names) for sample in taught.samples(name)]
        tensors = fit_head(*self._arrays(everything), len(data.labels))
        head = Head(tensors, data, None, self._signatures(everything))
        test = [(sample, taught.names.index(name)) for sample, name in self._test if name in taught.names]
        train, held_out = (everything, test) if test else recordings.split(taught)
        # The layers before the head may have been trained on some of them, too.
        seen = listed(self._project.trained.seen if self._project.trained else None, data)
        is_seen = has_copy(self._signatures(held_out), np.concatenate([self._signatures(train), seen.pictures]))
        caveat = " ".join([*copies_note(is_seen), *([] if seen.is_complete else [NO_RECORD])])
        if is_seen.all():
            return head._replace(caveat=caveat)
        rows, targets = self._arrays(list(compress(held_out, ~is_seen)))
        scored = tensors if test else fit_head(*self._arrays(train), len(data.labels))
        accuracy = float(np.mean((rows[:, 0] @ scored["weight"].T + scored["bias"]).argmax(axis=1) == targets))
        return head._replace(accuracy=accuracy, split="the test pictures" if test else head.split, caveat=caveat)

    def _arrays(self, part: list[tuple[Array, int]]) -> tuple[Array, Array]:
        samples, targets = zip(*part, strict=True)
        return self._features.of(self._project, samples, self.report), np.array(targets)

    def _signatures(self, part: list[tuple[Array, int]]) -> Signatures:
        return self._features.signatures([sample for sample, _ in part])


def fit_head(features: Array, targets: Array, classes: int) -> dict[str, Array]:
    """The weight and bias of a dense layer fitted to the features by logistic regression.

    `features` are samples × views × features. Every class counts the same, however long it was recorded for.
    """
    import torch

    x, y = torch.from_numpy(features).flatten(0, 1), torch.from_numpy(targets.repeat(features.shape[1]))
    mean, scale = x.mean(dim=0), (x - x.mean(dim=0)).square().mean().sqrt().clamp(min=1e-6)
    x, balance = (x - mean) / scale, 1 / y.bincount(minlength=classes).clamp(min=1)
    weight, bias = (torch.zeros(shape, requires_grad=True) for shape in ((classes, x.shape[1]), (classes,)))
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=_MOST_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        penalty = _PENALTY / 2 * weight.square().sum()
        total = torch.nn.functional.cross_entropy(x @ weight.T + bias, y, balance) + penalty
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    folded = weight.detach() / scale
    return {"weight": folded.numpy(), "bias": (bias.detach() - folded @ mean).numpy()}


class FetchBase(Job[tuple[Project, str]]):
    """A network with good features, and a note if it is not the usual one."""

    def __init__(self) -> None:
        super().__init__("A network to teach")

    def work(self) -> tuple[Project, str]:
        usual = CATALOG[USUAL_BASE]
        try:
            return with_pretrained(usual.project, FetchWeights(usual.project).fetch(self.report)), ""
        except UserError as error:
            note = f"{error} Using the features of the bundled rock-paper-scissors network, which suit hands best."
            return CATALOG[OFFLINE_BASE].project, note


class ReadFolders(Job[Imported]):
    """A job that reads a folder of pictures as recordings."""

    def __init__(self, folder: Path, known: Recordings | None = None) -> None:
        super().__init__(folder.name)
        self._folder, self._known = folder, known

    def work(self) -> Imported:
        return recordings.read_folders(self._folder, self.report, self._known)
