"""The dialog in which a table's columns are given their types, or left out."""

from typing import get_args

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QWidget

from explorer.data.columns import ColumnType
from explorer.data.dataset import Dataset
from explorer.data.schemas import SeriesSchema
from explorer.widgets.parts import STRETCH, column, combo, frame, label, scrolling
from explorer.widgets.settings_form import add_row, form_layout

_TYPES: tuple[ColumnType, ...] = get_args(ColumnType)
_HINT = "A category gets an input for each of its values. Among numbers or dates, any word is taken for a gap."
_Buttons = QDialogButtonBox.StandardButton


class ColumnTypes(QDialog):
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
