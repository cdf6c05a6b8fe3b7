"""What the window says along its bottom: the status bar, and passing messages above it."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar, QWidget

from explorer.widgets.parts import button, label, tip
from explorer.widgets.runner import Runner

_WIDEST = 620


class StatusBar(QStatusBar):
    """The bar with the network's totals, any running job, and the device."""

    def __init__(self, runner: Runner) -> None:
        super().__init__(sizeGripEnabled=False)
        self._runner = runner
        self.totals, self.job, self.device = label(role="muted"), label(), label("Starting torch…", "muted")
        self.totals.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedWidth(110)
        self.stop = button("Stop", self._stop, role="link")
        self.setContentsMargins(8, 0, 8, 0)
        self.setFixedHeight(28)
        self.addWidget(self.totals, 1)
        for widget in (self.job, self._progress, self.stop, self.device):
            self.addPermanentWidget(widget)
        runner.ticked.connect(self._show_job)
        self._show_job()

    def show_device(self, name: str, note: str = "") -> None:
        self.device.setText(f"  {name}{' (the GPU is unused)' if note else ''}")
        self.device.setToolTip(tip(note or "The device that trains"))

    def _show_job(self) -> None:
        jobs = self._runner.long_jobs
        for widget in (self.job, self._progress, self.stop):
            widget.setVisible(bool(jobs))
        if jobs:
            fraction, text = jobs[0].status
            waiting = f" · {len(jobs) - 1} more waiting" if len(jobs) > 1 else ""
            self.job.setText(f"{jobs[0].title[:40]}: {text}{waiting}")
            self._progress.setValue(round(100 * (fraction or 0)))

    def _stop(self) -> None:
        for job in self._runner.long_jobs[:1]:
            job.stop()


class Toast(QLabel):
    """A message that shows for a few seconds."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.hide()
        self.setProperty("role", "toast")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)

    def say(self, text: str) -> None:
        if not text or not (parent := self.parentWidget()):
            return
        self.setText(text)
        self.ensurePolished()
        width = min(_WIDEST, self.fontMetrics().horizontalAdvance(text) + 44)
        height = self.heightForWidth(width)
        self.setGeometry((parent.width() - width) // 2, parent.height() - height - 44, width, height)
        self.show()
        self.raise_()
        self._timer.start(2500 + 45 * len(text))
