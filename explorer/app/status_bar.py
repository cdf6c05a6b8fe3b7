"""Always in view: the network's totals, any running job, and the device."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from explorer.widgets.parts import button, label, tip
from explorer.widgets.runner import Runner


class StatusBar(QStatusBar):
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
