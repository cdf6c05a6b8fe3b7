"""The summary table, which selects in step with the canvas."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from math import prod

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from explorer.app.editor.editor import Editor
from explorer.graph import summary
from explorer.graph.plan import Plan, Step
from explorer.widgets.table import Table

_WIDTHS = (0, 0, 100, 92, 56, 104, 72, 114)
_SORT_KEYS: tuple[Callable[[Step], str | float], ...] = (
    lambda step: step.node.name,
    lambda step: step.node.layer.heading,
    lambda step: -prod(step.signal.shape) if step.signal else 0,
    lambda step: -step.parameters,
    lambda step: -step.parameters,
    lambda step: -step.macs,
    lambda step: -step.activation_bytes,
    lambda step: -prod(axis.span for axis in step.signal.field) if step.signal and step.signal.field else 0,
)
"""For each column. Numbers are negated, so that the largest comes first."""


class Summary(Table):
    """A row for each layer. Blocks fold, and a click on a heading sorts the layers of each block by that column."""

    def __init__(self, editor: Editor) -> None:
        widths = dict(zip(summary.COLUMNS, _WIDTHS, strict=True))
        super().__init__(widths, 2, "Layers appear here as you add them.", summary.COLUMN_HELP)
        self.setAccessibleName("Summary")
        self._editor = editor
        self._plan: Plan | None = None
        self.steps: list[Step] = []
        self._picking, self._trail = False, editor.trail
        self._folded: set[str] = set()
        self._sorted_by: int | None = None
        editor.changed.connect(self._follow)
        self.picked.connect(self._select)
        self.horizontalHeader().sectionPressed.disconnect()  # or it would select every row
        self.horizontalHeader().sectionClicked.connect(self._sort)
        self._follow()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(int(event.position().y()))
        step = self.steps[row] if row >= 0 else None
        arrow_end = self.fontMetrics().horizontalAdvance(self._margin(step)) + 8 if step and step.repeats else 0
        if step and event.position().x() < arrow_end:
            self._fold(self._folded ^ {step.key})
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self.currentIndex().row()
        if row >= 0 and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            block = {self.steps[row].key}
            self._fold(self._folded | block if event.key() == Qt.Key.Key_Left else self._folded - block)
            self.selectRow(row)
        else:
            super().keyPressEvent(event)

    def _fold(self, keys: set[str]) -> None:
        self._folded = keys
        self._fill()

    def _sort(self, column: int) -> None:
        """A second click goes back to the network's order."""
        self._sorted_by = None if column == self._sorted_by else column
        titles = [f"↓{name}" if at == self._sorted_by else name for at, name in enumerate(summary.COLUMNS)]
        self.set_columns(list(zip(titles, _WIDTHS, strict=True)))
        self._fill()
        self.scrollToTop()

    def _follow(self) -> None:
        editor = self._editor
        has_moved, self._trail = editor.trail != self._trail and not self._picking, editor.trail
        if editor.plan is not self._plan or (has_moved and self._folded):
            self._folded -= set(editor.trail)
            self._fill()
        if has_moved:
            rows = (row for row, step in enumerate(self.steps) if (step.key,) == editor.trail[-1:])
            self.verticalScrollBar().setValue(next(rows, 0))
        if not self._picking:
            self.highlight(self._rows_of_selection())

    def _rows_of_selection(self) -> list[int]:
        return [row for row, step in enumerate(self.steps) if step.key in self._editor.selection]

    def _listed(self, steps: Iterable[Step]) -> Iterator[Step]:
        listed = filter(summary.is_listed, steps)
        for step in listed if self._sorted_by is None else sorted(listed, key=_SORT_KEYS[self._sorted_by]):
            yield step
            for inner in () if step.key in self._folded else step.repeats:
                yield from self._listed(inner)

    def _margin(self, step: Step) -> str:
        return "    " * len(step.trail) + (("▸ " if step.key in self._folded else "▾ ") if step.repeats else "   ")

    def _fill(self) -> None:
        plan = self._plan = self._editor.plan
        steps, total = list(self._listed(plan.steps)), plan.parameters

        @cache
        def cells(row: int) -> tuple[str, ...]:
            name, *rest = summary.row(steps[row], total)
            return self._margin(steps[row]) + name, *rest

        self.steps = steps
        self.display(len(steps), cells, is_bold=lambda row: bool(steps[row].repeats))
        self.highlight(self._rows_of_selection(), scroll=False)

    def _select(self, rows: list[int]) -> None:
        if rows:
            trail = self.steps[rows[0]].trail
            self._picking = True
            self._editor.go_to(trail, [self.steps[row].node.id for row in rows if self.steps[row].trail == trail])
            self._picking = False
