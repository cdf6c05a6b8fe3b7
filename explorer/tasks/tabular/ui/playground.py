"""The playground: points or a curve to draw, the network's answer over them, and each hidden unit's share in it."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent

from explorer.data.sources import title_of
from explorer.data.tables.points import COLOURS, DRAWN_CURVE, DRAWN_POINTS, PLAYGROUND, Drawing, points_of, schema_for
from explorer.project.fitting import with_data, with_drawing
from explorer.training.evaluation import metric_title, score_text
from explorer.training.run import Run
from explorer.widgets.actions import Actions
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import PlayPage
from explorer.widgets.parts import STRETCH, action_button, aside, button, column, combo, frame, label, row, show_text
from explorer.widgets.picture_grid import Panels
from explorer.widgets.plane import PlaneView
from explorer.widgets.training_control import TrainingControl

_HOW_TO_DRAW = {
    True: "Click or drag on the plane to add points. The right button draws the other colour.",
    False: "Drag across the plane to draw a curve.",
}


class PlaygroundPage(PlayPage):
    """The Play page for points and curves that the user can draw."""

    shows_training = True

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__()
        self._opened, self._control = opened, control
        self.data, self.colour, self.plane = combo("Points"), combo("Colour to draw in"), PlaneView(drawable=True)
        self.units = Panels(4, signed=True, hint="What each hidden unit gives appears here, if the network has any.")
        self.score, self.how, self.trouble = (label(role="figure"), aside(), label(role="problem", wrap=True))
        self.clear = button("Clear", self._clear, "eraser")
        for source in PLAYGROUND:
            self.data.addItem(title_of(source), source)
        self.colour.addItems([f"Draw in {name}" for name in COLOURS])
        self.train = action_button(actions["new_run"], "primary", text="Train")
        drawing = (label("Draw your own", "heading"), self.how, self.colour, self.clear)
        controls = (self.train, row(action_button(actions["continue"]), action_button(actions["stop"])))
        left = column(label("Data", "heading"), self.data, 8, *drawing, self.trouble, STRETCH, *controls, margin=14)
        centre = frame(column(frame(column(self.score, self.plane, margin=12), "card"), margin=12), "canvas")
        right = frame(column(label("Hidden units", "heading"), self.units, margin=14))
        self.lay_out(frame(left), centre, right, sides=(260, 340))
        self.data.activated.connect(self._choose)
        self.plane.stroked.connect(self._draw)
        for signal in (opened.changed, control.changed, control.progressed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def _run(self) -> Run | None:
        """The one under way, or else the one whose weights are in use."""
        project, job = self._opened.project, self._control.job
        run = job.latest if job else project.run_in_use if project.is_usable else None
        return run if run and run.data == project.data else None

    def _choose(self) -> None:
        self._opened.edit("Choose the data", partial(with_data, data=schema_for(self.data.currentData())))
        self._control.start_afresh()

    def _draw(self, stroke: list[tuple[float, float]], other_colour: bool) -> None:
        project = self._opened.project
        if project.data.labels:
            earlier = points_of(project.data.source, project.drawing)
            self._adopt(project.drawing.with_points(earlier, stroke, self.colour.currentIndex() ^ other_colour))
        elif len(stroke) > 1:
            self._adopt(project.drawing.with_curve(stroke))

    def _clear(self) -> None:
        project = self._opened.project
        self._adopt(replace(project.drawing, points=()) if project.data.labels else replace(project.drawing, curve=()))

    def _adopt(self, drawing: Drawing) -> None:
        self._control.stop_and_wait()
        source = DRAWN_POINTS if self._opened.project.data.labels else DRAWN_CURVE
        self._opened.edit("Draw", lambda project: with_drawing(replace(project, trained=None), source, drawing))
        self._control.start_afresh()

    def _refresh(self) -> None:
        project, run = self._opened.project, self._run
        if not self.isVisible() or project.data.source not in PLAYGROUND:
            return
        has_classes, plane = bool(project.data.labels), run.preview.plane if run else None
        self.data.setCurrentIndex(self.data.findData(project.data.source))
        self.how.setText(_HOW_TO_DRAW[has_classes])
        self.colour.setVisible(has_classes)
        self.plane.display(points_of(project.data.source, project.drawing), plane and plane.answers, has_classes)
        self.units.display(plane.units if plane else ())
        show_text(self.trouble, self._control.refusal or self._control.failure)
        if run and (scored := run.held_out):
            score = f"{metric_title(project.metric)} {score_text(scored, project.metric)}"
            self.score.setText(f"Step {run.clock.steps:,} · {scored.split} {score}")
        else:
            self.score.setText("Starting…" if run else "Press Train, or draw on the plane.")
