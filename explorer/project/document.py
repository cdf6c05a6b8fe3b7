"""A project while it is open: its history and whether it is saved."""

from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

from explorer.core.files import stamp_of
from explorer.project.project import Project
from explorer.training.run import Run

_LONGEST_HISTORY = 1000


class Change(NamedTuple):
    """One step of the history."""

    label: str
    project: Project
    """The state to go back, or forward, to."""


class Document:
    """An open project, with its name, its file and its history of edits."""

    def __init__(self, project: Project, name: str, path: Path | None = None) -> None:
        self.project = project
        self.name = name
        self.path = path
        self.past: list[Change] = []
        self.future: list[Change] = []
        self.stamp = stamp_of(path)
        self._saved: Project | None = project

    @property
    def modified(self) -> bool:
        now, saved = self.project, self._saved
        # Weights cannot be compared, but nothing is ever changed in place, so identity tells.
        return not saved or any(getattr(now, each.name) is not getattr(saved, each.name) for each in fields(Project))

    @property
    def changed_elsewhere(self) -> bool:
        """Whether saving would overwrite what another window or program has written."""
        return stamp_of(self.path) not in ("", self.stamp)

    def commit(self, label: str, project: Project, joins_last: bool = False) -> None:
        if not (joins_last and self.past):
            self.past = [*self.past[1 - _LONGEST_HISTORY :], Change(label, self.project)]
        self.future = []
        self.project = project

    def record(self, run: Run) -> str:
        """A run is a fact, which Undo does not take back. Putting its weights on the canvas is an edit.

        A run that was cut short does not displace better weights. Gives a sentence that says so.
        """
        self.project = self.project.with_run(run)
        if run.state != "finished" and (better := self.project.better_run_in_use(run)):
            return f"{better.name} did better, so its weights stay in use."
        if run.best:
            origin, undone = _origin(self.project), self.future
            self.commit(f"Use the weights of {run.name}", self.project.using(run))
            # What was undone can still be redone, and keeps the new weights unless it brings its own.
            self.future = [
                Change(label, each.using(run) if _origin(each) == origin else each) for label, each in undone
            ]
        return ""

    def rename_run(self, run: Run, title: str) -> None:
        """Gives the run another name, or its number back if `title` is empty. Undo does not take this back."""
        renamed = replace(run, title=title)
        self._revise(run, renamed, renamed.name)

    def delete_run(self, run: Run) -> None:
        """Removes the run for good. Weights that came from it stay on the canvas and in the history."""
        self._revise(run, None, "A deleted run")

    def _revise(self, run: Run, successor: Run | None, name: str) -> None:
        runs = tuple(filter(None, (successor if each.number == run.number else each for each in self.project.runs)))

        def revised(project: Project) -> Project:
            if (trained := project.trained) and trained.run == run.number:
                origin = trained.origin.replace(run.name, name, 1)
                trained = replace(trained, origin=origin, run=run.number if successor else None)
            return replace(project, runs=runs, trained=trained)

        self.project = revised(self.project)
        for history in (self.past, self.future):
            history[:] = [Change(label, revised(project)) for label, project in history]

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, ahead: list[Change], behind: list[Change]) -> None:
        if ahead:
            label, project = ahead.pop()
            behind.append(Change(label, self.project))
            self.project = replace(project, runs=self.project.runs)

    def start_afresh(self) -> None:
        self._saved, self.past, self.future = self.project, [], []

    def mark_saved(self, project: Project, path: Path) -> None:
        self._saved, self.path, self.name, self.stamp = project, path, path.stem, stamp_of(path)

    def mark_recovered(self, stamp: str) -> None:
        self._saved, self.stamp = None, stamp


def _origin(project: Project) -> str:
    return project.trained.origin if project.trained else ""
