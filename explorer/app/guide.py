"""A strip above the pages that leads through a first network, and checks each step."""

from PySide6.QtWidgets import QFrame

from explorer.app.lesson import EXERCISES, exercises_done
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import button, column, label, row

_FAREWELL = (
    "That is a neural network, built, trained and used.",
    "Try more units or a Convolution, and train again. The Runs list keeps every score.",
)


class Guide(QFrame):
    def __init__(self, opened: OpenProject) -> None:
        super().__init__()
        self.setProperty("role", "guide")
        self._opened = opened
        self.done = 0
        self.count, self.task, self.why = label(role="heading"), label(role="heading", wrap=True), label(wrap=True)
        self.leave = button("Close the guide", self.hide, role="link")
        layout = row(self.count, column(self.task, self.why, spacing=0), self.leave, margin=8, spacing=18)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        opened.changed.connect(self.check)
        self.check()

    def check(self, has_predicted: bool = False) -> None:
        if self.done == len(EXERCISES):
            return
        self.done = exercises_done(self._opened.project)
        if has_predicted and self.done == len(EXERCISES) - 1:
            self.done += 1
        task, why = (*(each[:2] for each in EXERCISES), _FAREWELL)[self.done]
        marks = "✓" * self.done + "○" * (len(EXERCISES) - self.done)
        self.count.setText(f"{f'Step {self.done + 1} of {len(EXERCISES)}' if '○' in marks else 'Done'}\n{marks}")
        self.task.setText(task)
        self.why.setText(why)
