"""A series, and the network's forecast of how it goes on."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtWidgets import QSpinBox

from explorer.core.wording import number_text
from explorer.data.sources import SOURCES
from explorer.data.tables.levels import History
from explorer.project.project import Project
from explorer.widgets.actions import Actions
from explorer.widgets.asking import AskingPage
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, aside, column, frame, label, show_text
from explorer.widgets.plot import Plot
from explorer.widgets.runner import Newest
from explorer.widgets.settings_form import add_row, form_layout
from explorer.widgets.training_control import TrainingControl

if TYPE_CHECKING:
    from explorer.tasks.forecasting.predictor import SeriesPredictor

Values = NDArray[np.float64]
_NOTE = "It has learnt to look one row ahead. Beyond that it reads its own forecasts, so errors add up."


class SeriesPage(AskingPage["SeriesPredictor"]):
    """A chart of a series and its forecast."""

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__(opened, control, actions)
        self._forecasting, self._path = Newest(opened.runner, self, "data"), Path()
        self.ahead, self.next = QSpinBox(minimum=1, maximum=1000, value=52, suffix=" rows"), label(role="figure")
        self.plot = Plot("", [("so far", "accent"), ("forecast", "contrast")], dotted=["forecast"], line_width=2)
        self.plot.view.setLabel("bottom", "rows from the last")
        self.notes, form = aside(), form_layout()
        add_row(form, "look ahead", self.ahead, "How far to forecast")
        left = frame(column(label("Forecast", "heading"), form, aside(_NOTE), STRETCH))
        self.arrange(left, column(self.next, self.notes, self.plot, margin=14))
        self.ahead.valueChanged.connect(lambda: self.open_file(self._path))

    def follow(self, project: Project) -> None:
        source = project.data.source
        self.open_file(SOURCES[source].folder.with_suffix(".csv") if source in SOURCES else Path(source))

    def open_file(self, path: Path) -> None:
        self._path, steps = path, self.ahead.value()

        def forecast(predictor: SeriesPredictor) -> tuple[History, Values]:
            return predictor.forecast(predictor.read(str(path)), steps)

        self.ask(self._forecasting, forecast, self._show)

    def _show(self, series: tuple[History, Values]) -> None:
        history, future = series
        past = history.levels[-max(200, 3 * len(future)) :, 0]
        show_text(self.notes, " ".join(history.notes))
        for target in self.opened.project.data.targets[:1]:
            self.next.setText(f"The {history.next_of(target)}: {number_text(future[0], target.std)}")
        self.plot.title.setText(self._path.name)
        self.plot.draw("so far", np.arange(1 - len(past), 1), past)
        self.plot.draw("forecast", np.arange(1, len(future) + 1), future)
