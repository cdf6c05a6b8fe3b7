"""The gallery's ways to begin: cards that start something of the user's own, and three things for a newcomer."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSettings, Signal

from explorer.widgets.actions import OFFERS
from explorer.widgets.parts import STRETCH, Grow, Pane, aside, button, column, label, row


class Starter(NamedTuple):
    """A card that starts a network of the user's own."""

    title: str
    tagline: str
    icon: str
    introduction: str
    steps: tuple[str, ...]


STARTERS = {
    "new": Starter(
        "Blank network",
        "Build your own by drag and drop.",
        "plus-circle",
        "An input, an output, and room for your own idea.",
        (
            "Drag Convolution, ReLU, Max pooling, Flatten and Dense onto the wire. Each shape appears as you go.",
            "Press Train, and watch it learn to read digits.",
            "On the Play page, draw a digit of your own.",
        ),
    ),
    "teach": Starter(
        "Teach it anything",
        "Show the webcam a few things, and it knows them.",
        "video-camera",
        "It builds on MobileNet v2, which Open downloads once (14 MB).",
        (
            "Turn the camera on.",
            "Hold each class's button for a few seconds while you show that thing.",
            "Show it one of them. It knows them already.",
        ),
    ),
}
"""By the name of the window's action that each stands for."""


class Welcome(Pane):
    """A strip with three things to try, which stays hidden once it is dismissed."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__("card")
        self.offers = {
            name: button(title, partial(self.chosen.emit, name), icon, "primary")
            for name, (title, icon, _) in OFFERS.items()
        }
        self.dismiss = button("Hide", self._dismiss, role="link")
        self.dismiss.setToolTip("All three stay in the Help menu.")
        cards = (column(self.offers[name], aside(text), STRETCH, spacing=5) for name, (*_, text) in OFFERS.items())
        heading = row(label("New here? Each of these takes about a minute.", "heading"), STRETCH, self.dismiss)
        self.setLayout(column(heading, row(*map(Grow, cards), spacing=14), margin=12))
        if QSettings().value("welcomed", False, bool):
            self.hide()

    def _dismiss(self) -> None:
        QSettings().setValue("welcomed", True)
        self.hide()
