"""What the window asks of a task's Play page."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal

from explorer.data.images.recordings import Recordings
from explorer.project.project import Project
from explorer.widgets.actions import Command
from explorer.widgets.page import Page


class PlayPage(Page):
    """The page on which a trained network is used. It is made from the open project, its control and the actions."""

    wanted = Signal()
    """It has been given something to show."""
    predicted = Signal()
    base_wanted = Signal(object)
    """These recordings need a pretrained network to be taught to."""

    shows_training = False
    """Whether a run can be watched here, so that starting one need not turn to the Train page."""

    def commands(self) -> dict[str, Command]:
        """The menu commands that it provides while it is shown."""
        return {}

    def global_commands(self) -> dict[str, Command]:
        """Those that it provides on every page."""
        return {}

    def take_dropped(self, paths: Sequence[Path]) -> bool:
        """Uses files that were dropped on the window, or gives False if they are data to train on."""
        return False

    def teach(self, recordings: Recordings | None) -> None:
        """Turns to teaching, if it has that."""

    @property
    def pending(self) -> int:
        """How many samples of a recording under way are not in the project yet."""
        return 0

    def with_pending(self, project: Project) -> Project:
        return project

    def finish(self) -> None:
        """Ends a recording that is under way, and keeps it in the project."""

    def stop(self) -> None:
        """Ends its work, for closing."""
