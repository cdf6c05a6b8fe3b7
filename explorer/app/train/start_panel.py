"""What a new run starts from, and how long it would take."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from explorer.app.transfers import Transfers
from explorer.core.wording import duration_text
from explorer.interop.checkpoints import entry_with_weights
from explorer.project.estimates import Estimate, estimate, is_long
from explorer.project.starting import Start, start_of, starting_from
from explorer.training.pace import Pace
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import Grow, aside, button, column, combo, frame, label, row, show_text


class StartChoice(QWidget):
    """The choice between random and pretrained weights for a new run."""

    def __init__(self, opened: OpenProject, transfers: Transfers) -> None:
        super().__init__()
        self._opened, self._transfers = opened, transfers
        self.choice = combo("Start from")
        self.choice.addItems(list(Start))
        self._note = aside()
        self.setLayout(column(6, label("Start from", "heading"), self.choice, self._note, spacing=6))
        self.choice.activated.connect(self._picked)

    def refresh(self) -> None:
        project, size = self._opened.project, self._transfers.download_size
        self.setVisible(bool(project.pretrained or entry_with_weights(project)))
        if not self._transfers.loading.job:
            self.choice.setCurrentText(start_of(project))
        must_fetch = size and not project.pretrained
        show_text(self._note, f"Pretrained weights are downloaded once{size}." if must_fetch else "")

    def _picked(self) -> None:
        start = Start(self.choice.currentText())
        edit = partial(starting_from, start=start)
        if start is not Start.RANDOM and not self._opened.project.pretrained:
            self._transfers.fetch(then=edit)
        elif start is not start_of(self._opened.project):
            self._opened.edit("Choose the start", edit, refits=True)


class Forecast(QWidget):
    """The estimate of a run's length, with any advice.

    `brief` goes beside the Start button. The widget itself shows only when there is advice.
    """

    alternative_wanted = Signal(object)

    def __init__(self, opened: OpenProject, transfers: Transfers) -> None:
        super().__init__()
        self._opened, self._transfers = opened, transfers
        self._estimate: Estimate | None = None
        self.brief, self.warning = label(role="muted"), label(wrap=True)
        self.smaller = button("Open that instead", self._open_alternative)
        self.fine_tune = button("Use that", self._fine_tune, role="primary")
        line = row(Grow(self.warning), self.smaller, self.fine_tune, margin=9)
        self.setLayout(column(frame(line, "caution")))

    def is_long(self, samples: int | None) -> bool:
        project, pace = self._opened.project, self._pace
        return bool(samples and pace and is_long(project, samples, pace))

    @property
    def _pace(self) -> Pace | None:
        machine = self._opened.machine
        return machine and (machine.cpu if self._opened.project.hparams.device == "cpu" else machine.auto)

    def refresh(self, samples: int | None) -> None:
        """`samples` is the size of an epoch, or None while no run can start."""
        found = self._estimate = estimate(self._opened.project, samples, self._pace) if samples and self._pace else None
        show_text(self.brief, f"A run takes about {duration_text(max(1, found.seconds))}." if found else "")
        self.warning.setText(found.warning if found else "")
        self.smaller.setVisible(bool(found and found.alternative))
        self.fine_tune.setVisible(bool(found and found.to_fine_tune))
        self.setVisible(bool(found and found.warning and not self._transfers.loading.job))

    def _fine_tune(self) -> None:
        if self._estimate and (proposal := self._estimate.to_fine_tune):
            self._opened.edit("Use a pretrained network", lambda project: replace(proposal, runs=project.runs))
            self._transfers.fetch(then=partial(starting_from, start=Start.NEW_HEAD))

    def _open_alternative(self) -> None:
        if self._estimate:
            self.alternative_wanted.emit(self._estimate.alternative)
