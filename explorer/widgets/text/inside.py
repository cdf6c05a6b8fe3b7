"""Look inside a text network, at the selected character."""

import re

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from explorer.core.arrays import Array
from explorer.data.text.characters import shown
from explorer.graph import causality
from explorer.graph.plan import Step
from explorer.layers.attention import Attention, CrossAttention
from explorer.layers.layer import Layer
from explorer.layers.recurrent import Recurrent
from explorer.project.project import Project
from explorer.project.text.inspection import Inspection, LayerInspection
from explorer.runtime.gates import Signals
from explorer.widgets.painted import swatch
from explorer.widgets.parts import Grow, Pane, column, combo, label, named, row, tabs
from explorer.widgets.text.attention_map import AttentionMap
from explorer.widgets.text.cell import Cell
from explorer.widgets.text.through_time import ThroughTime
from explorer.widgets.text.tinted import Tint

_CONFIDENCE, _INFLUENCE, _ATTENTION = "confidence", "influence", "attention"
_LEGENDS = {
    _CONFIDENCE: "The more orange, the less a character was expected.",
    _INFLUENCE: "The bluer, the more a character counts for the prediction.",
    _ATTENTION: "The bluer, the more the selected character reads it.",
}


class TextInside(Pane):
    """The panel that shows one layer of a text network. One that `writes` can also be painted by its confidence."""

    layer_changed = Signal()
    tint_changed = Signal()

    def __init__(self, writes: bool) -> None:
        super().__init__()
        self._steps: list[Step] = []
        self._inspection: Inspection | None = None
        self._usual_paints = [_CONFIDENCE, _INFLUENCE] if writes else [_INFLUENCE]
        self.layers, self.part, self.painting = combo("Layer"), combo("Head or level"), combo("Paint the text with")
        self.unit = named(QSpinBox(prefix="unit ", minimum=1), "Unit")
        self.cell, self.attention, self.time = Cell(), AttentionMap(), ThroughTime()
        self._subjects: dict[QWidget, type[Layer]] = {self.cell: Recurrent, self.attention: Attention, self.time: Layer}
        """The layers that each view can show."""
        self.views = tabs({"Cell": self.cell, "Attention": self.attention, "Through time": self.time})
        layer_row = row(Grow(self.layers, 3), Grow(self.part))
        paint_row = row(label("Paint", "muted"), Grow(self.painting), self.unit)
        self.setLayout(column(label("Look inside", "heading"), layer_row, paint_row, self.views, margin=14, spacing=6))

        self.layers.activated.connect(self._follow_layer)
        self.views.currentChanged.connect(self._follow_view)
        for signal in (self.part.activated, self.painting.activated, self.unit.valueChanged):
            signal.connect(self._refresh)
        self._list_choices(None)
        self._refresh()

    @property
    def step(self) -> Step | None:
        return self._steps[self.layers.currentIndex()] if self._steps else None

    @property
    def tint(self) -> Tint | None:
        """None while the text shows the network's confidence."""
        inspection, seen, paint = self._inspection, self._seen, self.painting.currentText()
        if inspection and paint == _INFLUENCE:
            return _spread(inspection.influence, inspection.start)
        if not seen or seen.on_sentence:
            return None
        if paint == _ATTENTION and seen.attention is not None:
            return _spread(self._head(seen.attention)[seen.selected] ** 0.6, seen.start)
        if paint not in self._level(seen):
            return None
        values = self._level(seen)[paint][:, self.unit.value() - 1]
        return _spread(values / max(1, abs(values).max()), seen.start)

    @property
    def legend(self) -> str:
        paint = self.painting.currentText() if self.tint else _CONFIDENCE
        return _LEGENDS.get(paint, f"Unit {self.unit.value()}'s {paint}: blue above zero, orange below.")

    def list_layers(self, project: Project) -> None:
        chosen, tracks = self.step and self.step.key, causality.tracks(project.plan)
        self._steps = [
            step
            for step in project.plan.in_use
            if step.sources and step.outputs and (step.key in tracks or isinstance(step.node.layer, Recurrent))
        ]
        self.layers.clear()
        for step in self._steps:
            self.layers.addItem(swatch(step.node.layer.family), _layer_title(step.path))
        with QSignalBlocker(self.views):
            for index, kind in enumerate(self._subjects.values()):
                self.views.setTabVisible(index, kind is Layer or bool(self._of_kind(kind)))
        keys = [step.key for step in self._steps]
        if chosen in keys:
            self.layers.setCurrentIndex(keys.index(chosen))
        else:
            self._pick(CrossAttention, Recurrent, Attention, Layer)

    def display(self, inspection: Inspection | None, name: str = "") -> None:
        self._inspection = inspection
        cells = [self._steps[index].node.layer.title for index in self._of_kind(Recurrent)]
        self.time.display(inspection, name, cells[0] if cells else "")
        if inspection:
            self._list_choices(self._seen)
        self._refresh()

    @property
    def _layer(self) -> Layer | None:
        return self.step.node.layer if self.step else None

    @property
    def _seen(self) -> LayerInspection | None:
        inspection = self._inspection
        return inspection.layer if inspection and self.step and inspection.probe.layer == self.step.key else None

    def _level(self, seen: LayerInspection) -> Signals:
        return seen.levels[self.part.currentIndex() if len(seen.levels) > 1 else 0]

    def _head(self, heads: Array) -> Array:
        """The first choice is their mean."""
        chosen: Array = heads[self.part.currentIndex() - 1] if self.part.currentIndex() else heads.mean(axis=0)
        return chosen

    def _of_kind(self, kind: type[Layer]) -> list[int]:
        return [index for index, step in enumerate(self._steps) if isinstance(step.node.layer, kind)]

    def _pick(self, *kinds: type[Layer]) -> None:
        """The last layer of the first of these kinds that the network has."""
        if found := next(filter(None, map(self._of_kind, kinds)), None):
            self.layers.setCurrentIndex(found[-1])
            self._follow_layer()

    def _follow_layer(self) -> None:
        view = next(view for view, kind in self._subjects.items() if isinstance(self._layer, kind))
        self.views.setCurrentWidget(view)
        self.layer_changed.emit()

    def _follow_view(self) -> None:
        if not isinstance(self._layer, kind := self._subjects[self.views.currentWidget()]):
            self._pick(kind)

    def _list_choices(self, seen: LayerInspection | None) -> None:
        parts, paints = [], [*self._usual_paints]
        if seen and seen.attention is not None:
            parts = ["all heads", *(f"head {number + 1}" for number in range(len(seen.attention)))]
        elif seen:
            parts = [f"level {number + 1}" for number in range(len(seen.levels))]
        if seen and not seen.on_sentence:
            paints += [_ATTENTION] if seen.reads_itself else []
            paints += seen.levels[0]
        _offer(self.part, parts)
        _offer(self.painting, paints)
        self.part.setVisible(len(parts) > 1)
        with QSignalBlocker(self.unit):
            self.unit.setMaximum(seen.units if seen else 1)

    def _refresh(self) -> None:
        layer, seen = self._layer, self._seen
        if seen and isinstance(layer, Recurrent):
            values = _unit_values(self._level(seen), seen.selected, self.unit.value() - 1, layer.units)
            self.cell.display(layer, values, shown(seen.steps[seen.selected]))
        else:
            self.cell.display(None, {})
        if seen and seen.attention is not None:
            self.attention.display(self._head(seen.attention), seen.steps, seen.read, seen.selected)
        else:
            self.attention.display(None)
        self.unit.setVisible(isinstance(layer, Recurrent) or self.painting.currentText() not in _LEGENDS)
        self.tint_changed.emit()


def _offer(box: QComboBox, choices: list[str]) -> None:
    if choices != [box.itemText(index) for index in range(box.count())]:
        chosen = box.currentText()
        box.clear()
        box.addItems(choices)
        box.setCurrentText(chosen)


def _spread(values: Array, start: int) -> Tint:
    by_place: dict[int, float] = dict(enumerate(np.nan_to_num(values).tolist(), start))
    return lambda place: by_place.get(place, 0)


def _unit_values(signals: Signals, at: int, unit: int, forward_units: int) -> dict[str, float]:
    before = at - 1 if unit < forward_units else at + 1
    values = {name: float(each[at, unit]) for name, each in signals.items()}
    for name in signals.keys() & {"state", "cell"}:
        values[f"earlier {name}"] = float(signals[name][before, unit]) if 0 <= before < len(signals[name]) else 0
    return values


def _layer_title(path: str) -> str:
    """A path in words: 'Attention in decoder #2' for decoder1.2.attention1."""
    names = re.sub(r"\.(\d+)(?=\.)", r" #\1", re.sub(r"(?<=[a-z])1\b", "", path)).replace("_", " ").split(".")
    title = " in ".join(reversed(names))
    return title[:1].upper() + title[1:]
