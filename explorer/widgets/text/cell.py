"""A recurrent cell drawn with its gates and equations, and one unit's values at one character."""

from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from explorer.layers.recurrent import GRU, LSTM, RNN, Recurrent
from explorer.widgets.painted import CENTRE, RIGHT, Painted, draw_arrow, draw_box, draw_text
from explorer.widgets.text.tinted import shade
from explorer.widgets.theme import Ink, font

_LINE = 21


class _Drawing(NamedTuple):
    places: dict[str, tuple[float, float]]
    """In shares of the picture. A name that is no signal is an operation, up to its first space."""
    wires: str
    """Paths, separated by semicolons."""
    equations: dict[str, str]
    reads: str = "x and h₋₁"


def _gate(letter: str, squeeze: str = "σ") -> str:
    return f"{letter} = {squeeze}(W·x + U·h₋₁ + b)"


_INPUT = "input"
_DRAWINGS: dict[type[Recurrent], _Drawing] = {
    RNN: _Drawing(
        {"earlier state": (0.1, 0.3), "+": (0.36, 0.3), "tanh": (0.6, 0.3), "state": (0.88, 0.3), _INPUT: (0.36, 0.7)},
        "earlier state > + > tanh > state; input > +",
        {"state": _gate("h", "tanh")},
        reads="x",
    ),
    LSTM: _Drawing(
        {
            "earlier cell": (0.07, 0.1), "× kept": (0.22, 0.1), "+": (0.45, 0.1), "cell": (0.6, 0.1),
            "tanh": (0.76, 0.1), "× new": (0.45, 0.35), "× shown": (0.76, 0.35), "state": (0.92, 0.35),
            "forget gate": (0.14, 0.62), "input gate": (0.35, 0.62), "candidate": (0.55, 0.62),
            "output gate": (0.76, 0.62), _INPUT: (0.45, 0.9),
        },
        "earlier cell > × kept > + > cell > tanh > × shown > state; input > forget gate > × kept; "
        "input > input gate > × new > +; input > candidate > × new; input > output gate > × shown",
        {
            "forget gate": _gate("f"),
            "input gate": _gate("i"),
            "candidate": _gate("g", "tanh"),
            "output gate": _gate("o"),
            "cell": "c = f·c₋₁ + i·g",
            "state": "h = o·tanh(c)",
        },
    ),
    GRU: _Drawing(
        {
            "earlier state": (0.09, 0.1), "× kept": (0.3, 0.1), "+": (0.58, 0.1), "state": (0.86, 0.1),
            "1− z": (0.44, 0.35), "× new": (0.58, 0.35),
            "update gate": (0.3, 0.62), "candidate": (0.58, 0.62), "reset gate": (0.86, 0.62),
            _INPUT: (0.58, 0.9),
        },
        "earlier state > × kept > + > state; input > update gate > × kept; update gate > 1− z > × new > +; "
        "input > candidate > × new; input > reset gate > candidate",
        {
            "reset gate": _gate("r"),
            "update gate": _gate("z"),
            "candidate": "n = tanh(W·x + b + r·(U·h₋₁ + b))",
            "state": "h = z·h₋₁ + (1 − z)·n",
        },
    ),
}  # fmt: skip
_CAPTIONS = {"earlier state": "h₋₁", "earlier cell": "c₋₁"}


class Cell(Painted):
    """A diagram of a recurrent cell, with one unit's values."""

    def __init__(self) -> None:
        super().__init__()
        self.layer: Recurrent | None = None
        self.values: dict[str, float] = {}
        self.character = ""

    def display(self, layer: Recurrent | None, values: dict[str, float], character: str = "") -> None:
        self.layer, self.values, self.character = layer, values, character
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self.layer:
            self.draw_hint(painter, "The cell's gates appear here, at the selected character.")
            return
        drawing = _DRAWINGS[type(self.layer)]
        height = min(300, self.area.height() - _LINE * len(drawing.equations) - 24)
        boxes = {
            name: self._box(name, x * self.area.width(), 8 + y * height) for name, (x, y) in drawing.places.items()
        }
        for path in drawing.wires.split("; "):
            for start, end in pairwise(path.split(" > ")):
                draw_arrow(painter, _between(boxes[start], boxes[end]), "muted")
        for name, box in boxes.items():
            if name == _INPUT:
                _draw_signal(painter, box, drawing.reads, f"reading {self.character}", "hover")
            elif (value := self.values.get(name)) is not None:
                _draw_signal(painter, box, _CAPTIONS.get(name, name), _number(value), shade(value))
            else:
                draw_box(painter, box, "hover", 12, "faint")
                draw_text(painter, box, name.split()[0], font(11), align=CENTRE)
        for index, (name, equation) in enumerate(drawing.equations.items()):
            line = QRectF(4, height + 20 + index * _LINE, self.area.width() - 8, _LINE)
            draw_text(painter, line, name, font(11), "muted")
            draw_text(painter, line.adjusted(76, 0, -40, 0), equation, font(12))
            draw_text(painter, line, _number(self.values[name]), font(12, bold=True), align=RIGHT)

    def _box(self, name: str, x: float, y: float) -> QRectF:
        if name == _INPUT:
            width, height = 130, 36
        elif name in self.values:
            width, height = 50 if name.endswith(("state", "cell")) else 72, 36
        else:
            width, height = 36 if name == "tanh" else 24, 24
        return QRectF(x - width / 2, y - height / 2, width, height)


def _draw_signal(painter: QPainter, box: QRectF, caption: str, text: str, fill: Ink) -> None:
    draw_box(painter, box, fill, 6, "faint")
    draw_text(painter, box.adjusted(0, 2, 0, -18), caption, font(10), align=CENTRE)
    draw_text(painter, box.adjusted(0, 16, 0, -2), text, font(12, bold=True), align=CENTRE)


def _number(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def _between(start: QRectF, end: QRectF) -> QLineF:
    """From the middle of one box to the edge of the other."""
    way = start.center() - end.center()
    reach = min(end.width() / 2 / (abs(way.x()) or 1e-9), end.height() / 2 / (abs(way.y()) or 1e-9))
    return QLineF(start.center(), end.center() + way * reach)
