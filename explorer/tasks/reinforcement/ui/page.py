"""The Play page of an agent."""

import random
from collections import defaultdict
from dataclasses import replace
from functools import partial
from statistics import fmean

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QRadioButton

from explorer.data.games.maze import MAZE, Maze, random_maze
from explorer.tasks.reinforcement import AgentSettings
from explorer.tasks.reinforcement.frames import Frame, Player, action_for
from explorer.tasks.reinforcement.ui.stage import Stage
from explorer.widgets.actions import Actions
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import PlayPage
from explorer.widgets.parts import STRETCH, action_button, aside, button, column, frame, label, named, row, show_text
from explorer.widgets.picture_grid import Panels
from explorer.widgets.settings_form import SettingsForm
from explorer.widgets.table import Table
from explorer.widgets.theme import fix_height
from explorer.widgets.training_control import TrainingControl

_Key = Qt.Key
_KEYS: dict[int, str] = {
    _Key.Key_Up: "up",
    _Key.Key_Down: "down",
    _Key.Key_Left: "left",
    _Key.Key_Right: "right",
    _Key.Key_Space: "fire",
    **{_Key.Key_0 + digit: str(digit) for digit in range(1, 10)},
}
_HOW_TO_EDIT = "Click or drag to build walls and take them away. Drag S or G to move it."


class AgentPage(PlayPage):
    """The Play page of an agent."""

    shows_training = True

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__()
        self._opened, self._control = opened, control
        self.scores: dict[Player, list[float]] = defaultdict(list)
        self._scored: tuple[object, object] = (None, None)
        self.stage = Stage(opened, control, editable=True)
        self.layers = Panels(4, hint="Once it is trained, each layer's values appear here.")
        self.players = {player: QRadioButton(player) for player in Player}
        self.table = named(Table({"Player": 0, "Games": 52, "Mean": 56, "Best": 52}, 1), "Scores")
        fix_height(self.table, 100)
        self.keys, self.weights, self.trouble = (aside(), label(role="muted"), label(role="problem", wrap=True))
        self.hparams = SettingsForm(AgentSettings)
        self.hparams.more.hide()
        self.shuffle = button("Another maze", lambda: self._redraw(random_maze(random.Random())), "shuffle")
        self._maze_tools = frame(column(label("Maze", "heading"), aside(_HOW_TO_EDIT), self.shuffle))
        self.train = action_button(actions["new_run"], "primary", text="Train")
        playing = (label("Who plays", "heading"), row(*self.players.values()), self.keys, self.table, self._maze_tools)
        controls = row(action_button(actions["continue"]), action_button(actions["stop"]))
        left = frame(column(*playing, self.trouble, STRETCH, self.hparams, self.train, controls, margin=14))
        centre = frame(column(frame(column(self.stage, margin=12), "card"), self.weights, margin=12), "canvas")
        right = frame(column(label("Look inside", "heading"), self.layers, margin=14))
        self.lay_out(left, centre, right, sides=(300, 300))
        self.setAccessibleName("The game")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.players[Player.AGENT].setChecked(True)
        for player, choice in self.players.items():
            choice.clicked.connect(partial(self._hand_to, player))
        self.stage.advanced.connect(self._note)
        self.stage.display.redrawn.connect(self._redraw)
        self.hparams.edited.connect(control.change_setting)
        for signal in (opened.changed, control.changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (key := _KEYS.get(event.key())):
            event.ignore()
        elif not event.isAutoRepeat():
            if self.stage.player is not Player.USER:
                self.players[Player.USER].click()
            self.stage.held.add(key)
            self.stage.tapped.add(key)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self.stage.held.discard(_KEYS.get(event.key(), ""))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.stage.held.clear()

    def _hand_to(self, player: Player) -> None:
        self.stage.hand_to(player)
        self.setFocus()

    def _redraw(self, maze: Maze) -> None:
        self._control.stop_and_wait()
        drawing = replace(self._opened.project.drawing, maze=maze)
        self._opened.edit("Change the maze", lambda project: replace(project, drawing=drawing, trained=None))
        self._control.start_afresh()

    def _note(self, shown: Frame) -> None:
        self.layers.display(shown.layers)
        self.weights.setText(f"Weights: {self._control.performing.origin}")
        if shown.is_over:
            self.scores[self.stage.player].append(shown.score)
            self.table.viewport().update()

    def _cells(self, index: int) -> tuple[str, ...]:
        player = list(Player)[index]
        scores = self.scores[player]
        return player, str(len(scores)), *(f"{figure(scores):.4g}" if scores else "" for figure in (fmean, max))

    def _refresh(self) -> None:
        project = self._opened.project
        if not isinstance(project.hparams, AgentSettings):  # the project has turned to another task
            return
        game, actions = (project.data.source, project.drawing.maze), project.data.labels
        if game != self._scored[0]:
            self.scores.clear()
        if project.trained is not self._scored[1]:
            self.scores[Player.AGENT].clear()
        self._scored = game, project.trained
        self.table.display(len(Player), self._cells)
        if "left" in actions or "up" in actions:
            keys = "the arrow keys and Space" if "fire" in actions else "the arrow keys"
        else:
            keys = f"the keys 1 to {min(9, len(actions))}"
        waits = " The game waits for each key." if action_for((), actions) is None else ""
        self.keys.setText(f"Take over with {keys}.{waits}")
        self._maze_tools.setVisible(project.data.source == MAZE)
        self.hparams.display(project.hparams)
        self.hparams.show_only({*AgentSettings.live} & {*project.hparams.names_for(project.plan)})
        show_text(self.trouble, "" if self._control.job else self._control.refusal or self._control.failure)
