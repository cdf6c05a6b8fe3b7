"""The gallery's ways to begin: cards that start something of the user's own, and three things for a newcomer."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QFrame

from explorer.widgets.actions import OFFERS
from explorer.widgets.parts import STRETCH, button, column, label, row


class Starter(NamedTuple):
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
            "Show it one of them. It has already learnt.",
        ),
    ),
}
"""By the name of the window's action that each stands for."""


class Welcome(QFrame):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.offers = {
            name: button(title, partial(self.chosen.emit, name), icon, "primary")
            for name, (title, icon, _) in OFFERS.items()
        }
        self.dismiss = button("Hide", self._dismiss, role="link")
        self.dismiss.setToolTip("All three stay in the Help menu.")
        offers = row(spacing=14)
        for name, (*_, promise) in OFFERS.items():
            offers.addLayout(column(self.offers[name], label(promise, "muted", wrap=True), STRETCH, spacing=5), 1)
        heading = row(label("New here? Each of these takes about a minute.", "heading"), STRETCH, self.dismiss)
        self.setLayout(column(heading, offers, margin=12))
        if QSettings().value("welcomed", False, bool):
            self.hide()

    def _dismiss(self) -> None:
        QSettings().setValue("welcomed", True)
        self.hide()
