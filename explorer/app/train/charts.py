"""A run's headline figures and curves, or the curves of several on top of each other."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QSizePolicy, QWidget

from explorer.core.wording import duration_text
from explorer.training.evaluation import is_share, metric_title, score_text
from explorer.training.experiment import Experiment
from explorer.training.run import Run
from explorer.widgets.parts import Grow, aside, column, frame, label, row, show_text
from explorer.widgets.plot import Plot
from explorer.widgets.theme import MANY

Rows = NDArray[np.float64]

_PARTS = ("training", "validation")
_RECONSTRUCTION = "reconstruction"
_RUN_COLORS = (*MANY[2:], "#2f7f86", "#a8456b")
"""Without the two that stand for training and validation."""
_MOST_POINTS = 400
_NOTHING = np.empty((0, 2))


class Charts(QWidget):
    """The scores and curves of the selected runs."""

    def __init__(self) -> None:
        super().__init__()
        self.figures = {name: label("–", "figure") for name in ("Validation", "Test", "Samples a second", "Time")}
        self._captions = {name: label(name, "muted") for name in self.figures}
        self.plots: dict[str, Plot] = {}
        self._turn = 0
        self._spare: list[tuple[Plot, QFrame]] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(10)
        for figure in (*self.figures.values(), *self._captions.values()):
            figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        tiles = (
            frame(column(self._captions[name], value, margin=9, spacing=0), "card")
            for name, value in self.figures.items()
        )
        self._tiles = frame(row(*map(Grow, tiles, (6, 5, 5, 3), strict=True), spacing=10), "")
        self.other_outputs, self.key = aside(), QLabel(wordWrap=True)
        self.setLayout(column(self._tiles, Grow(self._grid), self.key, self.other_outputs, spacing=10))

    def display(self, runs: Sequence[Run], shown: Experiment, in_turn: bool = False) -> None:
        """With `in_turn`, only one plot is redrawn each time, so that the window never stalls for them all."""
        run = runs[0] if len(runs) == 1 else None
        pretrains = bool(run and any(_RECONSTRUCTION in name for name in run.curves))
        self._arrange([*shown.task.plotted(shown.hparams, shown.data), *[_RECONSTRUCTION] * pretrains])
        self._turn = (self._turn + 1) % len(self.plots)
        for metric in [list(self.plots)[self._turn]] if in_turn else self.plots:
            plot = self.plots[metric]
            curves = _one_run(plot, run, metric) if len(runs) <= 1 else _overlaid(plot, runs, metric)
            _draw(plot, metric, curves, len(runs) > 1, any(each.state == "running" for each in runs))
        key = f"{next(iter(self.plots.values())).key} &nbsp; <nobr>Marked: validation. Pale: training.</nobr>"
        show_text(self.key, key if len(runs) > 1 else "")
        self._tiles.setVisible(len(runs) <= 1)
        self._show_figures(run, shown.metric)

    def _arrange(self, metrics: list[str]) -> None:
        if metrics == list(self.plots):
            return
        while len(self._spare) < len(metrics):
            plot = Plot("", [])
            plot.view.getAxis("bottom").enableAutoSIPrefix(False)
            plot.view.setLimits(xMin=0)
            plot.view.disableAutoRange()
            card = frame(column(plot, margin=10), "card")
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._spare.append((plot, card))
        for index, (_, card) in enumerate(self._spare):
            self._grid.removeWidget(card)
            if index < len(metrics):
                self._grid.addWidget(card, *divmod(index, 2), 1, 2 if (index, len(metrics)) == (2, 3) else 1)
            card.setVisible(index < len(metrics))
        self.plots = {metric: plot for metric, (plot, _) in zip(metrics, self._spare, strict=False)}

    def _show_figures(self, run: Run | None, headline: str) -> None:
        validation, test = run.scores if run else (None, None)
        scored, has_begun = test or validation, run and run.clock.steps
        names = [name for name in scored.metrics if name not in ("loss", headline)] if scored else []
        others = [f"{metric_title(name)} {score_text(scored, name)}" for name in names]
        show_text(self.other_outputs, f"{scored.split.title()}: {', '.join(others)}" if scored and others else "")
        tiles = {
            "Validation": (f"Validation {metric_title(headline)}", score_text(validation, headline)),
            "Test": (f"Test {metric_title(headline)}", score_text(test, headline)),
            "Samples a second": ("Samples/s", f"{run.samples_per_second:,.0f}" if run and has_begun else ""),
            "Time": ("Time", duration_text(run.clock.seconds) if run and has_begun else ""),
        }
        if headline == "perplexity":  # a text has no test split
            tiles["Test"] = "Validation loss", score_text(validation, "loss")
        for name, (caption, value) in tiles.items():
            self._captions[name].setText(caption)
            self.figures[name].setText(value or "–")


def _one_run(plot: Plot, run: Run | None, metric: str) -> dict[str, Rows]:
    curves = run.curves if run else {}
    if metric == _RECONSTRUCTION:
        found = {name.rpartition(" of ")[2]: rows for name, rows in curves.items() if metric in name}
    else:
        found = _parts(curves, metric) or dict.fromkeys(_PARTS, _NOTHING)
    plot.use(list(zip(found, cycle(MANY))), [name for name in found if name != "training"])
    return found


def _parts(curves: dict[str, Rows], metric: str) -> dict[str, Rows]:
    return {part: curves[f"{part} {metric}"] for part in _PARTS if f"{part} {metric}" in curves}


def _overlaid(plot: Plot, runs: Sequence[Run], metric: str) -> dict[str, Rows]:
    """Against samples, since their batches may differ. A run has the same colour in any company."""
    curves, marked, faded = {}, {}, {}
    for run in runs:
        name = f"{run.name}: {run.note}" if run.note else run.name
        name += f" ({run.number})" if name in marked else ""
        color = _RUN_COLORS[(run.number - 1) % len(_RUN_COLORS)]
        scale = run.clock.samples / max(1, run.clock.steps) / 1000, 1
        *training, foremost = [rows * scale for rows in _parts(run.curves, metric).values()] or [_NOTHING]
        curves[name], marked[name] = foremost, color
        if training:
            curves[f"{name}, training"], faded[f"{name}, training"] = training[0], color
    plot.use([*marked.items(), *faded.items()], list(marked), with_key=False, faded=list(faded))
    return curves


def _draw(plot: Plot, metric: str, curves: dict[str, Rows], overlaid: bool, is_growing: bool) -> None:
    scale, title = 100 if is_share(metric) else 1, metric_title(metric).replace(_RECONSTRUCTION, "reconstruction error")
    plot.title.setText(title[0].upper() + title[1:] + ", %" * is_share(metric))
    if plot.view.getAxis("bottom").labelText != (across := "thousands of samples" if overlaid else "step"):
        plot.view.setLabel("bottom", across)
    shown = {name: _downsampled(rows) * (1, scale) for name, rows in curves.items()}
    for name, rows in shown.items():
        plot.draw(name, *rows.T)
    points = np.concatenate([_NOTHING, *(rows[np.isfinite(rows[:, 1])] for rows in shown.values())])
    if not len(points):
        plot.cover((0, 100), (0, 100 if is_share(metric) else 2.5), is_growing=False)
        return
    least, most = points[:, 1].min(), points[:, 1].max()
    up = (0, ceiling) if metric == "loss" and (ceiling := _ceiling(shown)) else (least, most)
    right = max(points[:, 0].max(), 0 if overlaid else 10)
    plot.cover((0, right), up if up[0] < up[1] else (least - 1, most + 1), is_growing)


def _ceiling(curves: dict[str, Rows]) -> float | None:
    """For a loss that spikes so high that it would flatten everything else."""
    values = [np.nan_to_num(rows[:, 1]) for rows in curves.values() if len(rows)]
    usual = 3 * float(np.median([np.percentile(each[:20], 75) for each in values]))
    return usual if min(map(np.min, values)) >= 0 and 0 < 5 * usual < max(map(np.max, values)) else None


def _downsampled(rows: Rows) -> Rows:
    """A long curve as the means of equal spans, so that drawing costs the same at any length."""
    if len(rows) <= _MOST_POINTS:
        return rows
    starts = np.arange(0, len(rows), -(-len(rows) // _MOST_POINTS))
    return np.add.reduceat(rows, starts) / np.diff(starts, append=len(rows))[:, None]
