"""The network unrolled over the last characters, and how much gradient reaches each distance."""

from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np
import shiboken6
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QWidget

from explorer.core.arrays import Array
from explorer.data.text.characters import glyph
from explorer.project.text.inspection import Inspection
from explorer.widgets.painted import CENTRE, Painted, draw_arrow, draw_box, draw_text
from explorer.widgets.parts import aside, column
from explorer.widgets.plot import Plot
from explorer.widgets.text.tinted import shade
from explorer.widgets.theme import fix_height, font, theme

_UNROLLED, _FARTHEST = 9, 80
_OURS, _THEIRS = "this network", "other tab"


class ThroughTime(QWidget):
    """The unrolled network, above a plot of the gradient by distance."""

    _curves: ClassVar[WeakKeyDictionary[ThroughTime, tuple[str, Array]]] = WeakKeyDictionary()
    """Each tab's latest, so that networks can be compared."""

    def __init__(self) -> None:
        super().__init__()
        self.unrolled = _Unrolled()
        self.plot = Plot("Gradient", [(_OURS, "accent"), (_THEIRS, "contrast")], line_width=2)
        self.plot.view.setLabel("bottom", "characters back")
        self.plot.view.setLabel("left", "size, as a power of ten")
        for side in ("left", "bottom"):
            self.plot.view.getAxis(side).enableAutoSIPrefix(False)
        note = "How much each earlier character could change the prediction. A network in another tab is drawn too."
        self.setLayout(column(self.unrolled, self.plot, aside(note), spacing=4))

    def display(self, inspection: Inspection | None, name: str = "", cell: str = "") -> None:
        """`cell` names the recurrent layer, if there is one."""
        self._curves.pop(self, None)
        shares = inspection.influence[::-1][:_FARTHEST] if inspection else np.empty(0)
        if inspection:
            self._curves[self] = name, np.log10(np.where(shares > 0, shares, np.nan))
        self.unrolled.display(inspection.read[-_UNROLLED:] if inspection else "", shares, cell)
        self._draw_curves()

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_curves()

    def _draw_curves(self) -> None:
        nothing = ("", np.empty(0))
        others = [curve for view, curve in self._curves.items() if view is not self and shiboken6.isValid(view)]
        curves = {_OURS: self._curves.get(self, nothing), _THEIRS: others[-1] if others else nothing}
        for series, (name, powers) in curves.items():
            self.plot.draw(series, np.arange(len(powers)), powers)
            self.plot.rename(series, name)


class _Unrolled(Painted):
    def __init__(self) -> None:
        super().__init__()
        fix_height(self, 124)
        self.display("", np.empty(0), "")

    def display(self, characters: str, shares: Array, cell: str) -> None:
        self._characters, self._shares, self._cell = characters, shares, cell
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self._characters:
            self.draw_hint(painter, "The network's last steps appear here.")
            return
        pitch, ink = self.area.width() / _UNROLLED, theme.color("muted")
        corner = QRectF(self.area.width() - 60, 2, 60, 18)
        draw_text(painter, corner, "prediction", font(11), "muted", CENTRE)
        for back, character in enumerate(reversed(self._characters)):
            box = QRectF(self.area.width() - (back + 1) * pitch + 6, 44, pitch - 12, 32)
            middle = box.center().x()
            draw_arrow(painter, QLineF(middle, 96, middle, box.bottom()), ink)
            if back and self._cell:
                draw_arrow(painter, QLineF(box.right(), 60, box.right() + 12, 60), ink)
            elif back:
                painter.setPen(theme.color("faint"))
                painter.drawLine(QLineF(middle, box.top(), self.area.width() - pitch / 2, 22))
            else:
                draw_arrow(painter, QLineF(middle, box.top(), middle, 20), ink)
            draw_box(painter, box, shade(float(self._shares[back])), 5, "faint")
            draw_text(painter, box.adjusted(-4, 0, 4, 0), self._cell, font(9), align=CENTRE)
            below = QRectF(box.left() - 6, 98, pitch, 20)
            draw_text(painter, below, glyph(character), font(13, bold=True), align=CENTRE)
