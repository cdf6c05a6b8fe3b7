"""A maze as rows of characters."""

import random
from dataclasses import dataclass

MAZE = "maze"
WALL, FLOOR, START, GOAL = "#.SG"
MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
SIDE = 9

Cell = tuple[int, int]


@dataclass(frozen=True)
class Maze:
    """A square grid of walls and floor, with one start and one goal."""

    rows: tuple[str, ...] = (
        "S..#.....",
        ".#.#.###.",
        ".#...#...",
        ".####..#.",
        "....#.##.",
        "###.#..#.",
        "....##.#.",
        ".####..##",
        "........G",
    )

    def __post_init__(self) -> None:
        cells = "".join(self.rows)
        is_square = [len(row) for row in self.rows] == [SIDE] * SIDE
        if not is_square or sorted(cells.replace(WALL, "").replace(FLOOR, "")) != [GOAL, START]:
            raise ValueError(f"should have {SIDE} rows of {SIDE}, with one start and one goal")

    def __getitem__(self, cell: Cell) -> str:
        return self.rows[cell[0]][cell[1]] if 0 <= min(cell) <= max(cell) < SIDE else WALL

    def find(self, what: str) -> Cell:
        return divmod("".join(self.rows).index(what), SIDE)

    def moved(self, cell: Cell, move: Cell) -> Cell:
        beyond = cell[0] + move[0], cell[1] + move[1]
        return cell if self[beyond] == WALL else beyond

    def distances(self) -> dict[Cell, int]:
        """To the goal, from every cell that leads there."""
        found = {self.find(GOAL): 0}
        for cell in (queue := list(found)):
            for neighbour in (self.moved(cell, move) for move in MOVES.values()):
                if neighbour not in found:
                    found[neighbour] = found[cell] + 1
                    queue.append(neighbour)
        return found

    def with_cell(self, cell: Cell, what: str) -> "Maze":
        """The start and the goal move, and nothing covers them."""
        if self[cell] in (START, GOAL):
            return self
        cells = list("".join(self.rows).replace(what, FLOOR if what in (START, GOAL) else what))
        cells[cell[0] * SIDE + cell[1]] = what
        return _of_cells(cells)


def random_maze(rng: random.Random) -> Maze:
    """A random maze in which the goal can be reached."""
    while True:
        cells = [WALL if rng.random() < 0.32 else FLOOR for _ in range(SIDE * SIDE)]
        cells[0], cells[-1] = START, GOAL
        maze = _of_cells(cells)
        if maze.find(START) in maze.distances():
            return maze


def _of_cells(cells: list[str]) -> Maze:
    return Maze(tuple("".join(cells[start : start + SIDE]) for start in range(0, len(cells), SIDE)))
