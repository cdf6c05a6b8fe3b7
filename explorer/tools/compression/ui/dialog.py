"""Compressing the open project's network, stage by stage, into a file of its own."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QProgressBar, QWidget

from explorer.core.errors import refusal_of
from explorer.core.jobs import Call
from explorer.project import file
from explorer.tools.compression.compressing import COLUMNS, Compress, Compressed, Stage, require_compressible
from explorer.tools.compression.search import Limits
from explorer.training.evaluation import metric_title
from explorer.widgets import dialogs, parts, recent
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, Grow, allow, aside, button, column, frame, label, named, row, show_text
from explorer.widgets.runner import Newest
from explorer.widgets.table import Table

_ABOUT = (
    "Small weights are pruned and the rest retrained, then made to share a few values, then Huffman-coded. "
    "Automatic goes as far as the validation score allows. The open project stays as it is."
)
_HELP = {
    "Size": "Of a whole file that holds the network at that stage",
    "Smaller by": "The size of the float32 weights alone, over that of the file",
    "Validation": "The score that decides how far to go",
    "Test": "The score on samples that chose nothing",
}


class CompressDialog(parts.Dialog):
    """A dialog that compresses the open project, and saves the result."""

    def __init__(self, parent: QWidget, opened: OpenProject) -> None:
        super().__init__(parent, f"Compress {opened.document.name}")
        self._opened = opened
        self._work = Newest(opened.runner, self, "training")
        self._metric = opened.project.metric
        self._shown: tuple[Stage, ...] = ()
        self.compressed: Compressed | None = None
        self.keep = _choices("Weights kept", {f"{share:.0%}": share for share in (1, 0.5, 0.33, 0.2, 0.1, 0.05, 0.02)})
        self.bits = _choices("Bits per weight", {str(bits): bits for bits in range(8, 0, -1)})
        self.start = button("Compress", self._start, role="primary")
        self.stop = button("Stop", self._stop)
        self.save = button("Save the compressed file…", self._choose_target)
        widths = dict.fromkeys(COLUMNS, 100) | {"Stage": 0, "Bits": 60}
        hint = "Press Compress. Each stage appears here when it is done."
        self.table = named(Table(widths, 1, hint, _HELP), "Stages")
        self.table.setMinimumHeight(6 * self.table.verticalHeader().defaultSectionSize())
        self._progress = QProgressBar(textVisible=False)
        self._caption = label(role="muted")
        self.status, self.problem = label(wrap=True), label(role="problem", wrap=True)
        choices = (label("Weights kept", "muted"), self.keep, 8, label("Bits per weight", "muted"), self.bits)
        top = row(*choices, STRETCH, self.start, self.stop)
        bottom = row(STRETCH, self.save, button("Close", self.close))
        report = (Grow(self.table), self._caption, self._progress, self.status, self.problem)
        self.setLayout(column(frame(column(aside(_ABOUT), top, *report, bottom, margin=20, spacing=12))))
        self.resize(800, 400)
        opened.runner.ticked.connect(self._follow)
        opened.changed.connect(self._refresh)
        opened.destroyed.connect(self.close)
        self.finished.connect(lambda: self._work.drop())
        self._tell("")

    def save_to(self, path: Path) -> None:
        def saved(compressed: Compressed) -> None:
            recent.remember(path)
            self._finish(compressed, f"Saved {path.name}.")

        if path.resolve() == self._opened.document.path:
            self._tell("", "That would replace the open project, with its runs and full weights. Choose another name.")
        elif self.compressed:
            job = Call("Saving", partial(self.compressed.saved, path))
            self._opened.runner.submit(job, self, saved, partial(self._tell, ""), "data")

    def _choose_target(self) -> None:
        stem = f"{self._opened.document.name} compressed"
        if path := dialogs.choose_target(self, "Save the compressed file", stem, file.KINDS):
            self.save_to(path)

    def _start(self) -> None:
        project = self._opened.project
        self.compressed, self._metric = None, project.metric
        job = Compress(project, Limits(keep=self.keep.currentData(), bits=self.bits.currentData()))
        self._work.submit(job, self._finish, lambda message: self._tell("" if message else "Stopped.", message))
        self._tell("")
        self._follow()

    def _stop(self) -> None:
        self._work.drop()
        self._tell("Stopped.")

    def _follow(self) -> None:
        if isinstance(job := self._work.job, Compress):
            fraction, text = job.status
            show_text(self.status, f"{text[:1].upper()}{text[1:]}…")
            self._progress.setValue(round(100 * (fraction or 0)))
            self._display(job.stages)

    def _finish(self, compressed: Compressed, remark: str = "") -> None:
        self.compressed = compressed
        self._display(compressed.stages)
        self._tell(f"{compressed.summary} {remark}".strip(), " ".join(compressed.notes))

    def _display(self, stages: tuple[Stage, ...]) -> None:
        if stages is not self._shown:
            self._shown, rows = stages, [stage.cells(self._metric) for stage in stages]
            self.table.display(len(rows), rows.__getitem__, lambda row: bool(self.compressed) and row == len(rows) - 1)

    def _tell(self, status: str, problem: str = "") -> None:
        show_text(self.status, status)
        self._problem = problem
        self._refresh()

    def _refresh(self) -> None:
        busy = self._work.job is not None
        refusal = None if busy else refusal_of(partial(require_compressible, self._opened.project))
        show_text(self.problem, self._problem or refusal or "")
        self._caption.setText(f"Scores are {metric_title(self._metric)}. Sizes are those of whole files.")
        self._progress.setVisible(busy)
        under_way = "It is under way." if busy else None
        allow(self.keep, under_way)
        allow(self.bits, under_way)
        allow(self.start, under_way or refusal)
        allow(self.stop, None if busy else "Nothing is under way.")
        allow(self.save, None if self.compressed else "Compress the network first.")


def _choices(name: str, values: dict[str, float]) -> QComboBox:
    box = named(QComboBox(), name)
    for text, value in {"Automatic": None, **values}.items():
        box.addItem(text, value)
    return box
