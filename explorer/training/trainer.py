"""The one training loop, a step at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from math import ceil, inf
from time import perf_counter
from zlib import crc32

import numpy as np
import torch

from explorer.core.errors import Cancelled
from explorer.core.wording import plural
from explorer.data.dataset import Dataset
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.schemas import ImageSchema
from explorer.data.seen import UNKNOWN
from explorer.data.unseen import seen_in, unseen
from explorer.graph.plan import Plan
from explorer.layers.dense import RBM
from explorer.runtime.device import Device
from explorer.runtime.module import Network
from explorer.runtime.rng import rng_state, set_rng_state
from explorer.training.checks import require_memory, require_trainable
from explorer.training.diagnostics import Finding, LayerStatistics, findings
from explorer.training.hyperparameters import OPTIMIZERS
from explorer.training.layer_statistics import measuring
from explorer.training.phases import Phases
from explorer.training.run import Best, Checkpoint, Clock, Curves, Run, State
from explorer.training.task import Batch, Check, Forward, Loss, Metrics, task_for

_TRAINING_PER_VALIDATION = 8
"""Samples trained on for each one validated, which keeps validation to a few percent of the time."""
_EARLY_VALIDATIONS = {8: 2e10, 4: 1e9, 2: 5e9}
"""After which part of the first interval there is one, if it takes under so many multiply-adds."""
_DIVERGED_LOSS = 1000
"""Guessing among a thousand classes costs about 7."""
_PATIENCE_FOR_TEST = 2
_FIRST_MEASURED = 8
_MOST_UNPLOTTED = 200
"""Each holds small tensors, which keep the freed memory around them from being used again."""


class Trainer:
    """The training loop of one run. It carries on from wherever `run` stands.

    `check` is called during long work, and raises Cancelled.
    `constrain` is called after every optimizer step, and may put the weights back within some bounds.
    """

    def __init__(
        self,
        run: Run,
        dataset: Dataset,
        device: Device,
        check: Check = lambda: None,
        constrain: Callable[[Network], None] | None = None,
    ) -> None:
        planned, checkpoint = run.plan, run.checkpoint or Checkpoint({})
        require_trainable(planned, run.data, run.hparams)
        require_memory(planned, run.hparams, dataset, device.free_bytes(), device.torch.type)
        seen = run.seen or UNKNOWN
        dataset, caveat = unseen(dataset, seen)
        run = replace(run, seen=seen.trained_throughout() | seen_in(dataset), caveat=caveat)
        preprocessing = _preprocessing(planned, dataset, run.preprocessing)
        torch.manual_seed(run.hparams.seed)
        self.task = task_for(planned, dataset, preprocessing, device.torch, run.hparams)
        self.task.check = check
        run = self._rescored(run)
        self.task.network.load(checkpoint.weights)
        self.task.network.train()
        self.task.restore(checkpoint.task)
        self.phases = Phases(self.task, run)
        set_rng_state(checkpoint.rng, device.torch)
        self.hparams = run.hparams
        self.diverged = False
        self.wants_statistics = False
        self._had_test = run.test is not None
        self._run = replace(run, preprocessing=preprocessing, device=device.name, checkpoint=None)
        self._device, self._check, self._constrain = device, check, constrain
        self._steps, self._samples, self._seconds = run.clock
        self._curves = Curves(run.curves)
        self._unplotted: list[tuple[Metrics, int]] = []
        self._validated_at = run.clock.steps if run.state == "finished" and run.best_score > -inf else None
        self._out_of_patience = False
        # Validation goes by steps, never by time, so that which weights are best is reproducible.
        work = run.hparams.batch_size * OPTIMIZERS[run.hparams.optimizer].passes
        usual = max(4, ceil(_TRAINING_PER_VALIDATION * self.task.validation_size / work))
        self.interval = self.task.validation_interval or usual
        cost = planned.macs * self.task.validation_size
        self._early = {self.interval // part for part, most in _EARLY_VALIDATIONS.items() if 0 < cost < most}

    @property
    def progress(self) -> float:
        start = self._run.started_at
        match self.hparams.unit:
            case "steps":
                done: float = self._steps - start.steps
            case "epochs":
                done = (self._samples - start.samples) / self.task.epoch_size
            case "seconds":
                done = self._seconds - start.seconds
        return min(1.0, done / self.hparams.length)

    @property
    def done(self) -> bool:
        return self.diverged or self._out_of_patience or self.progress >= 1

    def step(self) -> None:
        with self._timed(), suppress(Cancelled):
            self.task.progress, self.task.hparams = self.progress, self.hparams
            rate = self.phases.advance(self.task.progress, self.hparams)
            batch = self.task.batch(self._samples, self.hparams.batch_size)
            metrics = self._training_step(batch, rate)
            self._steps += 1
            self._samples += len(batch.targets)
            is_full = len(self._unplotted) > _MOST_UNPLOTTED
            if is_full or (self._unplotted and metrics.keys() != self._unplotted[0][0].keys()):
                self._plot_training()
            self._unplotted.append((metrics, len(batch.targets)))
            if self._steps % self.interval == 0 or self._steps in self._early:
                self._validate(self._check)

    def report(self, with_preview: bool = False) -> Run:
        """The run as it stands, sharing nothing that will change."""
        with self._timed():
            self._plot_training()
            if with_preview and not self.diverged:
                self._run = replace(self._run, preview=self.phases.current.preview())
        curves, clock = self._curves.so_far(), Clock(self._steps, self._samples, self._seconds)
        found = findings(self.task.plan, self._run.statistics, curves)
        if self._run.caveat:
            found = (Finding("Held-out data", self._run.caveat), *found)
        if self._out_of_patience and self.progress < 1:
            why = f"Validation had not improved for {plural(self.hparams.patience, 'round')}, which is the patience."
            found = (Finding("Early stopping", f"The run ended at step {self._steps:,}. {why}"), *found)
        return replace(self._run, state="running", hparams=self.hparams, clock=clock, curves=curves, findings=found)

    def as_it_stands(self, state: State) -> Run:
        """With all that it takes to go on from here."""
        run = replace(self.report(), state="diverged" if self.diverged else state)
        if self.diverged:
            return run
        weights, rng = self.task.network.snapshot(), rng_state(self._device.torch)
        optimizers = {group: rule.state() for group, rule in self.phases.rules.items()}
        checkpoint = Checkpoint(weights, optimizers, rng, self.task.state(), self.phases.remaining)
        is_new = self._steps not in (0, self._validated_at) and not self.phases.remaining
        unvalidated = Best(self._steps, weights, None) if is_new else None
        is_scored = run.best and run.best.validation
        return replace(run, checkpoint=checkpoint, best=run.best if is_scored else unvalidated)

    def finish(self, patience: float = 1) -> Run:
        """A run that was stopped gets `patience` seconds for a last validation."""
        stopped = not self.done
        with self._timed():
            self._validate(_deadline(patience) if stopped else self._check)
        run = self.as_it_stands("stopped" if stopped else "finished")
        if run.best and (run.best.validation or not self.task.dataset.can_validate):
            self.task.network.load(run.best.weights)
            with suppress(Cancelled):
                run = replace(run, preview=self.task.preview())
                if run.state == "finished" or (self._had_test and not run.test):
                    check = _deadline(_PATIENCE_FOR_TEST) if stopped else self._check
                    run = replace(run, test=self.task.evaluate("test", check) if self.task.has_test else None)
        return run

    def _rescored(self, run: Run) -> Run:
        """Where the held-out data has changed, the best weights so far must compete on the new."""
        dataset = self.task.dataset
        key = crc32(dataset.keys.validation.tobytes() + dataset.validation.targets.tobytes()) if dataset.keys else 0
        if not dataset.can_validate:
            return replace(run, best=None, test=None)
        if run.best and key != run.validation_key:
            self.task.network.load(run.best.weights)
            validation = self.task.evaluate("validation", self.task.check)
            run = replace(run, best=replace(run.best, validation=validation), test=None)
        return replace(run, validation_key=key)

    def _training_step(self, batch: Batch, rate: float) -> Metrics:
        """The layers are measured when asked, and at steps ever further apart."""
        is_due = self.wants_statistics or (self._steps >= _FIRST_MEASURED and self._steps.bit_count() == 1)
        is_measured, network = is_due and not self.phases.remaining, self.task.network
        statistics: dict[str, LayerStatistics] = {}

        def optimize(group: str, forward: Forward, loss: Loss) -> Metrics:
            rule = self.phases.rules[group]
            measure = measuring(network, rule.parameters, statistics) if is_measured else None
            metrics = rule.step(forward, loss, rate, measure)
            if self._constrain:
                self._constrain(network)
            return metrics

        metrics = self.phases.current.training_step(batch, optimize)
        if is_measured:
            self._run, self.wants_statistics = replace(self._run, statistics=statistics), False
        return metrics

    def _validate(self, check: Check) -> None:
        self._plot_training()
        if self.diverged or self.phases.remaining or self._steps in (0, self._validated_at):
            return
        if not self.task.dataset.can_validate:
            return
        with suppress(Cancelled):
            evaluation = self.task.evaluate("validation", check)
            self._validated_at = self._steps
            # Normalisation statistics take some steps to settle, so a wild loss here is not yet divergence.
            if not evaluation.metrics.get("loss", 0) < _DIVERGED_LOSS:
                return
            self._curves.add("validation", self._steps, evaluation.metrics)
            best = self._run.best
            if not best or not best.validation or evaluation.monitored >= best.validation.monitored:
                best = Best(self._steps, self.task.network.snapshot(), evaluation)
                self._run = replace(self._run, best=best, test=None)
            waited = (self._steps - max(best.step, self._run.started_at.steps)) / self.interval
            self._out_of_patience = 0 < self.hparams.patience <= waited

    def _plot_training(self) -> None:
        """Reading a value waits for the device, so the steps' metrics are gathered and read together."""
        if self._unplotted:
            batches, sizes = zip(*self._unplotted, strict=True)
            means = {name: torch.stack([batch[name] for batch in batches]).tolist() for name in batches[0]}
            metrics = {name: float(np.average(values, weights=sizes)) for name, values in means.items()}
            self._curves.add("training", self._steps, metrics)
            self.diverged |= not metrics.get("loss", 0) < _DIVERGED_LOSS
            self._unplotted.clear()

    @contextmanager
    def _timed(self) -> Iterator[None]:
        start = perf_counter()
        yield
        self._seconds += perf_counter() - start


def _preprocessing(planned: Plan, dataset: Dataset, inherited: Preprocessing | None) -> Preprocessing | None:
    if not isinstance(dataset.schema, ImageSchema):
        return None
    fitted = Preprocessing.fitted_to(dataset.train.inputs, dataset.framing, inherited)
    # Pictures that a network gives back are scored as values from 0 to 1, and an RBM takes those as probabilities.
    is_rbm = not inherited and any(isinstance(step.node.layer, RBM) for step in planned.in_use)
    return replace(fitted, mean=(0,), std=(1,)) if planned.goal.like_input or is_rbm else fitted


def _deadline(seconds: float) -> Check:
    end = perf_counter() + seconds

    def check() -> None:
        if perf_counter() > end:
            raise Cancelled

    return check
