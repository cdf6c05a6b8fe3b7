"""The Play page of a text network."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication

from explorer.core.errors import UserError, refusal_of
from explorer.core.jobs import Call
from explorer.data.dataset import Kind
from explorer.data.text.characters import shown
from explorer.project.project import Project
from explorer.widgets.actions import Actions, Command
from explorer.widgets.bars import Bars
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, action_button, allow, column, frame, label, row
from explorer.widgets.play_page import PlayPage
from explorer.widgets.runner import Newest
from explorer.widgets.text.inside import TextInside
from explorer.widgets.text.inspection import Inspection, Question
from explorer.widgets.text.prompt_panel import PromptPanel
from explorer.widgets.text.tinted import TintedText
from explorer.widgets.text.writing import Write, readable
from explorer.widgets.theme import fix_height
from explorer.widgets.training_control import TrainingControl

if TYPE_CHECKING:
    from explorer.widgets.text.inspecting import Student

_STREAM_MS = 40
_QUOTED = 24
"""How many characters the heading of the bars quotes."""


class TextPage(PlayPage):
    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions, kind: Kind) -> None:
        super().__init__()
        self._opened, self._control, self._kind = opened, control, kind
        self.writing, self._studying = Newest(opened.runner, self, "writing"), Newest(opened.runner, self)
        self.inspection: Inspection | None = None
        self._job: Write | None = None
        self._author: Project | None = None
        """The network that the text on show came from."""
        self._place = 0
        self._student = lru_cache(maxsize=1)(_student)
        self._stream = QTimer(self, interval=_STREAM_MS)

        self.input, self.text = PromptPanel(opened, kind), TintedText()
        self.inside = TextInside(writes=kind is not Kind.MESSAGES)
        self.bars, self.question = Bars(most=8), label(role="heading")
        fix_height(self.bars, 176)
        self.legend, self.weights = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.train = action_button(actions["new_run"], "primary", text="Train it")
        cards = (
            column(self.text, row(self.train, STRETCH), self.legend, margin=12),
            column(self.question, self.bars, margin=12, spacing=4),
        )
        centre = column(*(frame(each, "card") for each in cards), self.weights, margin=12)
        centre.setStretch(0, 1)
        self.lay_out(self.input, frame(centre, "canvas"), self.inside, sides=(270, 420))

        self.input.asked.connect(self.ask)
        self.input.stopped.connect(self.stop)
        self._stream.timeout.connect(self._show_letters)
        self.text.picked.connect(self.look_at)
        self.inside.layer_changed.connect(lambda: self.look_at(self._place))
        self.inside.tint_changed.connect(self._paint)
        for signal in (opened.changed, control.changed, control.progressed):
            signal.connect(self._refresh)
        self._show_inspection(None)

    def commands(self) -> dict[str, Command]:
        return {"write": Command(self.ask, refusal_of(self._control.playing.require_usable))}

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self.input.prompt.setFocus()

    def ask(self) -> None:
        if focused := QApplication.focusWidget():  # a setting that was typed but not entered counts
            focused.clearFocus()
            focused.setFocus()
        project, prompt = self._control.playing, self.input.prompt.toPlainText()
        try:
            if self._kind is Kind.MESSAGES:
                self._classify(project, *readable(project, prompt))
            else:
                self._write(Write(project, prompt, self.input.sampling))
        except UserError as error:
            self.input.show_state(busy=False, remark=str(error))

    def stop(self) -> None:
        if self.writing.job:
            self.writing.job.stop()

    def look_at(self, place: int) -> None:
        if not (project := self._author) or self.writing.job or (self._kind is Kind.MESSAGES and not self.text.text):
            return
        self._place = max(1, place) if self._kind is Kind.MESSAGES else place
        self.text.mark(self._place)
        sentence = self._job.prompt if self._job and self._kind is Kind.PAIRS else ""
        question = Question(self.text.text, self._place, sentence, self.inside.step.key if self.inside.step else None)
        job = Call("", lambda: self._student(project)(question))
        self._studying.submit(job, self._show_inspection, self._opened.said.emit)

    def _classify(self, project: Project, text: str, remark: str) -> None:
        self._begin(project, text)
        self.input.show_state(busy=False, remark=remark)
        if text:
            self.look_at(len(text))
        else:
            self._show_inspection(None)

    def _write(self, job: Write) -> None:
        self._job = job
        self.writing.submit(job, lambda _: self._written(""), self._written)
        self._begin(job.project, "")
        self._show_inspection(None)
        self.input.show_state(busy=True, remark=job.remark)
        self._stream.start()

    def _begin(self, project: Project, text: str) -> None:
        self._studying.drop()
        self._place = 0
        self.text.display(text)
        if project is not self._author:
            self._author = None  # so that listing the layers asks nothing of the network before
            self.inside.list_layers(project)
            self._author = project
        self._refresh()

    def _forget(self) -> None:
        self._studying.drop()
        self._author = self._job = None
        self.text.display("")
        self._show_inspection(None)

    @property
    def _lead(self) -> str:
        return self._job.prompt if self._job and self._kind is Kind.TEXT else ""

    def _show_letters(self) -> None:
        if self._job:
            self.text.display(self._lead + "".join(letter.character for letter in self._job.letters[:]))

    def _written(self, trouble: str) -> None:
        self._stream.stop()
        self._show_letters()
        self.input.show_state(busy=False, remark=trouble or (self._job.remark if self._job else ""))
        self._refresh()
        self.look_at(len(self.text.text))

    def _show_inspection(self, inspection: Inspection | None) -> None:
        self.inspection = inspection
        self.inside.display(inspection, self._opened.document.name)
        if self._kind is Kind.MESSAGES:
            self._show_class(inspection)
        else:
            self._show_next_character(inspection)

    def _show_class(self, inspection: Inspection | None) -> None:
        if inspection:
            self.bars.display(inspection.labels, inspection.probabilities)
            self.question.setText(f"Prediction: {inspection.labels[np.argmax(inspection.probabilities)]}")
        else:
            labels = self._opened.project.data.labels
            self.bars.display(labels, [0] * len(labels))
            self.question.setText("Prediction")

    def _show_next_character(self, inspection: Inspection | None) -> None:
        if not inspection:
            self.bars.display([], [])
            self.question.setText("The next character")
            return
        self.bars.display(list(map(shown, inspection.labels)), inspection.probabilities)
        read = self.text.text[: self._place]
        quoted = "…" * (len(read) > _QUOTED) + "".join(each if each == " " else shown(each) for each in read[-_QUOTED:])
        self.question.setText(f"What it expects after “{quoted}”" if read else "What it expects first")

    def _doubt_at(self, place: int) -> float:
        letters, index = self._job.letters if self._job else [], place - len(self._lead)
        return -0.7 * (1 - letters[index].confidence) ** 2 if 0 <= index < len(letters) else 0

    def _paint(self) -> None:
        self.text.paint_with(self.inside.tint or self._doubt_at)
        self.legend.setText(f"{self.inside.legend} Click one to look at it." if self.text.text else "")

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        project = self._control.playing
        refusal = refusal_of(project.require_usable) or ""
        if refusal and self._control.job:
            refusal = "It predicts once the run has been validated."
        invitation = "Writing…" if self.writing.job else "Give it something to read, on the left."
        self.text.setPlaceholderText(refusal or invitation)
        self.train.setVisible(bool(refusal) and not self._control.job)
        allow(self.input.go, refusal)
        if refusal and self._author and not self.writing.job:
            self._forget()
        if not self._author:
            self.inside.list_layers(project)
        self.weights.setText(f"Weights: {(self._author or project).origin}")
        if refusal or project.data.kind is not self._kind or self.writing.job:
            return
        if self._kind is Kind.MESSAGES and self._author and self._author is not project:
            self.ask()
        elif not self._author and not self.input.was_used:
            self.input.begin()


def _student(project: Project) -> Student:
    from explorer.widgets.text.inspecting import Student

    return Student(project)
