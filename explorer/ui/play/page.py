"""The Play page."""

from __future__ import annotations

import random
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent

from explorer.data import sources
from explorer.data.dataset import NO_DATA
from explorer.data.pictures import open_picture
from explorer.engine.jobs import Call
from explorer.engine.opening import entry_with_weights
from explorer.errors import UserError
from explorer.project.project import Project, project_of
from explorer.training.run import Best
from explorer.ui import dialogs
from explorer.ui.actions import Actions
from explorer.ui.open_project import OpenProject
from explorer.ui.play.bars import MOST_BARS, Bars
from explorer.ui.play.pad import SIDE, Pad
from explorer.ui.runner import Newest
from explorer.ui.train.control import TrainingControl
from explorer.ui.widgets.parts import STRETCH, Page, action_button, button, column, frame, label, row
from explorer.ui.widgets.picture_grid import PictureGrid, Tile
from explorer.wording import share_text

if TYPE_CHECKING:
    from explorer.engine.predicting import Answer, Predictor

_FRAMING_NOTES = {
    "symbol": "Your picture is cropped to the strokes, centred and scaled, like the ones that it learnt from.",
    "object": "Your picture is cropped to the object and set on black, like the ones that it learnt from.",
    "photo": "The middle of your picture, at the size of the ones that it learnt from.",
}


class PlayPage(Page):
    asked = Signal()

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__()
        self._opened, self._control = opened, control
        self._live: tuple[Best, Project] | None = None
        self._asking, self._reading = Newest(opened.runner, self), Newest(opened.runner, self)
        self._stale = False
        self._predictor = lru_cache(maxsize=1)(_predictor)
        self.pad, self.bars = Pad(), Bars()
        self.answer, self.remark = label(role="answer"), label(role="muted", wrap=True)
        self.train = action_button(actions["new_run"], "primary", text="Train it")
        self.pretrained = action_button(actions["pretrained"])
        self.seen = PictureGrid(1, height=200, hint="Nothing yet.")
        self._framing, self.weights = label(role="muted", wrap=True), label(wrap=True)
        self.sample = button("Try a sample", self._try_sample, "shuffle")
        for text in (self.answer, self.remark):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.answer.setMinimumSize(10, 60)

        sources_row = row(button("Clear", self.pad.clear, "eraser"), self.sample)
        opener = action_button(actions["open_picture"], text="Open a picture…")
        left = column(label("Input", "heading"), self.pad, sources_row, opener, STRETCH, margin=14)
        card = column(
            STRETCH,
            self.answer,
            self.remark,
            row(STRETCH, self.pretrained, self.train, STRETCH),
            10,
            self.bars,
            STRETCH,
            margin=24,
        )
        card.setStretchFactor(self.bars, 20)
        centre = column(frame(card, "card"), margin=12)
        right = column(
            *(label("What the network sees", "heading"), self.seen, self._framing),
            *(10, label("Weights", "heading"), self.weights, STRETCH),
            margin=14,
        )
        self.lay_out(frame(left), frame(centre, "canvas"), frame(right), sides=(SIDE + 28, 296))

        for signal in (self.pad.changed, opened.changed, control.changed):
            signal.connect(self._ask)
        control.progressed.connect(self._follow_run)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def choose_picture(self) -> None:
        kinds = "Pictures (*.png *.jpg *.jpeg *.bmp *.gif *.webp *.tif *.tiff);;All files (*)"
        if path := dialogs.choose_file(self, "Ask about a picture", kinds):
            self.ask_about(path)

    def ask_about(self, path: Path) -> None:
        self._reading.submit(Call("", lambda: open_picture(path)), self.pad.show_picture, self._opened.said.emit)
        self.asked.emit()

    def _try_sample(self) -> None:
        source = self._project().data.source
        self._reading.submit(Call("", lambda: _held_out_picture(source)), self.pad.show_picture, self._opened.said.emit)

    def _project(self) -> Project:
        """While a run is under way, that run's network with its best weights so far."""
        run = self._control.job.latest if self._control.job else None
        if not run or not run.best:
            return self._opened.project
        if not self._live or self._live[0] is not run.best:
            self._live = run.best, project_of(run)
        return self._live[1]

    def _follow_run(self) -> None:
        job = self._control.job
        if job and job.latest.best and not (self._live and self._live[0] is job.latest.best):
            self._ask()

    def _ask(self) -> None:
        """One question at a time. What changes meanwhile is asked about next, so drawing never queues up."""
        self._stale = True
        if not self.isVisible() or self._asking.job:
            return
        self._stale = False
        project, picture = self._project(), self.pad.picture
        self.train.hide()
        self.pretrained.hide()
        self.sample.setVisible(project.data.source != NO_DATA)
        try:
            learnt = project.require_usable()
        except UserError as error:
            self.weights.setText("None yet.")
            self.train.setVisible(not self._control.job)
            self.pretrained.setVisible(bool(entry_with_weights(project)) and not project.learnt)
            self._show_nothing("It answers once the run has been validated." if self._control.job else str(error))
            return
        self.weights.setText(learnt.origin + (", still training" if project is not self._opened.project else ""))
        self._framing.setText(_FRAMING_NOTES[learnt.preprocessing.framing])
        if picture:
            self._asking.submit(Call("", lambda: self._predictor(project)(picture)), self._show, self._show_nothing)
        else:
            self._show_nothing("Draw something, drop a picture, or try a sample.")

    def _show(self, answer: Answer) -> None:
        others = [f"{name}: {other.verdict}" for name, other in answer.others.items()]
        self.answer.setText(answer.label)
        self.remark.setText("\n".join([f"{share_text(max(answer.probabilities))} sure", *others]))
        self.bars.display(answer.labels, answer.probabilities)
        self.seen.display([Tile(answer.seen)])
        self._catch_up()

    def _show_nothing(self, reason: str) -> None:
        labels = self._project().data.labels
        labels = labels if len(labels) <= MOST_BARS else ()
        self.answer.setText("?")
        self.remark.setText(reason)
        self.bars.display(labels, [0] * len(labels))
        self.seen.display([])
        self._catch_up()

    def _catch_up(self) -> None:
        if self._stale:
            self._ask()


def _predictor(project: Project) -> Predictor:
    from explorer.engine.predicting import Predictor

    return Predictor(project)


def _held_out_picture(source: str) -> Image.Image:
    pixels = random.choice(sources.load(source).validation.images)
    return Image.fromarray(pixels[0] if len(pixels) == 1 else np.moveaxis(pixels, 0, 2))
