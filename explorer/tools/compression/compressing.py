"""Deep Compression as a job: prune, retrain, share weights, Huffman-code."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from explorer.core.errors import UserError
from explorer.core.jobs import Job
from explorer.core.wording import bytes_text, share_text
from explorer.data.dataset import NO_DATA, PASTED, RECORDED, Dataset, Schema
from explorer.data.images.recordings import Recordings
from explorer.data.seen import UNKNOWN
from explorer.data.sources import is_path, title_of
from explorer.data.unseen import seen_in, unseen
from explorer.graph.plan import FLOAT_BYTES
from explorer.graph.weights import Weights, as_float32
from explorer.project import file
from explorer.project.loading import load_data
from explorer.project.project import Project
from explorer.tools.compression import pruning
from explorer.tools.compression.search import SAFE_BITS, CompressionSearch, Limits
from explorer.training.evaluation import Evaluation, metric_text, metric_title
from explorer.training.run import Run

COLUMNS = ("Stage", "Weights kept", "Bits", "Size", "Smaller by", "Validation", "Test")


class Stage(NamedTuple):
    """The size and scores of a network after one stage of compression."""

    name: str
    kept: float
    bits: int
    size: int
    """Of a whole file that holds the network as it then was."""
    ratio: float
    """The size of the float32 weights alone, over that."""
    validation: Evaluation | None
    test: Evaluation | None

    def cells(self, metric: str) -> tuple[str, ...]:
        scores = (
            metric_text(metric, each.metrics[metric], 2) if each else "–" for each in (self.validation, self.test)
        )
        return self.name, share_text(self.kept), str(self.bits), bytes_text(self.size), f"{self.ratio:.1f}×", *scores


class Compressed(NamedTuple):
    """A compressed project, and the stages that led to it."""

    project: Project
    stages: tuple[Stage, ...]
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        first, last, metric = self.stages[0], self.stages[-1], self.project.metric
        text = f"{bytes_text(float_bytes(self.project))} of float32 weights became a file of {bytes_text(last.size)}."
        if (before := first.test or first.validation) and (after := last.test or last.validation):
            was, now = (metric_text(metric, each.metrics[metric], 2) for each in (before, after))
            text += f" {after.split.capitalize()} {metric_title(metric)} went from {was} to {now}."
        return text

    def saved(self, path: Path) -> Compressed:
        file.save(self.project, path)
        return self.with_size_of(path)

    def with_size_of(self, path: Path) -> Compressed:
        """With the size of that very file: the way to a data folder is a few bytes longer from some places."""
        size = path.stat().st_size
        last = self.stages[-1]._replace(size=size, ratio=float_bytes(self.project) / size)
        return self._replace(stages=(*self.stages[:-1], last))


def float_bytes(project: Project) -> int:
    """The bytes that the network's parameters take as 32-bit floats."""
    return FLOAT_BYTES * sum(step.parameters for step in project.plan.in_use)


def require_compressible(project: Project) -> None:
    """Raises UserError unless the network is usable and has weights to prune or quantize."""
    if not pruning.matrices(project.plan, project.require_usable().weights):
        raise UserError("This network has no weights to prune or share.")


class Compress(Job[Compressed]):
    """A job that prunes, quantizes and Huffman-codes a network."""

    def __init__(self, project: Project, limits: Limits) -> None:
        super().__init__("Compressing")
        require_compressible(project)
        self.stages: tuple[Stage, ...] = ()
        """Those that are done so far."""
        self._project, self._limits = project, limits
        self._notes: list[str] = []
        self._search: CompressionSearch | None = None

    def work(self) -> Compressed:
        self.report(None, "preparing")
        plan, limits = self._project.plan, self._limits
        weights = {key: as_float32(held) for key, held in self._project.weights.items()}
        if dataset := self._dataset():
            trained = self._project.require_usable()
            dataset, caveat = unseen(dataset, seen := trained.seen or UNKNOWN)
            self._notes += [caveat] if caveat else []
            trained = replace(trained, seen=seen.trained_throughout() | seen_in(dataset))
            self._project = replace(self._project, trained=trained)
            self._search = CompressionSearch(self._run(), dataset, weights, limits, self)
        self._record("Original", weights)
        is_agent = not self._project.task.has_epochs
        if self._search and not is_agent:
            self._record("Pruned and retrained", weights := self._search.pruned(weights))
            self._record("Shared and retrained", weights := self._search.shared(weights))
            self._notes += self._search.notes
        else:
            if is_agent:
                self._notes.append(f"An agent is not retrained: a few games cannot tell how far to go. {self._risk}")
            if limits.keep:
                self._record("Pruned", weights := pruning.pruned(plan, weights, limits.keep))
            self._record("Shared", weights := pruning.shared(plan, weights, limits.bits or SAFE_BITS))
        self._record("Huffman-coded", weights, huffman=True)
        if self.stages[-1].ratio < 2:
            self._notes.append("A network this small gains little: most of its file describes the layers and the data.")
        return Compressed(_alone(self._project, weights), self.stages, tuple(self._notes))

    @property
    def _risk(self) -> str:
        return "Pruning without retraining can ruin it." if self._limits.keep else "Nothing was pruned."

    def _dataset(self) -> Dataset | None:
        data = self._project.data
        try:
            if data.source == NO_DATA:
                raise UserError("This network comes without data.")
            if is_path(data.source) and not Path(data.source).exists():
                raise UserError(f"The data is no longer at {data.source}.")
            dataset = load_data(data.source, self._project, self.report)
            if dataset.schema != data:
                raise UserError(f"{title_of(data.source)} is not the data that this network was trained on.")
        except UserError as error:
            self._notes.append(f"{error} So the network could be neither retrained nor scored. {self._risk}")
            return None
        return dataset

    def _run(self) -> Run:
        project, preprocessing = self._project, self._project.require_usable().preprocessing
        run = project.run_in_use or Run(project.graph, project.data, project.hparams)
        hparams = run.hparams.changed(device=project.hparams.device)
        return replace(run, graph=project.graph, data=project.data, hparams=hparams, preprocessing=preprocessing)

    def _record(self, name: str, weights: Weights, huffman: bool = False) -> None:
        """Writes a file, and scores what comes back from it."""
        self.report(self.status.fraction, "measuring")
        with TemporaryDirectory() as folder:
            path = Path(folder, f"stage{file.SUFFIX}")
            file.save(_alone(self._project, weights), path, huffman)
            size, weights = path.stat().st_size, file.load(path).weights
        scores = self._search.scores(weights) if self._search else (None, None)
        plan = self._project.plan
        kept, bits = pruning.share_kept(plan, weights), pruning.bits_per_weight(plan, weights)
        self.stages += (Stage(name, kept, bits, size, float_bytes(self._project) / size, *scores),)


def _alone(project: Project, weights: Weights) -> Project:
    """Only what it takes to answer: no runs, no other weights, and none of the data that a project can hold."""

    def outside(data: Schema) -> Schema:
        return replace(data, source=NO_DATA) if data.source in (RECORDED, PASTED) else data

    trained = project.require_usable()
    in_use = {step.key: weights[step.key] for step in project.plan.in_use if step.parameters}
    trained = replace(trained, weights=in_use, origin=f"{trained.origin}, compressed", run=None)
    bare = replace(project, trained=trained, runs=(), pretrained=None, recordings=Recordings(), pasted="")
    return bare.with_each_data(outside)
