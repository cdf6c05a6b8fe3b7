"""The Play page of a translator."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from explorer.core.lazy import Lazy
from explorer.widgets.text.generation_page import GenerationPage


class TranslationPage(GenerationPage):
    """A page that translates a sentence."""

    inspector = Lazy("explorer.tasks.translation", "inspector:TranslationInspector")
    wording = "Sentence", "Type what it should translate.", "Translate"

    def setup(self) -> None:
        super().setup()
        self.input.prompt.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A sentence has one line, so Enter translates it."""
        is_enter = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and event.type() == QEvent.Type.KeyPress:
            self.ask()
            return True
        return False

    def _sentence(self) -> str:
        return self.generation.prompt if self.generation else ""
