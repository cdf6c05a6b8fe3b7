"""Colours, icons and the style sheet, light and dark."""

import json
import re
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from explorer.core.paths import ASSETS
from explorer.layers.layer import Family


@cache
def _phosphor() -> tuple[str, dict[str, int]]:
    loaded = QFontDatabase.addApplicationFontFromData((ASSETS / "icons" / "phosphor.ttf").read_bytes())
    codes = json.loads((ASSETS / "icons" / "phosphor.json").read_bytes())
    return QFontDatabase.applicationFontFamilies(loaded)[0], codes


class Glyph(QIconEngine):
    """An icon from the Phosphor font, painted in whatever colours its inks hold at the time."""

    def __init__(self, name: str, ink: QColor, disabled_ink: QColor) -> None:
        super().__init__()
        self._family, codes = _phosphor()
        self._name, self._character, self._inks = name, chr(codes[name]), (ink, disabled_ink)

    def clone(self) -> QIconEngine:
        return Glyph(self._name, *self._inks)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        face = QFont(self._family)
        face.setPixelSize(max(1, round(0.9 * rect.height())))
        painter.save()
        painter.setFont(face)
        painter.setPen(self._inks[mode == QIcon.Mode.Disabled])
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap


@dataclass(frozen=True)
class Colors:
    """A theme's colour for each role."""

    window: str
    panel: str
    canvas: str
    raised: str
    hover: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selected: str
    good: str
    bad: str
    bad_wash: str
    contrast: str
    """For the second of two curves."""


LIGHT = Colors(
    window="#eef0f4", panel="#ffffff", canvas="#f7f8fa", raised="#ffffff", hover="#eef1f6", border="#d9dde5",
    text="#1d2330", muted="#5f6b7e", faint="#a3acbb", accent="#3563d9", on_accent="#ffffff", selected="#dfe8fc",
    good="#1d8552", bad="#c2412d", bad_wash="#fdf1ee", contrast="#d9791c",
)  # fmt: skip
DARK = Colors(
    window="#16191f", panel="#1e222a", canvas="#181b21", raised="#282d37", hover="#2d333f", border="#353c49",
    text="#e4e8ef", muted="#9aa5b6", faint="#5e6879", accent="#7aa2ff", on_accent="#0e1524", selected="#2a3a5e",
    good="#58c991", bad="#f08b78", bad_wash="#372523", contrast="#f0a95a",
)  # fmt: skip


MANY = (
    *("accent", "contrast", "good", "#b565d8", "bad", "#1fa8b8"),
    *("#b59a12", "#d86f97", "muted", "#7fae3a", "#8d72d6", "#ab8c6c"),
)
"""Roles and colours for any number of curves or classes."""
Ink = QColor | str
"""A colour, or the name of its role."""
_PRESENTING_SCALE = 1.25
_USUAL_HEIGHT = "usual_height"


class Theme(QObject):
    """The application's present colours, icons and scale."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colors = LIGHT
        self.mode = "system"
        self.presenting = False
        # Icons read these when they paint, so changing them in place recolours every icon.
        self._inks = {role: QColor() for role in ("text", "faint", "on_accent", "bad", "muted")}
        self._icons: dict[tuple[str, str], QIcon] = {}

    def apply(self, mode: str | None = None) -> None:
        """`mode` is system, light or dark."""
        self.mode = mode or self.mode
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colors = DARK if self.mode == "dark" or (self.mode == "system" and system_is_dark) else LIGHT
        for role, ink in self._inks.items():
            ink.setRgba(self.color(role).rgba())
        app.setPalette(self._palette())
        sheet = Template((ASSETS / "style.qss").read_text(encoding="utf-8"))
        rules = sheet.substitute(asdict(self.colors), icons=(ASSETS / "icons").as_posix())
        if self.presenting:
            rules = f"* {{ font-size: {QFontInfo(app.font()).pixelSize()}px; }}\n{rules}"
        app.setStyleSheet(re.sub(r"(?<=font-size: )\d+", lambda size: str(round(int(size[0]) * self.scale)), rules))
        self.changed.emit()

    def present(self, presenting: bool) -> None:
        """Larger text and heavier lines, for a projector."""
        self.presenting = presenting
        for widget in QApplication.allWidgets():
            if height := widget.property(_USUAL_HEIGHT):
                fix_height(widget, height)
        self.apply()

    @property
    def scale(self) -> float:
        return _PRESENTING_SCALE if self.presenting else 1

    def color(self, ink: Ink) -> QColor:
        """The colour that a role has in this theme. Any other colour stays as it is."""
        return QColor(getattr(self.colors, ink, ink)) if isinstance(ink, str) else ink

    def icon(self, name: str, role: str = "text") -> QIcon:
        if (name, role) not in self._icons:
            self._icons[name, role] = QIcon(Glyph(name, self._inks[role], self._inks["faint"]))
        return self._icons[name, role]

    def _palette(self) -> QPalette:
        role = QPalette.ColorRole
        palette = QPalette(self.color("raised"), self.color("window"))
        roles = {
            "text": (role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipText),
            "panel": (role.Base, role.AlternateBase),
            "raised": (role.ToolTipBase,),
            "selected": (role.Highlight,),
            "accent": (role.Link, role.Accent),
            "muted": (role.PlaceholderText,),
        }
        for name, group in roles.items():
            for each in group:
                palette.setColor(each, self.color(name))
        for each in roles["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, each, self.color("faint"))
        return palette


theme = Theme()


def fix_height(widget: QWidget, height: int) -> None:
    """Gives the widget a fixed height, which grows with the text in presentation mode."""
    widget.setProperty(_USUAL_HEIGHT, height)
    widget.setFixedHeight(round(height * theme.scale))


def family_color(family: Family) -> QColor:
    """The colour of a family of layers."""
    return QColor(family.color)


def blend(base: Ink, tint: Ink, share: float) -> QColor:
    """The colour that lies this share of the way from `base` to `tint`."""
    mixed = (a + (b - a) * share for a, b in zip(_channels(base), _channels(tint), strict=True))
    return QColor(*map(round, mixed))


def _channels(ink: Ink) -> tuple[int, int, int]:
    color = theme.color(ink)
    return color.red(), color.green(), color.blue()


def font(pixels: int, bold: bool = False) -> QFont:
    """The application's font at this size."""
    sized = QApplication.font()
    sized.setPixelSize(pixels)
    sized.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return sized
