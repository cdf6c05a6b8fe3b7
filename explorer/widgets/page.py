"""A page's panels, what the window asks of a task's Play page, and the stack that shows one page at a time."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter, QStackedWidget, QWidget

from explorer.data.images.recordings import Recordings
from explorer.project.project import Project
from explorer.widgets.actions import Command
from explorer.widgets.theme import theme


class Page(QSplitter):
    """Side panels as wide as the user last left them, and a centre that takes up the slack."""

    def __init__(self) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self.maximised: int | None = None
        self._sides: list[tuple[QWidget, int]] = []
        self._setting = f"panels/{type(self).__name__}"

    def lay_out(self, left: QWidget, centre: QWidget, *right: QWidget, sides: tuple[int, ...]) -> None:
        for index, part in enumerate((left, centre, *right)):
            self.addWidget(part)
            self.setStretchFactor(index, part is centre)
        self._sides = list(zip((left, *right), sides, strict=True))
        self._make_room()
        widths = [int(str(QSettings().value(f"{self._setting}/{at}", width))) for at, width in enumerate(sides)]
        self.setSizes([widths[0], 400, *widths[1:]])
        self.splitterMoved.connect(self._remember)
        theme.changed.connect(self._make_room)

    def maximise(self, index: int) -> None:
        """Or, if that panel has the page to itself already, brings the others back."""
        self.maximised = None if index == self.maximised else index
        for at, panel in enumerate(map(self.widget, range(self.count()))):
            assert panel
            panel.setVisible(self.maximised in (None, at))

    @property
    def _widening(self) -> float:
        """Less than the text's, or a projector would have no room left for the centre."""
        return (1 + theme.scale) / 2

    def _make_room(self) -> None:
        for panel, width in self._sides:
            panel.setMinimumWidth(round(width * self._widening))

    def _remember(self) -> None:
        for at, (panel, _) in enumerate(self._sides):
            QSettings().setValue(f"{self._setting}/{at}", round(panel.width() / self._widening))


class Stack(QStackedWidget):
    """A stack of pages in which those that are out of sight ask for no room."""

    def __init__(self) -> None:
        super().__init__()
        self.currentChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        return page.minimumSizeHint() if (page := self.currentWidget()) else QSize()


def scrolling_if_cramped(pages: Stack) -> QScrollArea:
    """The pages in a scroll area, so that all can be reached on a screen that is too small."""
    holder, area = QSplitter(), QScrollArea(widgetResizable=True)
    holder.addWidget(pages)  # it hides the height that wrapped labels would like from the area, which would grant it
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder)
    return area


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
