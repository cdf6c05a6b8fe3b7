"""A quiet line plot that follows the theme."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from explorer.widgets.parts import STRETCH, column, label, row
from explorer.widgets.theme import blend, font, theme

Span = tuple[float, float]

_MOST_DOTS = 24
_MARKS = (
    ("s", "■"), ("o", "●"), ("t1", "▲"), ("d", "◆"), ("t", "▼"), ("star", "★"),
    ("+", "✚"), ("t2", "▶"), ("x", "✖"), ("t3", "◀"), ("p", "⬟"), ("arrow_up", "↑"),
)  # fmt: skip
_LINES = {"—": Qt.PenStyle.SolidLine, "- -": Qt.PenStyle.DashLine}
"""So that colour is not all that tells two curves apart."""


class Plot(QWidget):
    """A line plot. `series` are pairs of a name and a colour's role, and those in `dotted` show their points."""

    def __init__(
        self, title: str, series: Sequence[tuple[str, str]], dotted: Sequence[str] = (), line_width: int = 1
    ) -> None:
        super().__init__()
        self.view = pg.PlotWidget(background=None, enableMenu=False)
        self.view.setStyleSheet("background: transparent")
        self.view.setMouseEnabled(False, False)
        self.view.hideButtons()
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.showGrid(y=True, alpha=0.15)
        self.view.setMinimumSize(80, 70)
        self._line_width = line_width * self.devicePixelRatioF()
        self._roles: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self.dots: dict[str, pg.ScatterPlotItem] = {}
        self.curves: dict[str, pg.PlotCurveItem] = {}
        self.title, self._key = label(title, "heading"), QLabel()
        self.setLayout(column(row(self.title, STRETCH, self._key), self.view, spacing=2))
        theme.changed.connect(self._recolor)
        self.use(series, dotted)

    def use(
        self,
        series: Sequence[tuple[str, str]],
        dotted: Sequence[str] = (),
        with_key: bool = True,
        faded: Sequence[str] = (),
    ) -> None:
        """Replaces the series. Those in `faded` are a pale background to the others, and are in no key."""
        if self.curves and list(series) == list(self._roles.items()):
            return
        self.view.clear()
        self._roles, self._names = dict(series), {name: name * with_key for name, _ in series}
        self.curves = {name: pg.PlotCurveItem(antialias=True, connect="finite") for name, _ in series}
        self.dots = {name: pg.ScatterPlotItem(pen=None) for name in self.curves}
        self._dotted, self._faded = dotted, faded
        for item in (*self.curves.values(), *self.dots.values()):
            self.view.addItem(item)
        self._recolor()

    @property
    def key(self) -> str:
        """Every series' mark and name, as rich text."""
        return self._key_of({name: name for name in self._roles if name not in self._faded})

    def draw(self, name: str, x: ArrayLike, y: ArrayLike) -> None:
        x, y = np.asarray(x, float), np.asarray(y, float)
        finite = np.isfinite(y)
        x, y = x[finite], y[finite]
        self.curves[name].setData(x, y)
        if name in self._dotted:
            some = slice(None, None, len(x) // _MOST_DOTS + 1)
            self.dots[name].setData(x[some], y[some], symbol=self._mark(name, list(self._roles).index(name))[0])
        elif len(x) == 1 or len(self.dots[name].data):  # one point makes no line
            self.dots[name].setData(*((x, y) if len(x) == 1 else ()))

    def cover(self, across: Span, up: Span, is_growing: bool) -> None:
        """New axes cost more to draw than the curves do, so a plot that is growing leaves room and keeps them."""
        wanted = [across, up]
        if is_growing:
            if all(map(_lies_snugly, wanted, self.view.viewRange(), strict=True)):
                return
            margin = (up[1] - up[0]) / 10
            wanted = [(across[0], across[0] + 1.3 * (across[1] - across[0])), (up[0] - margin, up[1] + margin)]
        self.view.setRange(xRange=wanted[0], yRange=wanted[1], padding=0.04)

    def rename(self, name: str, shown: str) -> None:
        """What the key calls a series. Without a name, it has no key."""
        if self._names[name] != shown:
            self._names[name] = shown
            self._recolor()

    def _recolor(self) -> None:
        for side in ("left", "bottom"):
            axis = self.view.getAxis(side)
            axis.setPen(theme.color("faint"))
            axis.setTextPen(theme.color("muted"))
            axis.setStyle(tickFont=font(14 if theme.presenting else 10), maxTickLevel=1, maxTextLevel=1)
        for index, (name, role) in enumerate(self._roles.items()):
            style, width = _LINES[self._line(name, index)], self._line_width + 2 * theme.presenting
            color = blend("raised", role, 0.4 if name in self._faded else 1)
            self.curves[name].setZValue(-(name in self._faded))
            self.curves[name].setPen(pg.mkPen(color, width=width, style=style))
            # Qt is very slow at joining the segments of a line wider than a pixel, but dashes need them joined.
            self.curves[name].setSegmentedLineMode("on" if style == Qt.PenStyle.SolidLine else "off")
            self.dots[name].setBrush(color)
            self.dots[name].setSize(11 if theme.presenting else 7)
        self._key.setText(self._key_of({name: shown[:22] for name, shown in self._names.items() if shown}))

    def _mark(self, name: str, index: int) -> tuple[str, str]:
        return _MARKS[index % len(_MARKS)] if name in self._dotted else ("", self._line(name, index))

    def _line(self, name: str, index: int) -> str:
        return "—" if name in self._dotted or name in self._faded or not index else "- -"

    def _key_of(self, shown: dict[str, str]) -> str:
        entries = (
            f'<nobr style="color:{theme.color(role).name()}">{self._mark(name, index)[1]} {escape(shown[name])}</nobr>'
            for index, (name, role) in enumerate(self._roles.items())
            if name in shown
        )
        return " &nbsp; ".join(entries)


def _lies_snugly(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1] and 2 * (inner[1] - inner[0]) > outer[1] - outer[0]
