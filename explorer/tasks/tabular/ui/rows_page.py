"""Asking about a row that is typed in, or about every row of a file."""

import random
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QLineEdit

from explorer.core.jobs import Call
from explorer.core.wording import plural
from explorer.data.columns import Column
from explorer.data.describing import cell_of, cells_of
from explorer.data.sources import SOURCES
from explorer.data.tables.sheets import read_sheet
from explorer.project.loading import load_data
from explorer.project.project import Project
from explorer.widgets import dialogs, parts
from explorer.widgets.actions import Actions
from explorer.widgets.asking import AskingPage
from explorer.widgets.bars import Bars
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, Grow, aside, button, clear, column, combo, frame, label, named, row
from explorer.widgets.runner import Newest
from explorer.widgets.settings_form import add_row, form_layout
from explorer.widgets.table import Table
from explorer.widgets.training_control import TrainingControl

if TYPE_CHECKING:
    from explorer.project.rows import Predicted
    from explorer.tasks.tabular.predictor import PredictedTable, RowPredictor

_MOST_FIELDS, _MOST_COLUMNS = 200, 30


class RowsPage(AskingPage["RowPredictor"]):
    """A form for one row, and a table of the predictions for a file."""

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__(opened, control, actions)
        self._typing, self._reading = Newest(opened.runner, self), Newest(opened.runner, self, "data")
        self._columns: tuple[Column, ...] = ()
        self._cells: dict[str, str] = {}
        self.editors: dict[str, QComboBox | QLineEdit] = {}
        self.results: PredictedTable | None = None
        self._form, self._results_box = column(), column()
        self.answer, self.remark = label("?", "answer", centred=True), label(role="muted", wrap=True, centred=True)
        self.bars = Bars(most=5)
        self.summary = aside("Predict for a file, and its rows appear here.")
        self.save = button("Save as CSV…", self._save, role="link")
        self.sample = button("Try a sample", self._try_sample, "shuffle")
        self.save.hide()
        heading = row(Grow(self.summary), self.save)
        left = frame(
            column(label("A row", "heading"), parts.scrolling(frame(column(self._form, STRETCH))), self.sample)
        )
        self.arrange(
            left,
            column(STRETCH, self.answer, self.remark, self.bars, STRETCH, margin=16),
            column(heading, self._results_box, margin=12),
        )

    def follow(self, project: Project) -> None:
        if project.data.columns != self._columns:
            self._make_form(project.data.columns)
        self.answer.setText("?")
        self._ask_typed()

    def open_file(self, path: Path) -> None:
        def predict(predictor: RowPredictor) -> PredictedTable:
            return predictor.predicted_table(read_sheet(path))

        self.ask(self._reading, predict, self._show_file)

    def _make_form(self, columns: tuple[Column, ...]) -> None:
        clear(self._form)
        self._columns, self.editors, form = columns, {}, form_layout()
        for each in columns[:_MOST_FIELDS]:
            if each.categories:
                self.editors[each.name] = listed = combo(each.name)
                listed.addItems(each.categories)
                listed.textActivated.connect(partial(self._enter, each.name))
            else:
                self.editors[each.name] = typed = QLineEdit(placeholderText="missing")
                typed.textEdited.connect(partial(self._enter, each.name))
            add_row(form, each.name[:20], self.editors[each.name], each.name)
        self._form.addLayout(form)
        self._fill([cell_of(each, 0) for each in columns])
        if self.opened.project.data.source in SOURCES:
            self._try_sample()

    def _fill(self, cells: list[str]) -> None:
        self._cells = {each.name: cell for each, cell in zip(self._columns, cells, strict=False)}
        for name, editor in self.editors.items():
            (editor.setCurrentText if isinstance(editor, QComboBox) else editor.setText)(self._cells[name])
        self._ask_typed()

    def _enter(self, name: str, cell: str) -> None:
        self._cells = {**self._cells, name: cell}
        self._ask_typed()

    def _ask_typed(self) -> None:
        cells = self._cells
        self.ask(self._typing, lambda predictor: predictor.typed(cells), self._show_prediction)

    def _show_prediction(self, predicted: list[Predicted]) -> None:
        main, *others = predicted
        self.answer.setText(main.texts()[0])
        further = (f"{each.column.name}: {each.texts()[0]}" for each in others)
        self.remark.setText("\n".join([main.column.name, *further]))
        self.bars.display(main.column.categories, [] if main.probabilities is None else main.probabilities[0].tolist())
        self.bars.setVisible(main.probabilities is not None)

    def _try_sample(self) -> None:
        def validation_row(project: Project) -> list[str]:
            dataset = load_data(project.data.source, project)
            return cells_of(dataset.schema, random.choice(dataset.validation.inputs))

        self._reading.submit(Call("", partial(validation_row, self.opened.project)), self._fill, self.opened.said.emit)

    def _show_file(self, predicted: PredictedTable) -> None:
        self.results, shown = predicted, dict(list(predicted.columns.items())[:_MOST_COLUMNS])
        table = named(Table(dict.fromkeys(shown, 124), len(shown)), "Predictions")
        table.display(predicted.length, lambda at: [cells[at] for cells in shown.values()])
        clear(self._results_box)
        self._results_box.addWidget(table)
        self.summary.setText(" ".join([f"{predicted.name}: {plural(predicted.length, 'row')}.", *predicted.remarks]))
        self.save.show()

    def _save(self) -> None:
        assert self.results  # the button is hidden until then
        stem, opened = f"{Path(self.results.name).stem} predicted", self.opened
        if path := dialogs.choose_target(self, "Save the predictions", stem, {".csv": "Table"}):
            job = Call("Saving", partial(self.results.save, path))
            opened.runner.submit(job, self, lambda _: opened.said.emit(f"Saved {path.name}."), lane="data")
