"""Which columns of a table are predicted, and which are read."""

from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QWidget

from explorer.data.columns import ColumnType
from explorer.data.dataset import Dataset
from explorer.data.reading import Reading
from explorer.data.schemas import RowSchema, SeriesSchema
from explorer.data.tables.targets import target_name
from explorer.widgets.parts import STRETCH, Grow, button, clear, column, combo, frame, label, row, scrolling
from explorer.widgets.settings_form import add_row, form_layout

_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)
_HINT = "A category gets an input for each of its values. Among numbers or dates, any word is taken for a gap."
_Buttons = QDialogButtonBox.StandardButton


class TableChoices(QWidget):
    """The choice of a target column for each output."""

    chosen = Signal(object)
    """A reading."""

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._verb = ""
        self._rows = column(spacing=4)
        self.targets: list[QComboBox] = []
        self.columns = button("Choose the columns and their types…", self._choose_columns, role="link")
        self.setLayout(column(self._rows, self.columns, spacing=2))

    def display(self, dataset: Dataset | None, outputs: list[str], verb: str = "Predict") -> None:
        self.setVisible(bool(dataset and dataset.possible_targets))
        self.columns.setVisible(bool(dataset and dataset.column_types))
        if dataset is self._dataset and len(outputs) == len(self.targets) and verb == self._verb:
            return
        self._verb = verb
        self._dataset, self.targets = dataset, [combo(f"Target of {name}") for name in outputs]
        clear(self._rows)
        chosen = list(map(target_name, dataset.schema.targets)) if dataset else []
        for index, (name, box) in enumerate(zip(outputs, self.targets, strict=True)):
            for target in dict.fromkeys([*(dataset.possible_targets if dataset else ()), *chosen]):
                heading, _, way = target.rpartition(":")
                box.addItem(f"{heading} ({way})", target)
            box.setCurrentIndex(box.findData(chosen[index]) if index < len(chosen) else -1)
            box.activated.connect(self._choose_targets)
            self._rows.addLayout(row(label(verb if len(outputs) == 1 else name[:14], "muted"), Grow(box)))

    def _choose_targets(self) -> None:
        if not self._dataset:
            return
        data, targets = self._dataset.schema, tuple(filter(None, (box.currentData() for box in self.targets)))
        earlier, names = Reading.afresh(data), [each.rpartition(":")[0] for each in targets]
        inputs = (*earlier.inputs, *(each.name for each in data.targets)) if isinstance(data, RowSchema) else ()
        types = tuple(pair for pair in earlier.types if pair[0] not in names)
        self.chosen.emit(earlier._replace(targets=targets, inputs=inputs, types=types))

    def _choose_columns(self) -> None:
        if not self._dataset:
            return
        dialog = ColumnTypes(self, self._dataset)
        if dialog.exec() and (changed := dialog.changed()):
            earlier = Reading.afresh(self._dataset.schema)
            self.chosen.emit(earlier._replace(types=(*earlier.types, *changed)))
        dialog.deleteLater()


class ColumnTypes(QDialog):
    """A dialog in which a table's columns are given their types, or left out."""

    def __init__(self, parent: QWidget, dataset: Dataset) -> None:
        super().__init__(parent)
        data, form = dataset.schema, form_layout()
        clock = data.clock if isinstance(data, SeriesSchema) else None  # a table's only splits it
        used = {each.name: each.type for each in (*(clock or ()), *data.columns, *data.targets)}
        predicted = [each.name for each in data.targets]
        self._before: dict[str, ColumnType] = {name: used.get(name, "ignore") for name, _ in dataset.column_types}
        self.boxes: dict[str, QComboBox] = {}
        for name, type in self._before.items():
            self.boxes[name] = box = combo(f"Type of {name}")
            box.addItems(_TYPES[:2] if name in predicted else _TYPES)
            box.setCurrentText(type)
            add_row(form, f"{name[:24]} (target)" if name in predicted else name[:32], box, name)
        buttons = QDialogButtonBox(_Buttons.Ok | _Buttons.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setWindowTitle("Columns")
        rows = scrolling(frame(column(form, STRETCH, margin=10)))
        self.setLayout(column(label(_HINT, "muted", wrap=True), rows, buttons, margin=16))
        self.resize(420, 460)

    def changed(self) -> list[tuple[str, ColumnType]]:
        types = {name: _TYPES[box.currentIndex()] for name, box in self.boxes.items()}
        return [(name, type) for name, type in types.items() if type != self._before[name]]
