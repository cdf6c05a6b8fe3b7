"""A convolution or pooling, one position at a time, on a layer's real input or on a 5×5 example."""

from math import isnan

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QGridLayout, QSizePolicy, QSlider, QSpinBox, QWidget

from explorer.core.arrays import Array
from explorer.layers.convolution import Conv2d
from explorer.layers.pooling import MaxPool, Pool
from explorer.runtime.inspection import stretched
from explorer.tasks.classification.sliding import Position, Sliding
from explorer.widgets.painted import CENTRE, Painted, draw_text, outline, to_image
from explorer.widgets.parts import STRETCH, Dialog, Grow, button, column, frame, label, named, row
from explorer.widgets.theme import blend, font, theme

_BRIGHT_CORNER = [[0, 0, 0, 0, 0], [0, 0, 1, 2, 2], [0, 1, 3, 3, 3], [0, 2, 3, 3, 3], [0, 2, 3, 3, 3]]
_EDGE_KERNEL = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]
_GEOMETRY = {"Stride": (1, 3), "Padding": (0, 2), "Dilation": (1, 2)}
"""The range of each of the example's settings."""
_MOST_NUMBERS = 12


def example() -> Sliding:
    """An edge kernel that slides over a small picture with a bright corner."""
    kernel = {"weight": np.array([[_EDGE_KERNEL]], np.float32)}
    return Sliding(Conv2d(filters=1, padding=0, bias=False), kernel, np.array([_BRIGHT_CORNER], np.float32))


class SlideDialog(Dialog):
    """A dialog that moves a layer's window over its input, and shows the arithmetic at each position."""

    def __init__(self, parent: QWidget, real: Sliding | None, name: str, output: Array | None) -> None:
        """`output` is the real layer's, shown whole. The example's fills in as it is visited."""
        super().__init__(parent, "Step through a layer")
        self._real, self._output, self._example = real, output, example()
        self._visited = np.empty((0, 0))
        self.source = named(QComboBox(), "What to step through")
        self.source.addItems([name, "A 5×5 example"] if real else ["A 5×5 example"])
        self.spins = {title: named(QSpinBox(), title) for title in ("Output channel", "Input channel", *_GEOMETRY)}
        for title, (least, most) in _GEOMETRY.items():
            self.spins[title].setRange(least, most)
        self._options = {title: frame(row(label(title, "muted"), spin), "") for title, spin in self.spins.items()}
        self.arriving, self.read, self.kernel, self.terms, self.leaving = (_Grid() for _ in range(5))
        self.cells = [
            named(QDoubleSpinBox(minimum=-9, maximum=9, decimals=1, value=value), "Kernel weight")
            for value in np.ravel(_EDGE_KERNEL).tolist()
        ]
        editor = QGridLayout()
        for index, cell in enumerate(self.cells):
            editor.addWidget(cell, *divmod(index, 3))
        self._editor, self._kernel_title = frame(editor, ""), label(role="heading")
        self.position = named(QSlider(Qt.Orientation.Horizontal), "Position")
        self.sum = label(role="figure", wrap=True, centred=True)
        self._timer = QTimer(self, interval=350)
        self.play = button("Play", self._toggle, "play")

        self._kernel_title.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._weighing = [
            frame(column(self._kernel_title, self.kernel, self._editor), ""),
            frame(column(label("Products", "heading"), self.terms), ""),
        ]
        middle = QGridLayout()
        middle.addLayout(column(label("Input in the window", "heading"), self.read), 0, 0)
        middle.addWidget(self._weighing[0], 0, 1)
        middle.addWidget(self._weighing[1], 1, 0)
        left = column(label("Input, padded", "heading"), self.arriving)
        right = column(label("Output", "heading"), self.leaving)
        grids = row(Grow(left, 3), Grow(middle, 5), Grow(right, 3), spacing=20)
        steps = (button("Back", lambda: self._move(-1)), button("Next", lambda: self._move(1)))
        options, controls = row(self.source, STRETCH, *self._options.values()), row(self.play, *steps, self.position)
        self.setLayout(column(frame(column(options, Grow(grids), self.sum, controls, margin=18, spacing=12))))
        self.resize(1120, 600)

        self.source.currentIndexChanged.connect(self._restart)
        boxes: list[QSpinBox | QDoubleSpinBox] = [*self.spins.values(), *self.cells]
        for box in boxes:
            box.valueChanged.connect(self._restart)
        self.position.valueChanged.connect(self._show_position)
        self._timer.timeout.connect(lambda: self._move(1))
        self._restart()

    @property
    def sliding(self) -> Sliding:
        return self._real if self._real and self.source.currentIndex() == 0 else self._example

    def _restart(self) -> None:
        geometry = {title.lower(): self.spins[title].value() for title in _GEOMETRY}
        weight = np.array([cell.value() for cell in self.cells], np.float32).reshape(1, 1, 3, 3)
        self._example = Sliding(self._example.layer.changed(**geometry), {"weight": weight}, self._example.arriving)
        sliding = self.sliding
        is_example, is_pool = sliding is self._example, isinstance(sliding.layer, Pool)
        channels, height, width = sliding.shape
        self.spins["Output channel"].setRange(1, channels)
        self.spins["Input channel"].setRange(1, len(sliding.channels_read(0)))
        for title, option in self._options.items():
            option.setVisible(self.spins[title].maximum() > 1 if "channel" in title else is_example)
        self._editor.setVisible(is_example)
        self.kernel.setVisible(not is_example)
        for part in self._weighing:
            part.setVisible(not is_pool)
        self._kernel_title.setText("Kernel: change it" if is_example else "Kernel")
        self._visited = np.full((height, width), np.nan)
        if not is_example and self._output is not None:
            self._visited[:] = self._output[self.spins["Output channel"].value() - 1]
        self.position.setMaximum(height * width - 1)
        self._show_position()

    def _show_position(self) -> None:
        sliding = self.sliding
        channel, nth = (self.spins[title].value() - 1 for title in ("Output channel", "Input channel"))
        row_index, column_index = divmod(self.position.value(), self._visited.shape[1])
        here = sliding.at(channel, nth, row_index, column_index)
        self._visited[row_index, column_index] = here.result
        plane = sliding.padded(sliding.channels_read(channel))[nth]
        self.arriving.display(plane, here.rows, here.columns)
        self.read.display(plane[np.ix_(here.rows, here.columns)])
        if sliding.tensors:
            self.kernel.display(sliding.tensors["weight"][channel, nth])
        self.terms.display(here.terms)
        self.leaving.display(self._visited, [row_index], [column_index])
        self.sum.setText(_sum_text(sliding, here))

    def _move(self, by: int) -> None:
        self.position.setValue((self.position.value() + by) % (self.position.maximum() + 1))

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
        else:
            self._timer.start()
        self.play.setText("Pause" if self._timer.isActive() else "Play")
        self.play.setIcon(theme.icon(self.play.text().lower()))


