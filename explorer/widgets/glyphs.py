"""Icons from the Phosphor font, painted in whatever colours they hold at the time."""

import json
from functools import cache

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap

from explorer.core.paths import ASSETS


@cache
def _phosphor() -> tuple[str, dict[str, int]]:
    loaded = QFontDatabase.addApplicationFontFromData((ASSETS / "icons" / "phosphor.ttf").read_bytes())
    codes = json.loads((ASSETS / "icons" / "phosphor.json").read_bytes())
    return QFontDatabase.applicationFontFamilies(loaded)[0], codes


class Glyph(QIconEngine):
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
