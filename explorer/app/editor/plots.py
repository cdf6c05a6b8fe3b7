"""The Build page's views of values: an activation's curve, a layer's statistics, and the key to a run's tints."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from explorer.app.editor.editor import Editor
from explorer.app.editor.items import gradient_tint
from explorer.core.jobs import Call
from explorer.layers.activation import Activation
from explorer.widgets.bars import Histogram
from explorer.widgets.findings import Findings
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import column, label, show_text, tip
from explorer.widgets.plot import Plot
from explorer.widgets.runner import Newest, Runner
from explorer.widgets.theme import fix_height, theme

if TYPE_CHECKING:
    from explorer.runtime.activations import Curve

_REACH = 7
_SHARES = {"largest": 1, "1/10": 0.1, "1/100": 0.01, "1/1,000": 0.001, "1/10,000": 0.0001}


class StatisticsView(QWidget):
    """The inspector's findings and histograms for the selected layer."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.findings, self.figures = Findings(), label(wrap=True)
        self.histograms = {name: Histogram() for name in ("Weights", "Outputs")}
        self._titles = {name: label(role="heading") for name in self.histograms}
        layout = column(self.findings, self.figures, spacing=4)
        for name, histogram in self.histograms.items():
            fix_height(histogram, 70)
            layout.addWidget(self._titles[name])
            layout.addWidget(histogram)
        self.setLayout(layout)
        self.findings.layer_wanted.connect(editor.reveal)
        for signal in (editor.changed, editor.opened.statistics_changed):
            signal.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        run, node = self._editor.opened.inspected, self._editor.node
        statistics = run.statistics.get(node.id) if run and node else None
        self.findings.display(tuple(each for each in run.findings if not node or each.key == node.id) if run else ())
        spreads = (statistics.weights, statistics.values) if statistics else (None, None)
        for (name, histogram), spread in zip(self.histograms.items(), spreads, strict=True):
            show_text(self._titles[name], f"{name} in {run.name}" if run and spread else "")
            histogram.setVisible(bool(spread))
            histogram.display((np.array(spread.counts), np.array(spread[1:])) if spread else None)
        norm, dead = (statistics.gradient_norm, statistics.dead) if statistics else (None, 0)
        silence = f"{dead:.0%} of its units were silent." if dead else ""
        show_text(self.figures, silence if norm is None else f"Its gradient norm is {norm:.2g}.")


class ActivationPlot(QWidget):
    """A plot of an activation function and its derivative, with its formula."""

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._layer: Activation | None = None
        self._asking = Newest(runner, self)
        self._formula = label(wrap=True)
        self.plot = Plot("Curve", [("value", "accent"), ("derivative", "contrast")], line_width=2)
        fix_height(self.plot, 190)
        self.plot.view.showGrid(x=True, y=True, alpha=0.15)
        self.setLayout(column(self.plot, self._formula, spacing=4))

    def display(self, layer: Activation | None) -> None:
        self.setVisible(layer is not None)
        if layer and layer != self._layer:
            self._layer = layer
            self._formula.setText(f"f(x) = {layer.formula}" + (", with the others at 0" if layer.rivals else ""))
            self._draw(([], [], []))
            self._asking.submit(Call("", lambda: _compute(layer)), self._draw, self._formula.setText)

    def _draw(self, curve: Curve | tuple[list[float], ...]) -> None:
        inputs, values, derivatives = curve
        self.plot.draw("value", inputs, values)
        self.plot.draw("derivative", inputs, derivatives)


def _compute(layer: Activation) -> Curve:
    from explorer.runtime.activations import curve

    return curve(layer, _REACH)


class GradientLegend(QLabel):
    """A row of the tints with their meanings, shown while the layers are tinted."""

    def __init__(self, opened: OpenProject) -> None:
        super().__init__(margin=4)
        self._opened = opened
        self.setProperty("role", "muted")
        self.setToolTip(tip("How strongly the loss pulls on each layer's weights. Blue layers hardly learn."))
        for signal in (opened.changed, opened.statistics_changed, theme.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        tints = (
            f'<span style="background: {gradient_tint(share).name()}; color: {theme.colors.text}">'
            f"&nbsp; {name} &nbsp;</span>"
            for name, share in _SHARES.items()
        )
        self.setText(f"Gradient norm: {''.join(tints)}" if self._opened.inspected else "")
