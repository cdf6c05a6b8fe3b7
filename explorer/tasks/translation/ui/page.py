"""The Play page of a translator."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from explorer.core.lazy import Lazy
from explorer.widgets.actions import Actions
from explorer.widgets.open_project import OpenProject
from explorer.widgets.text.generation_page import GenerationPage
from explorer.widgets.text.prompt_panel import PromptPanel
from explorer.widgets.training_control import TrainingControl


class TranslationPage(GenerationPage):
    """A page that translates a sentence."""

    inspector = Lazy("explorer.tasks.translation", "inspector:TranslationInspector")

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        panel = PromptPanel(opened, "Sentence", "Type what it should translate.", "Translate")
        super().__init__(opened, control, actions, panel)
        panel.prompt.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A sentence has one line, so Enter translates it."""
        is_enter = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and event.type() == QEvent.Type.KeyPress:
            self.ask()
            return True
        return False

    def _sentence(self) -> str:
        return self.generation.prompt if self.generation else ""
