"""A run's headline figures and curves."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.training.run import Run
from explorer.ui.widgets.parts import column, frame, label, row, show_text
from explorer.ui.widgets.plot import Plot
from explorer.wording import duration_text

_PARTS = (("training", "accent"), ("validation", "contrast"))
_MOST_POINTS = 400
_NONE = "–"


class Charts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.figures = {
            name: label(_NONE, "figure")
            for name in ("Validation accuracy", "Test accuracy", "Samples a second", "Time")
        }
        self.plots = {
            "loss": Plot("Loss", _PARTS, dotted=["validation"]),
            "accuracy": Plot("Accuracy, %", _PARTS, dotted=["validation"]),
        }
        self.plots["accuracy"].view.setLimits(yMin=-2, yMax=102)
        for plot in self.plots.values():
            plot.view.setLabel("bottom", "step")
            plot.view.getAxis("bottom").enableAutoSIPrefix(False)
            plot.view.setLimits(xMin=0)
        for figure in self.figures.values():
            figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        tiles = [
            frame(column(label(name, "muted"), value, margin=9, spacing=0), "card")
            for name, value in self.figures.items()
        ]
        cards = [frame(column(plot, margin=10), "card") for plot in self.plots.values()]
        for tile in (*tiles, *cards):
            tile.setSizePolicy(QSizePolicy.Policy.Ignored, tile.sizePolicy().verticalPolicy())
        self.other_outputs = label(role="muted", wrap=True)
        layout = column(row(*tiles, spacing=10), row(*cards, spacing=10), self.other_outputs, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def display(self, run: Run | None) -> None:
        for metric, plot in self.plots.items():
            for part, _ in _PARTS:
                rows = _thinned(run.curves.get(f"{part} {metric}", np.empty((0, 2))) if run else np.empty((0, 2)))
                plot.draw(part, rows[:, 0], rows[:, 1] * (100 if metric == "accuracy" else 1))
            if not run or not run.curves:
                plot.view.setRange(xRange=(0, 100), yRange=(0, 100 if metric == "accuracy" else 2.5))
            elif not all(plot.view.getViewBox().autoRangeEnabled()):
                plot.view.enableAutoRange()
        validation = run.best.validation if run and run.best else None
        others = (
            [f"{name}: {value:.1%}" for name, value in validation.metrics.items() if " of " in name]
            if validation
            else []
        )
        show_text(self.other_outputs, f"Validation {', '.join(others)}" if others else "")
        values = (
            f"{validation.metrics['accuracy']:.1%}" if validation else _NONE,
            f"{run.test.metrics['accuracy']:.1%}" if run and run.test else _NONE,
            f"{run.samples_per_second:,.0f}" if run and run.clock.steps else _NONE,
            duration_text(run.clock.seconds) if run and run.clock.steps else _NONE,
        )
        for figure, value in zip(self.figures.values(), values, strict=True):
            figure.setText(value)


def _thinned(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """A long curve as the means of equal stretches, so that drawing costs the same at any length."""
    if len(rows) <= _MOST_POINTS:
        return rows
    starts = np.arange(0, len(rows), -(-len(rows) // _MOST_POINTS))
    return np.add.reduceat(rows, starts) / np.diff(starts, append=len(rows))[:, None]
