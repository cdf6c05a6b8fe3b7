"""Every problem in the network, each with a way to get to it and, where evident, to fix it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from explorer.app.editor.editor import Editor
from explorer.graph.fixes import fix_for
from explorer.graph.plan import Plan
from explorer.widgets.parts import STRETCH, Grow, button, clear, column, frame, label, row, scrolling

_MOST_SHOWN = 30


class Problems(QFrame):
    """The list of the network's problems."""

    counted = Signal(int)

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._plan: Plan | None = None
        self._rows = column(margin=10, spacing=4)
        self.setLayout(column(scrolling(frame(self._rows))))
        editor.changed.connect(self.refresh)

    def refresh(self) -> None:
        editor, plan = self._editor, self._editor.plan
        if plan is self._plan:
            return
        self._plan = plan
        clear(self._rows)
        for step in plan.problems[:_MOST_SHOWN]:
            link = button(step.path, partial(editor.go_to, step.trail, [step.node.id]), role="link")
            line = row(link, Grow(label(step.problem.message if step.problem else "", wrap=True)))
            if fix := fix_for(plan, step):
                line.addWidget(button(fix.label, partial(editor.apply, fix), "wrench"))
            self._rows.addLayout(line)
        if not plan.problems:
            self._rows.addWidget(label(plan.obstacle or "No problems: every shape fits.", "muted"))
        self._rows.addLayout(column(STRETCH))
        self.counted.emit(len(plan.problems) or bool(plan.obstacle))
