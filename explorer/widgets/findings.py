"""What is wrong with a run, and what to do about it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from explorer.training.diagnostics import Finding
from explorer.widgets.parts import STRETCH, button, clear, column, frame, label, row


class Findings(QWidget):
    """A card for each thing that is wrong with a run."""

    layer_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.shown: tuple[Finding, ...] = ()
        self._advice: list[QLabel] = []
        self._cards = column(spacing=6)
        self.setLayout(self._cards)
        self.hide()

    def display(self, findings: tuple[Finding, ...]) -> None:
        same_cards = [each[::2] for each in findings] == [each[::2] for each in self.shown]
        self.shown = findings
        if not same_cards:
            clear(self._cards)
            self._advice = [label(wrap=True) for _ in findings]
            for (title, _, key), advice in zip(findings, self._advice, strict=True):
                link = [button("Show the layer", partial(self.layer_wanted.emit, key), role="link")] if key else []
                heading = row(label(title, "heading"), STRETCH, *link)
                self._cards.addWidget(frame(column(heading, advice, margin=8, spacing=0), "caution"))
        for finding, advice in zip(findings, self._advice, strict=True):
            advice.setText(finding.advice)
        self.setVisible(bool(findings))
