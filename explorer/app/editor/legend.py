"""The key to the tints that a run gives the layers on the canvas."""

from PySide6.QtWidgets import QLabel

from explorer.app.editor.items import gradient_tint
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import tip
from explorer.widgets.theme import theme

_SHARES = {"largest": 1, "1/10": 0.1, "1/100": 0.01, "1/1,000": 0.001, "1/10,000": 0.0001}


class GradientLegend(QLabel):
    """A row of the tints with their meanings, shown while the layers are tinted."""

    def __init__(self, opened: OpenProject) -> None:
        super().__init__(margin=4)
        self._opened = opened
        self.setProperty("role", "muted")
        self.setToolTip(tip("How strongly the loss pulls on each layer's weights. Blue layers hardly learn."))
        for signal in (opened.changed, opened.statistics_changed, theme.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        tints = (
            f'<span style="background: {gradient_tint(share).name()}; color: {theme.colors.text}">'
            f"&nbsp; {name} &nbsp;</span>"
            for name, share in _SHARES.items()
        )
        self.setText(f"Gradient norm: {''.join(tints)}" if self._opened.inspected else "")
