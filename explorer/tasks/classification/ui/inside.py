"""Look inside: any layer's maps, filters and values for the current picture."""

from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem

from explorer.core.wording import shape_text
from explorer.graph import receptive_field
from explorer.graph.plan import Step
from explorer.graph.weights import tensors_of
from explorer.layers.convolution import Filtering
from explorer.layers.normalisation import BatchNorm, Dropout
from explorer.layers.pooling import Pool
from explorer.project.project import Project
from explorer.runtime.inspection import MOST_MAPS, Inspection, Probe, filter_pictures
from explorer.tasks.classification.sliding import Sliding
from explorer.tasks.classification.ui.asker import Asker
from explorer.tasks.classification.ui.pictures import Mosaic, Seen
from explorer.tasks.classification.ui.slide_dialog import SlideDialog
from explorer.widgets.bars import Histogram
from explorer.widgets.painted import swatch
from explorer.widgets.parts import STRETCH, Pane, button, column, combo, label, named, row, tabs, tip
from explorer.widgets.theme import fix_height


class Inside(Pane):
    """The panel with one layer's maps, filters and values."""

    def __init__(self, asker: Asker) -> None:
        super().__init__()
        self._asker = asker
        self._project: Project | None = None
        self._steps: list[Step] = []
        self.seen, self.layers = Seen(), named(QListWidget(), "Layer to look at")
        fix_height(self.seen, 150)
        fix_height(self.layers, 112)
        self.explain = combo("Grad-CAM")
        self.explain.setToolTip(tip("Grad-CAM lights the parts of the picture that speak for a class."))
        self.maps, self.filters, self.histogram = Mosaic(), Mosaic(), Histogram()
        self.views = tabs({"Maps": self.maps, "Filters": self.filters, "Values": self.histogram})
        self.caption = label(role="muted")
        self.caption.setMinimumWidth(10)
        self.training = QCheckBox("As in training")
        self.slide = button("Step through…", self.step_through, role="link")
        footer = row(self.training, STRETCH, self.slide)
        parts = (self.seen, self.explain, self.layers, self.views, self.caption, footer)
        self.setLayout(column(label("Look inside", "heading"), *parts, margin=14, spacing=6))

        self.layers.currentRowChanged.connect(self._probe)
        self.explain.activated.connect(self._probe)
        self.training.toggled.connect(self._probe)
        self.maps.hovered.connect(self._hover)
        asker.changed.connect(self._refresh)

    @property
    def step(self) -> Step | None:
        return self._steps[self.layers.currentRow()] if self._steps and self.layers.currentRow() >= 0 else None

    @property
    def inspection(self) -> Inspection | None:
        inspection = self._asker.answer.inspection if self._asker.answer else None
        return inspection if inspection and self.step and inspection.key == self.step.key else None

    def pick(self, key: str) -> None:
        self.layers.setCurrentRow(next((at for at, step in enumerate(self._steps) if step.key == key), -1))

    def step_through(self) -> SlideDialog:
        step, inspection, real = self.step, self.inspection, None
        arriving = inspection.arriving if inspection else None
        if step and arriving is not None and arriving.ndim == 3 and isinstance(step.node.layer, Filtering | Pool):
            real = Sliding(step.node.layer, tensors_of(step, self._asker.project.weights), arriving)
        dialog = SlideDialog(self, real, step.path if step else "", inspection.values if inspection else None)
        dialog.show()
        return dialog

    def _refresh(self) -> None:
        answer, project = self._asker.answer, self._asker.project
        if project is not self._project:
            self._project = project
            self._list_choices(project)
            self._probe()
        self.seen.pixels, self.seen.heat = (answer.seen, answer.heat) if answer else (None, None)
        self.seen.update()
        inspection = self.inspection
        hint = "Give the network something to look at." if self.step else "Click a layer above to see what it finds."
        self.maps.display(inspection.maps[:, None] if inspection else None, hint)
        self.histogram.display(inspection.histogram if inspection else None)

    def _list_choices(self, project: Project) -> None:
        chosen, explained = self.step.key if self.step else "", self.explain.currentText()
        self._steps = [step for step in project.plan.in_use if project.is_usable and step.outputs and step.inputs]
        with QSignalBlocker(self.layers):
            self.layers.clear()
            for step in self._steps:
                QListWidgetItem(swatch(step.node.layer.family), step.path, self.layers)
            self.pick(chosen)
        labels = project.data.answers(project.plan.target_of(project.plan.outputs[0])) if self._steps else ()
        self.explain.clear()
        self.explain.addItems(["Grad-CAM: off", "Grad-CAM: its prediction", *(f"Grad-CAM: {name}" for name in labels)])
        self.explain.setCurrentText(explained)
        self.explain.setVisible(any(step.signal and len(step.signal.shape) == 3 for step in self._steps))

    def _probe(self) -> None:
        step = self.step
        layer = step.node.layer if step else None
        weight = tensors_of(step, self._asker.project.weights).get("weight") if step else None
        filters = filter_pictures(weight) if weight is not None and weight.ndim > 2 else None
        self.filters.display(filters, "Only convolutions have filters.")
        self.training.setVisible(isinstance(layer, Dropout | BatchNorm))
        self.slide.setText("Step through…" if isinstance(layer, Filtering | Pool) else "How a convolution works…")
        self._hover(None)
        explained = self.explain.currentIndex() - 2
        probe = Probe(step.key if step else None, self.training.isChecked(), explained if explained >= -1 else None)
        if probe != self._asker.probe:
            self._asker.look(probe)

    def _hover(self, unit: tuple[int, int, int] | None) -> None:
        step, inspection, self.seen.region = self.step, self.inspection, None
        signal = step.signal if step else None
        if unit and inspection and signal and signal.field and inspection.values.ndim == 3:
            (top, bottom), (left, right) = receptive_field.region(signal.field, unit[1:])
            height, width = self._asker.project.plan.input_shape[1:]
            self.seen.region = QRectF(left / width, top / height, (right - left) / width, (bottom - top) / height)
            field = receptive_field.field_text(signal.field)
            self.caption.setText(f"Channel {unit[0] + 1}: {inspection.values[unit]:.3g}, from {field} pixels")
        elif step and signal:
            some = f", first {MOST_MAPS} shown" if len(signal.shape) > 1 and signal.shape[0] > MOST_MAPS else ""
            self.caption.setText(f"{shape_text(signal.shape)}{some}")
        else:
            self.caption.setText("")
        self.seen.update()
