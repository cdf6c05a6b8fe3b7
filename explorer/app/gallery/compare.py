"""Two to four networks side by side."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from statistics import median
from time import perf_counter

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from explorer.app.gallery.thumbnail import draw_thumbnail
from explorer.core.jobs import Job
from explorer.core.wording import shape_text, share_text
from explorer.graph.plan import Plan
from explorer.graph.summary import figures
from explorer.graph.weights import completed
from explorer.interop.catalog import CATALOG
from explorer.interop.preset import Preset
from explorer.layers.layer import Family
from explorer.project.project import Project
from explorer.project.starting import structure
from explorer.training.checks import require_room_for_weights
from explorer.widgets.painted import RIGHT, Painted, draw_text
from explorer.widgets.parts import STRETCH, Dialog, column, combo, frame, label, tip
from explorer.widgets.runner import Newest, Runner
from explorer.widgets.theme import family_color, fix_height, font

_MOST = 4
_NONE = "Add a network…"
_ERROR, _SPEED = "Published top-5 error", "One sample on this CPU"
_SLICES = 20
_ENOUGH_SECONDS, _LEAST_RUNS = 0.4, 5


class Compare(Dialog):
    """A dialog with the size, cost, speed and published error of up to four networks."""

    def __init__(self, parent: QWidget, runner: Runner, projects: Mapping[str, Project], first: list[str]) -> None:
        """`projects` are the open ones, by the name to list them under. `first` are titles to start with."""
        super().__init__(parent, "Compare networks")
        rows = ["Input", *figures(CATALOG["mlp"].project.plan), _ERROR, _SPEED]
        self.columns = [_Column(self, runner, projects, rows) for _ in range(_MOST)]
        grid = QGridLayout()
        grid.setHorizontalSpacing(28)
        grid.setVerticalSpacing(9)
        for row, name in enumerate([*rows, "Parameters, input to output", "Parameters by kind"], 2):
            grid.addWidget(label(name, "muted"), row, 0)
        for number, each in enumerate(self.columns, 1):
            grid.setColumnStretch(number, 1)
            for row, widget in enumerate(each.widgets):
                grid.addWidget(widget, row, number)
        self.setLayout(column(frame(column(grid, STRETCH, margin=20))))
        self.resize(1060, 540)
        for each, title in zip(self.columns, first, strict=False):
            each.choice.setCurrentText(title)
        self.finished.connect(self._stop_timing)

    def _stop_timing(self) -> None:
        for each in self.columns:
            each.timing.drop()


class _Column:
    def __init__(self, owner: QWidget, runner: Runner, projects: Mapping[str, Project], rows: list[str]) -> None:
        self._projects = projects
        self.timing = Newest(runner, owner, "training")
        self.choice = combo("Network")
        self.choice.addItems([_NONE, *projects, *(entry.title for entry in CATALOG.values())])
        self.cells: dict[str, QLabel] = {name: label() for name in rows}
        for cell in self.cells.values():
            cell.setAlignment(RIGHT)
        self._pictures = [_Picture(64, draw_thumbnail), _Picture(56, _draw_by_depth), _Picture(52, _draw_by_family)]
        self.widgets = [self.choice, self._pictures[0], *self.cells.values(), *self._pictures[1:]]
        self.choice.currentTextChanged.connect(self._show)

    def _show(self, title: str) -> None:
        entry = next((entry for entry in CATALOG.values() if entry.title == title), None)
        project = entry.project if entry else self._projects.get(title)
        plan, values = project.plan if project else None, {}
        self.timing.drop()
        if plan:
            entry = entry or _preset_of(self._projects[title])
            error = f"{entry.error.percent}%" if entry and entry.error else "–"
            values = {"Input": shape_text(plan.input_shape), **figures(plan), _ERROR: error, _SPEED: "measuring…"}
            self.timing.submit(TimeInference(plan, title), self._show_speed, partial(self._show_speed, None))
        for name, cell in self.cells.items():
            cell.setText(values.get(name, ""))
        for picture in self._pictures:
            picture.plan = plan
            picture.update()

    def _show_speed(self, seconds: float | None, reason: str = "") -> None:
        text = "not measured" if seconds is None else f"{1000 * seconds:,.{2 if seconds < 0.01 else 0}f} ms"
        self.cells[_SPEED].setText(text)
        self.cells[_SPEED].setToolTip(tip(reason))


def _preset_of(project: Project) -> Preset | None:
    """The preset that the project began as, unless its layers have changed since."""
    preset = CATALOG.get(project.catalog_name or "")
    return preset if preset and structure(preset.project.plan) == structure(project.plan) else None


class _Picture(Painted):
    def __init__(self, height: int, draw_plan: Callable[[QPainter, QRectF, Plan], None]) -> None:
        super().__init__()
        self.plan: Plan | None = None
        self._draw_plan = draw_plan
        fix_height(self, height)

    def draw(self, painter: QPainter) -> None:
        if self.plan and self.plan.parameters:
            self._draw_plan(painter, self.area, self.plan)


def _draw_by_depth(painter: QPainter, area: QRectF, plan: Plan) -> None:
    depth = max(1, plan.depth)
    slices = [Counter[Family]() for _ in range(min(_SLICES, depth))]
    for step in plan.layers:
        if step.parameters and step.signal:
            slices[max(0, step.signal.depth - 1) * len(slices) // depth][step.node.layer.family] += step.parameters
    width, tallest = area.width() / len(slices), max(counts.total() for counts in slices)
    for index, counts in enumerate(slices):
        height = max(1.5, area.height() * counts.total() / tallest)
        for family, _ in counts.most_common(1):
            painter.fillRect(QRectF(index * width, area.height() - height, width - 2, height), family_color(family))


def _draw_by_family(painter: QPainter, area: QRectF, plan: Plan) -> None:
    counts = Counter[Family]()
    for step in plan.layers:
        counts[step.node.layer.family] += step.parameters
    for row, (family, count) in enumerate((+counts).most_common(3)):
        line = QRectF(0, 17 * row, area.width(), 17)
        painter.fillRect(QRectF(0, line.top() + 4, 9, 9), family_color(family))
        draw_text(painter, line.adjusted(15, 0, -48, 0), family.split()[0], font(11))
        draw_text(painter, line, share_text(count / plan.parameters), font(11), align=RIGHT)


class TimeInference(Job[float]):
    """Seconds for one sample on the CPU, run as the Play page runs it."""

    def __init__(self, plan: Plan, name: str) -> None:
        super().__init__(f"Timing {name}")
        self._plan = plan

    def work(self) -> float:
        import torch

        from explorer.runtime.module import Network

        plan = self._plan
        plan.require_runnable()
        require_room_for_weights(plan)
        self.report(None, "building")
        answer = [plan.outputs[0].key]
        network = Network.trained(plan, completed(plan, {}, answer), answer).place(torch.device("cpu"))
        inputs = [
            torch.zeros(1, *step.signal.shape, dtype=torch.long if step.signal.vocabulary else None)
            for step in plan.inputs
            if step.signal
        ]
        times: list[float] = []
        with torch.inference_mode():
            while len(times) <= _LEAST_RUNS or sum(times[1:]) < _ENOUGH_SECONDS:
                self.report(None, "measuring")
                start = perf_counter()
                network(*inputs)
                times.append(perf_counter() - start)
        return median(times[1:])
