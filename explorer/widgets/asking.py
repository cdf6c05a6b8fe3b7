"""What the pages for tables and series share: a network to ask, and a file to ask it about."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from explorer.core.errors import refusal_of
from explorer.core.jobs import Call
from explorer.project.project import Project
from explorer.widgets import dialogs
from explorer.widgets.actions import Actions
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import PlayPage
from explorer.widgets.parts import action_button, button, column, frame, label, show_text
from explorer.widgets.runner import Newest
from explorer.widgets.training_control import TrainingControl


class AskingPage[P](PlayPage):
    """A Play page that puts questions to its task's predictor, whose type is `P`."""

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__()
        self.opened, self._control, self._task = opened, control, opened.project.task
        self._asked: Project | None = None
        predictor = self._task.predictor
        assert predictor
        self._predictor = lru_cache(maxsize=1)(lambda project: predictor.get()(project))
        self.trouble, self._weights = label(role="problem", wrap=True), label(role="muted")
        self.train = action_button(actions["new_run"], "primary", text="Train it")
        self.open = button("Predict for a file…", self._choose_file, "file-text")
        for signal in (opened.changed, control.changed, control.progressed):
            signal.connect(self._follow)

    def arrange(self, left: QWidget, *cards: QLayout) -> None:
        side = frame(column(left, self.trouble, self.train, self.open, margin=14))
        centre = column(*(frame(each, "card") for each in cards), self._weights, margin=12)
        self.lay_out(side, frame(centre, "canvas"), sides=(340,))

    def follow(self, project: Project) -> None:
        """Called when there is another network to ask."""
        raise NotImplementedError

    def take_dropped(self, paths: Sequence[Path]) -> bool:
        if self.isVisible():
            self.open_file(paths[0])
        return self.isVisible()

    def open_file(self, path: Path) -> None:
        raise NotImplementedError

    def ask[T](self, lane: Newest, question: Callable[[P], T], done: Callable[[T], object]) -> None:
        def answered(answer: T) -> None:
            show_text(self.trouble, "")
            done(answer)

        if (project := self._asked) and project.is_usable:
            job = Call("", lambda: question(self._predictor(project)))
            lane.submit(job, answered, lambda text: show_text(self.trouble, text))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        project = self._control.playing
        if not self.isVisible() or project is self._asked or project.task is not self._task:
            return
        self._asked, refusal = project, refusal_of(project.require_usable)
        show_text(self.trouble, refusal or "")
        self.train.setVisible(bool(refusal))
        self.open.setVisible(not refusal)
        self._weights.setText(f"Weights: {project.origin}")
        self.follow(project)

    def _choose_file(self) -> None:
        kinds = "Tables (*.csv *.tsv *.xlsx *.xls *.ods);;All files (*)"
        if path := dialogs.choose_file(self, "Predict for a table", kinds):
            self.open_file(path)
