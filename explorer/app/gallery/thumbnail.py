"""A network at a glance: a bar per layer, as tall as its picture and as wide as its channels."""

from math import log2

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from explorer.graph.plan import Plan
from explorer.widgets.painted import draw_box
from explorer.widgets.theme import family_color

_MOST_BARS = 44


def draw_thumbnail(painter: QPainter, box: QRectF, plan: Plan) -> None:
    """Draws the network as a row of bars, sized by their layers' output shapes."""
    steps = [step for step in plan.in_use if step.signal]
    if len(steps) > _MOST_BARS:
        steps = [
            step for step in steps if step.macs or len(step.inputs) != 1 or (step.analysis and step.analysis.windows)
        ]
    if len(steps) > _MOST_BARS:
        steps = [steps[index * len(steps) // _MOST_BARS] for index in range(_MOST_BARS)]
    shapes = [step.signal.shape for step in steps if step.signal]
    if any(step.signal and step.signal.vocabulary for step in plan.inputs):
        shapes = [(max(shape),) for shape in shapes]
    tallest = max((shape[-1] for shape in shapes if len(shape) > 1), default=1)
    widths = [1 + log2(shape[0]) / 2 if len(shape) > 1 else 1.5 for shape in shapes]
    gap = 1.3
    unit = min(5, box.width() / (sum(widths) + gap * (len(widths) - 1)))
    x = box.center().x() - unit * (sum(widths) + gap * (len(widths) - 1)) / 2
    for step, shape, width in zip(steps, shapes, widths, strict=True):
        share = (shape[-1] / tallest) ** 0.6 if len(shape) > 1 else log2(shape[0] + 1) / 13
        height = box.height() * min(1, max(0.1, share))
        bar = QRectF(x, box.center().y() - height / 2, width * unit, height)
        draw_box(painter, bar, family_color(step.node.layer.family), min(2, bar.width() / 2))
        x += (width + gap) * unit
