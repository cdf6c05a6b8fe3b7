"""A game that goes on for as long as it is in view, with the network's value for each action."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QWidget

from explorer.core.arrays import Array
from explorer.core.jobs import Call
from explorer.data.games.maze import Maze
from explorer.data.games.rules import rules_of
from explorer.data.schemas import GameSchema
from explorer.runtime.sampling import softmax
from explorer.tasks.reinforcement import AgentSettings
from explorer.tasks.reinforcement.frames import Frame, Player, action_for
from explorer.tasks.reinforcement.ui.screen import Screen
from explorer.widgets.open_project import OpenProject
from explorer.widgets.painted import CENTRE, Painted, draw_box, draw_text
from explorer.widgets.parts import column, label
from explorer.widgets.runner import Newest
from explorer.widgets.theme import fix_height, font
from explorer.widgets.training_control import TrainingControl

if TYPE_CHECKING:
    from explorer.tasks.reinforcement.rollout import Rollout

_FASTEST_FOR_PEOPLE, _FASTEST_WHILE_TRAINING = 12, 25
_PAUSE_MS = 700


class Stage(QWidget):
    """A game that goes on while it is in view."""

    advanced = Signal(object)

    def __init__(self, opened: OpenProject, control: TrainingControl, editable: bool = False) -> None:
        super().__init__()
        self._opened, self._control = opened, control
        self.player = Player.AGENT
        self.held: set[str] = set()
        self.tapped: set[str] = set()
        """Keys pressed since the last action, so that a quick tap is not missed."""
        self._restart, self._rollout = False, lru_cache(maxsize=1)(_rollout)
        self._asking, self._timer = Newest(opened.runner, self), QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self.display, self.values, self.score = Screen(editable), ActionValues(), label(role="heading")
        self.setLayout(column(self.score, self.display, self.values, spacing=6))
        self._timer.timeout.connect(self._advance)

    def hand_to(self, player: Player) -> None:
        self._asking.drop()
        self.player, self._restart = player, True

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start(0)

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _advance(self) -> None:
        project, maze, player = self._control.performing, self._opened.project.drawing.maze, self.player
        if self._asking.job or not isinstance(project.data, GameSchema):
            return
        action = action_for(self.held | self.tapped, project.data.labels) if player is Player.USER else None
        restart, self._restart, self.tapped, self.display.maze = self._restart, False, set(), maze
        job = Call("", lambda: self._rollout(project.data.source, maze).advance(project, player, action, restart))
        self._asking.submit(job, self._show, self._fail)
        limit = _FASTEST_FOR_PEOPLE if player is Player.USER else _FASTEST_WHILE_TRAINING if self._control.job else 1000
        self._pace(1000 // min(limit, rules_of(project.data.source).pace))

    def _pace(self, milliseconds: int) -> None:
        if self._timer.interval() != milliseconds:
            self._timer.setInterval(milliseconds)

    def _show(self, frame: Frame) -> None:
        project, values = self._control.performing, frame.values
        if values is not None and isinstance(project.hparams, AgentSettings) and not project.hparams.is_q_learning:
            values = softmax(values)
        self.display.frame = frame
        self.display.update()
        self.values.display(project.data.labels, values)
        ending = ". Game over" if frame.is_over else ""
        self.score.setText(f"{self.player}: {frame.score:.4g} after {frame.age} moves{ending}")
        if frame.is_over:
            self._pace(_PAUSE_MS)
        self.advanced.emit(frame)

    def _fail(self, message: str) -> None:
        self.display.frame, self.display.hint = None, message
        self.display.update()
        self._pace(_PAUSE_MS)


class ActionValues(Painted):
    """A bar for each action's value. The values differ by little, so the bars run from just below the least."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[str, float]] = []
        fix_height(self, 104)

    def display(self, actions: Sequence[str], values: Array | None) -> None:
        self.bars = [] if values is None else list(zip(actions, np.nan_to_num(values).tolist(), strict=False))
        self.update()

    def draw(self, painter: QPainter) -> None:
        if not self.bars:
            self.draw_hint(painter, "Once it is trained, its value for each action appears here.")
            return
        least, most = (pick(value for _, value in self.bars) for pick in (min, max))
        width, floor = min(110, self.area.width() / len(self.bars)), self.area.height() - 18
        for index, (name, value) in enumerate(self.bars):
            left = (self.area.width() - width * len(self.bars)) / 2 + index * width
            height = (floor - 18) * (1 - 0.85 * (most - value) / max(most - least, 0.05 * abs(most), 1e-6))
            bar = QRectF(left + 5, floor - height, width - 10, height)
            draw_box(painter, bar, "accent" if value == most else "faint", 3)
            draw_text(painter, QRectF(left, floor - height - 17, width, 16), f"{value:.2f}", font(11), align=CENTRE)
            draw_text(painter, QRectF(left, floor + 2, width, 16), name, font(11, value == most), align=CENTRE)


def _rollout(source: str, maze: Maze) -> Rollout:
    from explorer.tasks.reinforcement.rollout import Rollout

    return Rollout(source, maze)
