"""What the Play pages of the text tasks share."""

from functools import lru_cache
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication

from explorer.core.errors import UserError, refusal_of
from explorer.core.jobs import Call
from explorer.core.lazy import Lazy
from explorer.project.project import Project
from explorer.project.text.inspection import Inspection, Probe
from explorer.widgets.actions import Actions, Command
from explorer.widgets.bars import Bars
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import PlayPage
from explorer.widgets.parts import STRETCH, Grow, action_button, allow, aside, column, frame, label, row
from explorer.widgets.runner import Newest
from explorer.widgets.text.inside import TextInside
from explorer.widgets.text.prompt_panel import PromptPanel, Wording
from explorer.widgets.text.tinted import TintedText
from explorer.widgets.theme import fix_height
from explorer.widgets.training_control import TrainingControl

if TYPE_CHECKING:
    from explorer.project.text.inspector import TextInspector


class TextPage(PlayPage):
    """A prompt, the network's text with its prediction at the selected character, and a look inside."""

    inspector: Lazy[type[TextInspector]]
    wording: Wording
    writes = False

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__()
        self._opened, self._control, self._task = opened, control, opened.project.task
        self.writing, self._inspecting = Newest(opened.runner, self, "writing"), Newest(opened.runner, self)
        self.inspection: Inspection | None = None
        self._author: Project | None = None
        """The network that the text on show came from."""
        self._place = 0
        self._inspector_of = lru_cache(maxsize=1)(lambda project: self.inspector.get()(project))

        self.input, self.text, self.inside = PromptPanel(opened, self.wording), TintedText(), TextInside(self.writes)
        self.bars, self.question = Bars(most=8), label(role="heading")
        fix_height(self.bars, 176)
        self.legend, self.weights = aside(), aside()
        self.train = action_button(actions["new_run"], "primary", text="Train it")
        text = frame(column(self.text, row(self.train, STRETCH), self.legend, margin=12), "card")
        prediction = frame(column(self.question, self.bars, margin=12, spacing=4), "card")
        centre = column(Grow(text), prediction, self.weights, margin=12)
        self.lay_out(self.input, frame(centre, "canvas"), self.inside, sides=(270, 420))

        self.input.asked.connect(self.ask)
        self.input.stopped.connect(self.stop)
        self.text.picked.connect(self.look_at)
        self.inside.layer_changed.connect(lambda: self.look_at(self._place))
        self.inside.tint_changed.connect(self._paint)
        for signal in (opened.changed, control.changed, control.progressed):
            signal.connect(self._refresh)
        self.setup()
        self._show_inspection(None)

    def setup(self) -> None:
        """Adds what is the task's own to the page."""

    def commands(self) -> dict[str, Command]:
        return {"write": Command(self.ask, refusal_of(self._control.playing.require_usable))}

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self.input.prompt.setFocus()

    def ask(self) -> None:
        """Gives the prompt to the network."""
        if focused := QApplication.focusWidget():  # a setting that was typed but not entered counts
            focused.clearFocus()
            focused.setFocus()
        try:
            if self._control.playing.task is not self._task:
                raise UserError("The run under way is for another task.")
            self._submit(self._control.playing, self.input.prompt.toPlainText())
        except UserError as error:
            self.input.show_state(busy=False, remark=str(error))

    def stop(self) -> None:
        if self.writing.job:
            self.writing.job.stop()

    def look_at(self, place: int) -> None:
        """Inspects the network after it has read that many characters."""
        if not (project := self._author) or self.writing.job:
            return
        self._place = place
        self.text.mark(place)
        probe = Probe(self.text.text, place, self._sentence(), self.inside.step.key if self.inside.step else None)
        job = Call("", lambda: self._inspector_of(project)(probe))
        self._inspecting.submit(job, self._show_inspection, self._opened.said.emit)

    def _submit(self, project: Project, prompt: str) -> None:
        raise NotImplementedError

    def _show_prediction(self, inspection: Inspection | None) -> None:
        raise NotImplementedError

    def _sentence(self) -> str:
        """What an encoder reads."""
        return ""

    def _doubt_at(self, place: int) -> float:
        return 0

    def _follow(self, project: Project) -> None:
        """Called while the page is on show and the network can predict."""
        if not self._author and not self.input.was_used:
            self.input.begin()

    def _begin(self, project: Project, text: str) -> None:
        self._inspecting.drop()
        self._place = 0
        self.text.display(text)
        if project is not self._author:
            self._author = None  # so that listing the layers asks nothing of the network before
            self.inside.list_layers(project)
            self._author = project
        self._refresh()

    def _forget(self) -> None:
        self._inspecting.drop()
        self._author = None
        self.text.display("")
        self._show_inspection(None)

    def _show_inspection(self, inspection: Inspection | None) -> None:
        self.inspection = inspection
        self.inside.display(inspection, self._opened.document.name)
        self._show_prediction(inspection)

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
        if not refusal and project.task is self._task and not self.writing.job:
            self._follow(project)
