"""The summary table, which selects in step with the canvas."""

from functools import cache

from explorer.app.editor.editor import Editor
from explorer.graph import summary
from explorer.graph.plan import Plan, Step
from explorer.widgets.table import Table

_WIDTHS = (0, 0, 100, 92, 56, 110, 66, 84)


class Summary(Table):
    def __init__(self, editor: Editor) -> None:
        widths = dict(zip(summary.COLUMNS, _WIDTHS, strict=True))
        super().__init__(widths, 2, "Layers appear here as you add them.", summary.COLUMN_HELP)
        self.setAccessibleName("Summary")
        self._editor = editor
        self._plan: Plan | None = None
        self.steps: list[Step] = []
        self._picking, self._trail = False, editor.trail
        editor.changed.connect(self._follow)
        self.picked.connect(self._select)
        self._follow()

    def _follow(self) -> None:
        editor = self._editor
        if editor.plan is not self._plan:
            self._plan = editor.plan
            self._fill(editor.plan)
        if not self._picking and editor.trail != self._trail:
            block = editor.trail[-1] if editor.trail else None
            self.verticalScrollBar().setValue(
                next((row for row, step in enumerate(self.steps) if step.key == block), 0)
            )
        self._trail = editor.trail
        if not self._picking:
            self.highlight(row for row, step in enumerate(self.steps) if step.key in editor.selection)

    def _fill(self, plan: Plan) -> None:
        steps = self.steps = list(filter(summary.is_listed, plan.by_key.values()))
        total = plan.parameters

        @cache
        def cells(row: int) -> tuple[str, ...]:
            name, *rest = summary.row(steps[row], total)
            return " " + "    " * len(steps[row].trail) + name, *rest

        self.display(len(steps), cells, is_bold=lambda row: bool(steps[row].repeats))

    def _select(self, rows: list[int]) -> None:
        if rows:
            trail = self.steps[rows[0]].trail
            self._picking = True
            self._editor.go_to(trail, [self.steps[row].node.id for row in rows if self.steps[row].trail == trail])
            self._picking = False