def _sum_text(sliding: Sliding, here: Position) -> str:
    if isinstance(sliding.layer, Pool):
        return f"{'The largest' if isinstance(sliding.layer, MaxPool) else 'The mean'} is {here.result:.3g}"
    parts = {"these products": here.here, "other channels": here.other_channels, "bias": here.bias}
    rest = [f"{value:.3g} ({name})" for name, value in parts.items() if value or name == "these products"]
    return f"{' + '.join(rest)} = {here.result:.3g}" if len(rest) > 1 else f"The products add up to {here.result:.3g}"


class _Grid(Painted):
    """Numbers while they fit, and shades of grey beyond that. NaN is left empty."""

    def __init__(self) -> None:
        super().__init__()
        self.values: Array = np.zeros((1, 1))
        self._marked: list[tuple[int, int]] = []
        self.setMinimumSize(120, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def display(self, values: Array, rows: list[int] | None = None, columns: list[int] | None = None) -> None:
        self.values, self._marked = values, [(y, x) for y in rows or () for x in columns or ()]
        self.update()

    def draw(self, painter: QPainter) -> None:
        height, width = self.values.shape
        side = min(self.area.width() / width, self.area.height() / height, 64)

        def cell(y: int, x: int) -> QRectF:
            return QRectF(1 + x * side, 1 + y * side, side - 2 * (side > 12), side - 2 * (side > 12))

        if max(height, width) > _MOST_NUMBERS:
            painter.drawImage(QRectF(1, 1, width * side, height * side), to_image(stretched(self.values[None])))
        else:
            largest = float(np.abs(np.nan_to_num(self.values)).max()) or 1
            face = font(max(8, min(14, int(side / 3.2))))
            for (y, x), value in np.ndenumerate(self.values):
                share = 0 if isnan(value) else 0.45 * abs(value) / largest
                painter.fillRect(cell(y, x), blend("hover", "bad" if value < 0 else "accent", share))
                text = "" if isnan(value) else f"{round(float(value), 3 if side > 52 else 2) + 0:g}"
                draw_text(painter, cell(y, x).adjusted(-4, 0, 4, 0), text, face, align=CENTRE)
        outline(painter, "contrast", 2 if side > 6 else 1)
        painter.drawRects([cell(y, x) for y, x in self._marked])
