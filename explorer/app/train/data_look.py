"""A look at the data before training: some samples, the classes' sizes and the split."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from explorer.core.jobs import Call
from explorer.core.wording import plural
from explorer.data import describing
from explorer.data.dataset import Dataset, Pixels
from explorer.data.sources import SOURCES
from explorer.widgets import dialogs
from explorer.widgets.open_project import OpenProject
from explorer.widgets.painted import RIGHT, Painted, draw_box, draw_text
from explorer.widgets.parts import aside, button, column, show_text, tip
from explorer.widgets.picture_grid import PictureGrid, Tile
from explorer.widgets.runner import Newest
from explorer.widgets.theme import fix_height, font

_COLUMNS, _MOST_BARS, _BAR = 8, 6, 15
_LINE = 16


class DataLook(QWidget):
    """A view of some samples, the classes' sizes and the split."""

    def __init__(self, opened: OpenProject) -> None:
        super().__init__()
        self._opened, self._altering = opened, Newest(opened.runner, self)
        self._dataset: Dataset | None = None
        self._augmentation, self._needs_labels = "none", True
        self.pictures, self.excerpt, self.classes = PictureGrid(_COLUMNS, height=64), Lines(), ClassSizes()
        self.counts, self.skipped = aside(), button("", self._list_skipped, role="link")
        self.setLayout(column(self.pictures, self.excerpt, self.classes, self.counts, self.skipped, spacing=6))
        opened.changed.connect(self._follow_hparams)

    def display(self, dataset: Dataset | None, hint: str) -> None:
        self._dataset, self.pictures.hint = dataset, hint
        text = dataset.schema.excerpt(dataset.train, 4) if dataset else ""
        self.pictures.setVisible(not text)
        self.excerpt.display(text)
        is_balanced_by_design = dataset and dataset.schema.source in SOURCES and SOURCES[dataset.schema.source].schema
        self.classes.display(describing.class_counts(dataset) if dataset and not is_balanced_by_design else {})
        self._needs_labels = self._opened.project.task.needs_labels
        show_text(self.counts, describing.summary(dataset, self._needs_labels) if dataset else "")
        self.skipped.setText(f"Skipped {plural(len(dataset.skipped), 'file')}…" if dataset else "")
        self.skipped.setVisible(bool(dataset and dataset.skipped))
        self._show_pictures()

    def _follow_hparams(self) -> None:
        if self._needs_labels != self._opened.project.task.needs_labels:
            self.display(self._dataset, self.pictures.hint)
        elif self._augmentation != getattr(self._opened.project.hparams, "augmentation", "none"):
            self._show_pictures()

    def _show_pictures(self) -> None:
        self._augmentation, dataset = getattr(self._opened.project.hparams, "augmentation", "none"), self._dataset
        self._altering.drop()
        pictures = dataset.train.inputs if dataset and not self.pictures.isHidden() else np.empty(0, np.uint8)
        some = pictures[:: max(1, len(pictures) // (2 * _COLUMNS))][: 2 * _COLUMNS]
        self._show(some)
        self.pictures.setToolTip(tip("" if self._augmentation == "none" else "Below each picture, an augmented copy."))
        if len(some) >= _COLUMNS and self._augmentation != "none":
            job = Call("", partial(_with_altered_copies, some[:_COLUMNS], self._augmentation == "mirrored"))
            self._altering.submit(job, self._show, self._opened.said.emit)

    def _show(self, pictures: Pixels) -> None:
        self.pictures.display([Tile(each) for each in pictures])

    def _list_skipped(self) -> None:
        if self._dataset:
            dialogs.list_lines(self, "Skipped files", self._dataset.skipped)


def _with_altered_copies(pictures: Pixels, mirrored: bool) -> Pixels:
    import torch

    from explorer.data.images.augmentation import augmented

    return np.concatenate([pictures, augmented(torch.tensor(pictures), mirrored, torch.Generator()).byte().numpy()])


class ClassSizes(Painted):
    """A bar for each class's size. Of many classes, it shows the largest and the smallest."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, int]] = []

    def display(self, sizes: dict[str, int]) -> None:
        self.rows, by_size = list(sizes.items()), sorted(sizes.items(), key=lambda each: -each[1])
        if len(sizes) > _MOST_BARS:
            self.rows = [*by_size[:3], (f"{len(sizes) - 5} more…", 0), *by_size[-2:]]
        self.setToolTip(tip(", ".join(f"{name}: {size:,}" for name, size in by_size[:200])))
        fix_height(self, _BAR * len(self.rows))
        self.setVisible(bool(sizes))
        self.update()

    def draw(self, painter: QPainter) -> None:
        largest = max((size for _, size in self.rows), default=1)
        for index, (name, size) in enumerate(self.rows):
            line = QRectF(0, index * _BAR, self.area.width(), _BAR)
            draw_text(painter, QRectF(0, line.top(), 92, _BAR), name, font(11), "text" if size else "muted")
            draw_box(painter, QRectF(98, line.top() + 4, (self.area.width() - 150) * size / largest, 8), "faint", 2)
            draw_text(painter, line, f"{size:,}" * bool(size), font(11), "muted", RIGHT)


class Lines(Painted):
    """A few lines of text, each cut to the width."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def display(self, text: str) -> None:
        self.lines = text.splitlines()
        fix_height(self, _LINE * len(self.lines) + 8)
        self.setVisible(bool(text))
        self.update()

    def draw(self, painter: QPainter) -> None:
        draw_box(painter, self.area, "canvas", 5)
        for index, line in enumerate(self.lines):
            draw_text(painter, QRectF(6, 4 + index * _LINE, self.area.width() - 12, _LINE), line, font(11))
