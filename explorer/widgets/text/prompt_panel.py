"""What a text network is given: a prompt and how to write on, a sentence, or a message."""

import random
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSpinBox

from explorer.core.errors import UserError
from explorer.core.jobs import Call
from explorer.data.dataset import NO_DATA, Kind
from explorer.data.text.characters import decode
from explorer.project.loading import load_data
from explorer.project.project import Project
from explorer.runtime.sampling import Sampling
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, button, column, label, named, show_text
from explorer.widgets.runner import Newest
from explorer.widgets.settings_form import SettingsForm
from explorer.widgets.theme import fix_height

_LONGEST = 20_000
"""The command line writes more."""
_WORDING = {
    Kind.TEXT: ("Prompt", "How the text should begin. It may be empty.", "Write"),
    Kind.PAIRS: ("Sentence", "Type what it should translate.", "Translate"),
    Kind.MESSAGES: ("Message", "Type a message. The prediction follows as you go.", ""),
}


class PromptPanel(QFrame):
    asked = Signal()
    stopped = Signal()

    def __init__(self, opened: OpenProject, kind: Kind) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._opened, self._kind, self._sampling_job = opened, kind, Newest(opened.runner, self, "data")
        title, hint, verb = _WORDING[kind]
        self.sampling, self.was_used = Sampling(), False
        self.prompt = named(QPlainTextEdit(placeholderText=hint, tabChangesFocus=True), title)
        self.prompt.setProperty("role", "field")
        fix_height(self.prompt, 130)
        self.form = SettingsForm(Sampling)
        self.go, self.stop = button(verb, self.asked.emit, "play", "primary"), button("Stop", self.stopped.emit, "stop")
        self.sample = button("Try a sample", self.try_sample, "shuffle")
        self.remark = label(role="problem", wrap=True)
        parts = (self.prompt, self.form, self.go, self.stop, self.sample, self.remark, STRETCH)
        self.setLayout(column(label(title, "heading"), *parts, margin=14))

        length = self.form.editors["length"]
        assert isinstance(length, QSpinBox)
        length.setMaximum(_LONGEST)
        self.form.display(self.sampling)
        self.form.setVisible(kind is Kind.TEXT)
        self.sample.setVisible(kind is not Kind.TEXT)
        self.form.edited.connect(self._edit)
        self.prompt.installEventFilter(self)
        if kind is Kind.MESSAGES:
            self.prompt.textChanged.connect(self.asked)
        self.show_state(busy=False)

    def show_state(self, busy: bool, remark: str = "") -> None:
        self.go.setVisible(not busy and self._kind is not Kind.MESSAGES)
        self.stop.setVisible(busy)
        self.sample.setEnabled(self._opened.project.data.source != NO_DATA)
        show_text(self.remark, remark)

    def begin(self) -> None:
        """Shows what the network can do, without waiting to be asked."""
        self.was_used = True
        if self._kind is Kind.TEXT or self.prompt.toPlainText():
            self.asked.emit()
        elif self._opened.project.data.source != NO_DATA:
            self.try_sample()

    def try_sample(self) -> None:
        def fill(text: str) -> None:
            self.prompt.setPlainText(text)
            self.asked.emit()

        self._sampling_job.submit(Call("", partial(_held_out_text, self._opened.project)), fill, self._opened.said.emit)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A sentence has one line, so Enter translates it."""
        is_enter = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self._kind is Kind.PAIRS and event.type() == QEvent.Type.KeyPress:
            self.asked.emit()
            return True
        return False

    def _edit(self, name: str, value: object) -> None:
        try:
            self.sampling = self.sampling.changed(**{name: value})
        except UserError as error:
            self._opened.said.emit(str(error))
        self.form.display(self.sampling)


def _held_out_text(project: Project) -> str:
    dataset = load_data(project.data.source, project)
    return decode(random.choice(dataset.validation.inputs), dataset.schema.vocabulary)
