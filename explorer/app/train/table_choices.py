"""Which columns of a table are predicted, and which are read."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from explorer.app.train.column_types import ColumnTypes
from explorer.data.dataset import Dataset
from explorer.data.reading import Reading
from explorer.data.schemas import RowSchema
from explorer.data.tables.targets import target_name
from explorer.widgets.parts import button, clear, column, combo, label, row


class TableChoices(QWidget):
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
            line = row(label(verb if len(outputs) == 1 else name[:14], "muted"), box)
            line.setStretch(1, 1)
            self._rows.addLayout(line)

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
