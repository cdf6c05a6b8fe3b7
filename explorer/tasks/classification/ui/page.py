"""The Play page."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent

from explorer.data.images.recordings import Recordings
from explorer.project.interpretation import explanation
from explorer.project.project import Project
from explorer.tasks.classification import game
from explorer.tasks.classification.ui.answer_view import AnswerView
from explorer.tasks.classification.ui.asker import Asker
from explorer.tasks.classification.ui.game_view import GameView
from explorer.tasks.classification.ui.input_panel import WATCHABLE, InputPanel
from explorer.tasks.classification.ui.inside import Inside
from explorer.tasks.classification.ui.square import SIDE
from explorer.tools.teaching.ui.teach_view import TeachView
from explorer.tools.teaching.ui.teacher import Teacher
from explorer.widgets.actions import Actions, Command
from explorer.widgets.feed import Feed
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import PlayPage
from explorer.widgets.parts import Grow, action_button, aside, column, frame, row, show_text, tabs
from explorer.widgets.training_control import TrainingControl


class PicturePage(PlayPage):
    """The Play page of an image classifier."""

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__()
        self._opened = opened
        self._explanation = lru_cache(maxsize=1)(explanation)  # it is wanted for every frame
        self.feed = Feed(self)
        self.asker, self.teacher = Asker(opened, control, self.feed), Teacher(opened, self.feed)
        self.input, self.inside = InputPanel(opened, self.feed), Inside(self.asker)
        self.answer, self.game = AnswerView(self.asker, actions), GameView(self.asker, self.feed)
        self.teach_view = TeachView(opened, control, self.teacher)
        self.modes = tabs({"Prediction": self.answer, "Rock, paper, scissors": self.game, "Teach": self.teach_view})
        self.modes.setCurrentWidget(self.answer if game.refusal(opened.project.data.labels) else self.game)
        self.weights = aside()
        self.preparation = aside()
        self.change = action_button(actions["interpret"], text="Change…")
        footer = row(Grow(column(self.weights, self.preparation, spacing=2)), self.change)
        centre = column(Grow(frame(column(self.modes, margin=6), "card")), footer, margin=12)
        self.lay_out(self.input, frame(centre, "canvas"), self.inside, sides=(SIDE + 28, 310))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self.asker.changed.connect(self._refresh)
        opened.changed.connect(self._offer_game)
        self._offer_game()
        self.teach_view.previewed.connect(self._preview)
        self.teach_view.base_wanted.connect(self.base_wanted)
        self.input.used.connect(self.wanted)

    def global_commands(self) -> dict[str, Command]:
        return {"open_picture": Command(self.input.choose_file), "camera": Command(self.input.toggle_camera)}

    def take_dropped(self, paths: Sequence[Path]) -> bool:
        if paths[0].is_dir() and self.teach_view.isVisible():
            self.teach_view.import_folders(paths[0])
        elif paths[0].suffix.lower() in WATCHABLE or (paths[0].is_dir() and self.isVisible()):
            self.input.open(paths)
        else:
            return False
        return True

    def teach(self, recordings: Recordings | None) -> None:
        self.modes.setCurrentWidget(self.teach_view)
        if recordings and recordings.count:
            self.teacher.edit("Bring the samples", lambda _: recordings)

    @property
    def pending(self) -> int:
        return len(self.teacher.take)

    def with_pending(self, project: Project) -> Project:
        teacher = self.teacher
        if not teacher.recording or not teacher.take:
            return project
        return replace(project, recordings=teacher.recordings.with_take(teacher.recording, teacher.take))

    def finish(self) -> None:
        self.teacher.stop_recording()

    def stop(self) -> None:
        self.feed.stop()
        self.teacher.teaching.drop()

    def showEvent(self, event: QShowEvent) -> None:
        self.asker.awake = True
        self.asker.ask()
        self.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.asker.awake = False
        if self.feed.is_live:
            self.feed.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():
            return
        if (name := self._class_for(event)) is not None:
            self.teacher.start_recording(name)
        elif event.key() == Qt.Key.Key_Space and self.game.isVisible():
            self.game.play.click()
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and self._class_for(event) is not None:
            self.teacher.stop_recording()

    def _class_for(self, event: QKeyEvent) -> str | None:
        names, index = self.teacher.recordings.names[:9], event.key() - Qt.Key.Key_1
        return names[index] if self.teach_view.isVisible() and 0 <= index < len(names) else None

    def _preview(self, picture: Image.Image) -> None:
        """A click on a sample selects it. It must not take a running camera away."""
        if not self.feed.is_live:
            self.input.show_picture(picture)

    def _offer_game(self) -> None:
        knows_a_move = any(label.lower() in game.BEATS for label in self._opened.project.data.labels)
        self.modes.setTabVisible(self.modes.indexOf(self.game), knows_a_move)

    def _refresh(self) -> None:
        project, pace = self.asker.project, self.asker.pace
        self.teach_view.show_verdict(self.asker.answer.verdict if self.asker.answer else "")
        if self.asker.answer:
            self.predicted.emit()
        self.weights.setText(f"Weights: {project.origin}" + ", still training" * (project is not self._opened.project))
        lines = self._explanation(project) if project.trained and project.trained.run is None else []
        show_text(self.preparation, "\n".join(lines))
        self.change.setVisible(bool(lines))
        self.input.rate.setText(f"{pace[0]:.0f} frames/s · {1000 * pace[1]:.0f} ms" if pace else "")
