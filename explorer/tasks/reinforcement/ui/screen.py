"""A game's picture or, for a maze, its cells with their worth and the best move from each."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy

from explorer.data.games.maze import FLOOR, GOAL, MOVES, SIDE, START, WALL, Cell, Maze
from explorer.tasks.reinforcement.frames import Frame
from explorer.widgets.painted import CENTRE, Painted, draw_arrow, draw_box, draw_picture, draw_text, outline, to_image
from explorer.widgets.theme import blend, font

_FEWEST_PIXELS_FOR_NUMBERS = 44
_CELLS = [divmod(at, SIDE) for at in range(SIDE * SIDE)]


class Screen(Painted):
    """A game's picture, or a maze that may be edited."""

    redrawn = Signal(object)
    """The maze, after a drag."""

    def __init__(self, editable: bool) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self.maze, self.hint = Maze(), "Starting the game…"
        self._editable = editable
        self._drawing: tuple[str, Maze] | None = None
        """What a drag puts down, and the maze so far."""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def box_of(self, cell: Cell) -> QRectF:
        side = min(self.area.width(), self.area.height()) / SIDE
        corner = self.area.center() + QPointF(cell[1] - SIDE / 2, cell[0] - SIDE / 2) * side
        return QRectF(corner.x(), corner.y(), side - 1.5, side - 1.5)

    def draw(self, painter: QPainter) -> None:
        if not self.frame:
            self.draw_hint(painter, self.hint)
        elif self.frame.picture is not None:
            shown = draw_picture(painter, self.area.adjusted(2, 2, -2, -2), to_image(self.frame.picture))
            outline(painter, "faint", 2)
            painter.drawRect(shown)
        else:
            self._draw_maze(painter, self._drawing[1] if self._drawing else self.maze, self.frame)

    def _draw_maze(self, painter: QPainter, maze: Maze, frame: Frame) -> None:
        table = None if frame.table is None else np.nan_to_num(frame.table)
        floor = [cell for cell in _CELLS if maze[cell] in (FLOOR, START)]
        worths = {} if table is None else {cell: float(table[cell].max()) for cell in floor}
        largest = max([1, *map(abs, worths.values())])
        for cell in _CELLS:
            box, worth = self.box_of(cell), worths.get(cell, 0)
            heat = blend("canvas", "contrast" if worth > 0 else "accent", 0.8 * abs(worth) / largest)
            draw_box(painter, box, {WALL: "muted", GOAL: "good"}.get(maze[cell], heat), 3)
            if maze[cell] in (START, GOAL):
                role, corner = ("on_accent", CENTRE) if maze[cell] == GOAL else ("text", Qt.AlignmentFlag.AlignTop)
                draw_text(painter, box.adjusted(3, 1, -3, 0), maze[cell], font(12, bold=True), role, corner)
            if table is not None and cell in worths:
                self._draw_move(painter, box, list(MOVES.values())[table[cell].argmax()], worth)
        if frame.cell:
            outline(painter, "accent", 3)
            painter.drawEllipse(self.box_of(frame.cell).adjusted(4, 4, -4, -4))

    def _draw_move(self, painter: QPainter, box: QRectF, move: Cell, worth: float) -> None:
        reach = QPointF(move[1], move[0]) * box.width() / 5
        draw_arrow(painter, QLineF(box.center() - reach, box.center() + reach), "text")
        if box.width() >= _FEWEST_PIXELS_FOR_NUMBERS:
            draw_text(painter, box.adjusted(0, box.height() - 13, 0, 0), f"{worth:.2f}", font(9), align=CENTRE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._editable and self.frame and self.frame.cell and (cell := self._cell_under(event)):
            self._drawing = {WALL: FLOOR, FLOOR: WALL}.get(self.maze[cell], self.maze[cell]), self.maze
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawing and (cell := self._cell_under(event)):
            what, so_far = self._drawing
            self._drawing = what, (self.maze if what in (START, GOAL) else so_far).with_cell(cell, what)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drawing, self._drawing = self._drawing, None
        if drawing and drawing[1] != self.maze:
            self.redrawn.emit(drawing[1])

    def _cell_under(self, event: QMouseEvent) -> Cell | None:
        point = self.place(event.position())
        return next((cell for cell in _CELLS if self.box_of(cell).adjusted(0, 0, 2, 2).contains(point)), None)
