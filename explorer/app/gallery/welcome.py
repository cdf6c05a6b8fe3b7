"""Three things for a newcomer to try, above the gallery."""

from functools import partial

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QFrame

from explorer.widgets.actions import OFFERS
from explorer.widgets.parts import STRETCH, button, column, label, row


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
