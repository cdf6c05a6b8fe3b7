"""One class to teach: its name, its record button and its samples."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QAction, QPixmap
from PySide6.QtWidgets import QFrame, QListView

from explorer.core.arrays import Array
from explorer.core.wording import plural
from explorer.data.images.recordings import decode
from explorer.tools.teaching.ui.teacher import Teacher
from explorer.widgets.painted import from_picture
from explorer.widgets.parts import Pane, button, column, label, named, row, tip, tool
from explorer.widgets.settings_form import TextField
from explorer.widgets.theme import fix_height, theme

_THUMBNAIL = 44


class ClassRow(Pane):
    """One class's name, record button and samples."""

    renamed = Signal(str, str)
    previewed = Signal(object)

    def __init__(self, teacher: Teacher, name: str, number: int) -> None:
        super().__init__("card")
        self.name, self._teacher = name, teacher
        self.title, self.count = named(TextField(), "Class name"), label(role="muted")
        self.title.setText(name)
        self.record = button("Hold to record", lambda: None, "record")
        self.record.setToolTip(tip(f"Or hold the {number} key." if number < 10 else ""))
        self.remove = QAction(
            theme.icon("trash"), "Delete the selected samples, or with none selected, the class", self
        )
        self._thumbnails = _Thumbnails(self)
        self.strip = named(QListView(flow=QListView.Flow.LeftToRight, uniformItemSizes=True), f"Samples of {name}")
        self.strip.setModel(self._thumbnails)
        self.strip.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        fix_height(self.strip, _THUMBNAIL + 14)
        self.strip.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.strip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        remove = tool(self.remove)
        remove.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(column(row(self.title, self.count, self.record, remove), self.strip, margin=8, spacing=4))

        self.title.entered.connect(partial(self.renamed.emit, name))
        self.record.pressed.connect(partial(teacher.start_recording, name))
        self.record.released.connect(teacher.stop_recording)
        self.remove.triggered.connect(self._delete)
        self.strip.clicked.connect(lambda index: self.previewed.emit(decode(self._thumbnails.samples[index.row()])))

    def refresh(self) -> None:
        teacher, is_recording = self._teacher, self._teacher.recording == self.name
        samples = teacher.recordings.samples(self.name) + (teacher.take if is_recording else [])
        self.record.setText("Recording…" if is_recording else "Hold to record")
        self.count.setText(plural(len(samples), "sample"))
        self.strip.setVisible(bool(samples))
        self.title.display(self.name)
        if self._thumbnails.replace_with(samples) and is_recording:
            self.strip.scrollTo(self._thumbnails.index(len(samples) - 1))

    def _delete(self) -> None:
        if chosen := [self._thumbnails.samples[index.row()] for index in self.strip.selectedIndexes()]:
            self._teacher.edit("Delete samples", lambda recordings: recordings.without_samples(chosen))
        else:
            self._teacher.edit(f"Delete {self.name}", lambda recordings: recordings.without_class(self.name))


class _Thumbnails(QAbstractListModel):
    """Only those in view are decoded."""

    samples: Sequence[Array] = ()

    def __init__(self, parent: QFrame) -> None:
        super().__init__(parent)
        self._made: dict[int, QPixmap] = {}

    def replace_with(self, samples: Sequence[Array]) -> bool:
        ids = list(map(id, samples))
        if ids == list(map(id, self.samples)):
            return False
        self.beginResetModel()
        self.samples, self._made = samples, {key: self._made[key] for key in ids if key in self._made}
        self.endResetModel()
        return True

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex | None = None) -> int:
        return len(self.samples)

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role != Qt.ItemDataRole.DecorationRole:
            return None
        sample = self.samples[index.row()]
        if id(sample) not in self._made:
            pixmap = QPixmap.fromImage(from_picture(decode(sample)))
            self._made[id(sample)] = pixmap.scaledToHeight(2 * _THUMBNAIL, Qt.TransformationMode.SmoothTransformation)
            self._made[id(sample)].setDevicePixelRatio(2)
        return self._made[id(sample)]
