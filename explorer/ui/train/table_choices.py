"""Which columns of a table are predicted, and which are read."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from explorer.data.dataset import Dataset
from explorer.data.reading import Reading
from explorer.data.tables import target_name
from explorer.ui import dialogs
from explorer.ui.widgets.parts import button, clear, column, combo, label, row


class TableChoices(QWidget):
    chosen = Signal(object)
    """A reading."""

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self._rows = column(spacing=4)
        self.targets: list[QComboBox] = []
        self.columns = button("Choose the columns to read…", self._choose_columns, role="link")
        self.setLayout(column(self._rows, self.columns, spacing=2))

    def display(self, dataset: Dataset | None, outputs: list[str]) -> None:
        self.setVisible(bool(dataset and dataset.possible_targets))
        if dataset is self._dataset and len(outputs) == len(self.targets):
            return
        self._dataset, self.targets = dataset, [combo(f"Target of {name}") for name in outputs]
        clear(self._rows)
        chosen = list(map(target_name, dataset.choice.targets)) if dataset else []
        for index, (name, box) in enumerate(zip(outputs, self.targets, strict=True)):
            for target in dict.fromkeys([*(dataset.possible_targets if dataset else ()), *chosen]):
                heading, _, way = target.rpartition(":")
                box.addItem(f"{heading} ({way})", target)
            box.setCurrentIndex(box.findData(chosen[index]) if index < len(chosen) else -1)
            box.activated.connect(self._choose_targets)
            line = row(label("Predict" if len(outputs) == 1 else name[:14], "muted"), box)
            line.setStretch(1, 1)
            self._rows.addLayout(line)

    def _choose_targets(self) -> None:
        if self._dataset:
            targets = tuple(filter(None, (box.currentData() for box in self.targets)))
            self.chosen.emit(Reading(self._dataset.choice.kind, targets=targets))

    def _choose_columns(self) -> None:
        if not self._dataset:
            return
        data = self._dataset.choice
        read, predicted = ([each.name for each in columns] for columns in (data.columns, data.targets))
        names = dict.fromkeys([*(each.rpartition(":")[0] for each in self._dataset.possible_targets), *read])
        if ticked := dialogs.tick(
            self, "Columns to read", {name: name in read for name in names if name not in predicted}
        ):
            self.chosen.emit(Reading.afresh(data)._replace(inputs=tuple(ticked)))
