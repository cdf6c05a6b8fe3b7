"""A strip above the pages that leads through a first network, and checks each step."""

from PySide6.QtWidgets import QFrame

from explorer.app.lesson import EXERCISES, exercises_done
from explorer.tasks.classification.ui.asker import Asker
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import button, column, label, row

_FAREWELL = (
    "That is a neural network, built, trained and used.",
    "Try more units or a Convolution, and train again. The Runs list keeps every score.",
)


class Guide(QFrame):
    def __init__(self, opened: OpenProject, asker: Asker) -> None:
        super().__init__()
        self.setProperty("role", "guide")
        self._opened, self._asker = opened, asker
        self.done = 0
        self.count, self.task, self.why = label(role="heading"), label(role="heading", wrap=True), label(wrap=True)
        self.leave = button("Close the guide", self.hide, role="link")
        layout = row(self.count, column(self.task, self.why, spacing=0), self.leave, margin=8, spacing=18)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for signal in (opened.changed, asker.changed):
            signal.connect(self._check)
        self._check()

    def _check(self) -> None:
        if self.done == len(EXERCISES):
            return
        self.done = exercises_done(self._opened.project)
        self.done += self.done == len(EXERCISES) - 1 and self._asker.answer is not None
        task, why = (*(each[:2] for each in EXERCISES), _FAREWELL)[self.done]
        marks = "✓" * self.done + "○" * (len(EXERCISES) - self.done)
        self.count.setText(f"{f'Step {self.done + 1} of {len(EXERCISES)}' if '○' in marks else 'Done'}\n{marks}")
        self.task.setText(task)
        self.why.setText(why)
