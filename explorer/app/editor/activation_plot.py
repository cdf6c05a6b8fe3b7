"""An activation's curve and derivative."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from explorer.core.jobs import Call
from explorer.layers.activation import Activation
from explorer.widgets.parts import column, label
from explorer.widgets.plot import Plot
from explorer.widgets.runner import Newest, Runner
from explorer.widgets.theme import fix_height

if TYPE_CHECKING:
    from explorer.runtime.activations import Curve

_REACH = 7


class ActivationPlot(QWidget):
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

    def _draw(self, curve: "Curve | tuple[list[float], ...]") -> None:
        inputs, values, slopes = curve
        self.plot.draw("value", inputs, values)
        self.plot.draw("derivative", inputs, slopes)


def _compute(layer: Activation) -> "Curve":
    from explorer.runtime.activations import curve

    return curve(layer, _REACH)
