"""Fetching data and weights ahead of a lesson, and deleting them afterwards."""

from PySide6.QtWidgets import QWidget

from explorer.core import paths
from explorer.core.jobs import Call, Job
from explorer.core.wording import bytes_text
from explorer.interop.downloads import Download, Fetch, downloads
from explorer.widgets.parts import STRETCH, Dialog, allow, aside, button, column, frame, label, named, row, show_text
from explorer.widgets.runner import Runner
from explorer.widgets.table import Table

_ABOUT = "Fetch what you will need where there is no network. Projects keep their own weights, whatever you delete."


class DownloadsDialog(Dialog):
    """A dialog that fetches and deletes downloads. Downloads go on when it is closed."""

    def __init__(self, parent: QWidget, runner: Runner) -> None:
        super().__init__(parent, "Downloads")
        self._runner, self.downloads = runner, downloads()
        self._jobs: dict[Download, Job[None]] = {}
        self.table = named(Table({"What": 0, "State": 190, "Size": 80}, 2), "Downloads")
        self.fetch = button("Fetch", self._fetch, "download-simple", "primary")
        self.delete = button("Delete", self._delete, "trash")
        self.total, self.trouble = aside(), label(role="problem", wrap=True)
        buttons = row(self.fetch, self.delete, STRETCH, button("Close", self.close))
        content = column(aside(_ABOUT), self.table, self.total, self.trouble, buttons, margin=16)
        self.setLayout(column(frame(content)))
        self.resize(660, 600)
        self.trouble.hide()
        self.table.display(len(self.downloads), lambda at: self._cells(self.downloads[at]))
        self.table.picked.connect(self._refresh)
        runner.ticked.connect(self._refresh)
        runner.failed.connect(self._show_trouble)
        self._refresh()

    @property
    def _chosen(self) -> list[Download]:
        picked = map(self.downloads.__getitem__, sorted(self.table.selected_rows()))
        return [each for each in picked if not self._under_way(each)]

    def _under_way(self, download: Download) -> Job[None] | None:
        return job if (job := self._jobs.get(download)) and not job.future.done() else None

    def _cells(self, download: Download) -> tuple[str, ...]:
        job, lacking, here = self._under_way(download), download.bytes_to_fetch, download.bytes_here
        state = job.status.text if job else "Not fetched" if lacking else "On this computer" if here else "None"
        return download.title, state, bytes_text(lacking + here)

    def _fetch(self) -> None:
        self._start({each: Fetch(each) for each in self._chosen})

    def _delete(self) -> None:
        self._start({each: Call("Deleting", each.delete) for each in self._chosen})

    def _start(self, jobs: dict[Download, Job[None]]) -> None:
        self.trouble.hide()
        self._jobs |= jobs
        for job in jobs.values():
            self._runner.submit(job, self._runner, lambda _: None, lane="data")

    def _show_trouble(self, message: str) -> None:
        show_text(self.trouble, message)

    def _refresh(self) -> None:
        self.table.viewport().update()
        here = bytes_text(sum(each.bytes_here for each in self.downloads))
        self.total.setText(f"{here} in {paths.downloads()}")
        allow(self.fetch, None if any(each.bytes_to_fetch for each in self._chosen) else "Select what is not here yet.")
        allow(self.delete, None if any(each.bytes_here for each in self._chosen) else "Select what is here.")
