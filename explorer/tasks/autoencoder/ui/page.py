"""The latent space under the mouse, and the samples that are reconstructed worst."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QShowEvent

from explorer.core.arrays import Array
from explorer.core.errors import UserError, refusal_of
from explorer.core.jobs import Call
from explorer.data.describing import cells_of
from explorer.data.tables.points import REACH
from explorer.project.loading import load_as_chosen
from explorer.project.project import Project
from explorer.tasks.autoencoder import SPEC
from explorer.tasks.autoencoder.latent_map import Anomalies, LatentMap, anomalies, latent_map
from explorer.widgets.actions import Actions
from explorer.widgets.open_project import OpenProject
from explorer.widgets.page import PlayPage
from explorer.widgets.painted import draw_text
from explorer.widgets.parts import STRETCH, action_button, column, frame, label, named, show_text
from explorer.widgets.picture_grid import PictureGrid, Tile
from explorer.widgets.plane import PlaneView
from explorer.widgets.runner import Newest
from explorer.widgets.table import Table
from explorer.widgets.theme import MANY, font
from explorer.widgets.training_control import TrainingControl

if TYPE_CHECKING:
    from explorer.tasks.autoencoder.predictor import Autoencoder

_PICTURES_RANKED, _ROWS_RANKED = 16, 200


class _Survey(NamedTuple):
    project: Project
    autoencoder: Autoencoder
    anomalies: Anomalies
    map: LatentMap | None
    remark: str


class LatentView(PlaneView):
    """The samples in the latent plane."""

    pointed = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.labels: tuple[str, ...] = ()
        self.setMouseTracking(True)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        for at, name in enumerate(self.labels if len(self.labels) <= len(MANY) else ()):
            line = QRectF(self.square.left() + 8, self.square.top() + 6 + 16 * at, 140, 16)
            draw_text(painter, line, f"{'●■'[at % 2]} {name}", font(11), MANY[at])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.square.contains(place := self.place(event.position())):
            offset = (place - self.square.center()) * (2 * REACH / self.square.width())
            self.pointed.emit(offset.x(), -offset.y())


class LatentPage(PlayPage):
    """An autoencoder's Play page."""

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__()
        self._control = control
        self._asked: Project | None = None
        self.survey: _Survey | None = None
        self._surveying, self._decoding = Newest(opened.runner, self, "data"), Newest(opened.runner, self)
        self.trouble, self._weights = label(role="problem", wrap=True), label(role="muted", wrap=True)
        self.train = action_button(actions["new_run"], "primary", text="Train it")
        self.plane, self._remark = named(LatentView(), "Latent space"), label(role="muted", wrap=True)
        self.picture, self.row = PictureGrid(1, height=220), label(wrap=True)
        self.worst, self._ranking = PictureGrid(4, height=560), label(role="muted", wrap=True)
        self.worst_rows = named(Table({"Error": 60}, text_columns=0), "Largest errors")
        left = column(label("Decoded", "heading"), self.picture, self.row, self.trouble, self.train, STRETCH, margin=14)
        plane = frame(column(label("Latent space", "heading"), self._remark, self.plane, margin=12), "card")
        heading = label("Largest reconstruction errors", "heading")
        right = column(heading, self._ranking, self.worst, self.worst_rows, STRETCH, margin=14)
        right.setStretchFactor(self.worst_rows, 100)
        centre = column(plane, self._weights, margin=12)
        self.lay_out(frame(left), frame(centre, "canvas"), frame(right), sides=(250, 320))
        self.worst_rows.hide()
        self.plane.pointed.connect(self._decode)
        for signal in (opened.changed, control.changed, control.progressed):
            signal.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def stop(self) -> None:
        self._surveying.drop()

    def _follow(self) -> None:
        """During a run, each survey is finished before the next begins."""
        project = self._control.playing
        if not self.isVisible() or project is self._asked or project.task is not SPEC or self._surveying.job:
            return
        self._asked, refusal = project, refusal_of(project.require_usable)
        self.train.setVisible(bool(refusal))
        if refusal:
            self._clear(refusal)
        else:
            self._surveying.submit(Call("", partial(_survey, project)), self._show, self._clear)

    def _clear(self, trouble: str) -> None:
        self.survey, self.plane.labels = None, ()
        show_text(self.trouble, trouble)
        self.plane.display(np.empty((0, 3)), None, True)
        for view in (self.picture, self.worst):
            view.display([])
        for each in (self.row, self._remark, self._ranking, self._weights):
            each.clear()
        self.worst_rows.hide()

    def _show(self, survey: _Survey) -> None:
        is_first, self.survey = not self.survey or self.survey.project.data != survey.project.data, survey
        found, schema = survey.anomalies, survey.project.data
        show_text(self.trouble, "")
        self._weights.setText(f"Weights: {survey.project.origin}")
        self._remark.setText(survey.remark)
        self.plane.labels = schema.labels if survey.map else ()
        self.plane.display(survey.map.points if survey.map else np.empty((0, 3)), None, True)
        self._ranking.setText(f"These are the least like the rest. The median error is {found.median:.3g}.")
        for view in (self.picture, self.worst):
            view.setVisible(not schema.columns)
        self.row.setVisible(bool(schema.columns))
        self.worst_rows.setVisible(bool(schema.columns))
        if schema.columns:
            self.worst_rows.set_columns([("Error", 60), *((each.name, 110) for each in schema.columns)])
            self.worst_rows.display(
                len(found.errors), lambda at: [f"{found.errors[at]:.3g}", *cells_of(schema, found.samples[at])]
            )
        else:
            self.worst.display([tile for each in zip(*found[:3], strict=True) for tile in _pair(*each)])
        if is_first:
            self._decode(0, 0)
        self._follow()

    def _decode(self, x: float, y: float) -> None:
        if (survey := self.survey) and survey.map:
            job = Call("", partial(survey.autoencoder.decode, survey.map.code_at(x, y)[None]))
            self._decoding.submit(job, partial(self._show_decoded, survey.project), self._clear)

    def _show_decoded(self, project: Project, samples: Array) -> None:
        columns = project.data.columns
        if not columns:
            self.picture.display([Tile(samples[0])])
            return
        # The flag for a missing number comes out as a fraction too.
        ends = np.cumsum([each.width for each in columns])
        flags = [end - 1 for end, each in zip(ends, columns, strict=True) if each.has_gaps and not each.categories]
        samples[0, flags] = samples[0, flags] > 0.5
        cells = zip(columns, cells_of(project.data, samples[0]), strict=True)
        self.row.setText("\n".join(f"{each.name}: {cell}" for each, cell in cells))


def _pair(sample: Array, reconstruction: Array, error: float) -> tuple[Tile, Tile]:
    return Tile(sample, (("input", "muted"),)), Tile(reconstruction, ((f"{error:.3g}", "text"),))


def _survey(project: Project) -> _Survey:
    from explorer.tasks.autoencoder.predictor import Autoencoder

    autoencoder, dataset = Autoencoder(project), load_as_chosen(project.data, project, lambda *_: None)
    found = anomalies(autoencoder, dataset, _ROWS_RANKED if project.data.columns else _PICTURES_RANKED)
    try:
        plane = latent_map(autoencoder, dataset)
    except UserError as error:
        return _Survey(project, autoencoder, found, None, str(error))
    remark = "Move the mouse to decode the point under it."
    if (count := len(plane.origin)) > 2:
        remark += f" This plane through the {count} latent values holds {plane.explained:.0%} of their variance."
    return _Survey(project, autoencoder, found, plane, remark)
