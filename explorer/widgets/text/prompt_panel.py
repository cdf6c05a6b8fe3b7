"""What a text network is given: a prompt, a sentence, or a message."""

import random
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit

from explorer.core.jobs import Call
from explorer.data.dataset import NO_DATA
from explorer.data.text.characters import decode
from explorer.project.loading import load_data
from explorer.project.project import Project
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, Pane, button, column, label, named, show_text
from explorer.widgets.runner import Newest
from explorer.widgets.theme import fix_height

Wording = tuple[str, str, str]
"""The field's title, its hint, and the verb on its button. There is no button without a verb."""


class PromptPanel(Pane):
    """A field for a text, with room in `settings` for a form."""

    asked = Signal()
    stopped = Signal()

    def __init__(self, opened: OpenProject, wording: Wording) -> None:
        super().__init__()
        self._opened, self._loading, self.was_used = opened, Newest(opened.runner, self, "data"), False
        (title, hint, verb), self.settings = wording, column()
        self.prompt = named(QPlainTextEdit(placeholderText=hint, tabChangesFocus=True), title)
        self.prompt.setProperty("role", "field")
        fix_height(self.prompt, 130)
        self.go, self.stop = button(verb, self.asked.emit, "play", "primary"), button("Stop", self.stopped.emit, "stop")
        self.sample = button("Try a sample", self.try_sample, "shuffle")
        self.remark = label(role="problem", wrap=True)
        parts = (self.prompt, self.settings, self.go, self.stop, self.sample, self.remark, STRETCH)
        self.setLayout(column(label(title, "heading"), *parts, margin=14))
        self.show_state(busy=False)

    def show_state(self, busy: bool, remark: str = "") -> None:
        self.go.setVisible(not busy and bool(self.go.text()))
        self.stop.setVisible(busy)
        self.sample.setEnabled(self._opened.project.data.source != NO_DATA)
        show_text(self.remark, remark)

    def begin(self) -> None:
        """Shows what the network can do, without waiting to be asked."""
        self.was_used = True
        if self.sample.isHidden() or self.prompt.toPlainText():
            self.asked.emit()
        elif self._opened.project.data.source != NO_DATA:
            self.try_sample()

    def try_sample(self) -> None:
        def fill(text: str) -> None:
            self.prompt.setPlainText(text)
            self.asked.emit()

        self._loading.submit(Call("", partial(_validation_text, self._opened.project)), fill, self._opened.said.emit)


def _validation_text(project: Project) -> str:
    dataset = load_data(project.data.source, project)
    return decode(random.choice(dataset.validation.inputs), dataset.schema.vocabulary)
