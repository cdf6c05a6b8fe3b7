"""The Play page of a language model."""

from PySide6.QtWidgets import QSpinBox

from explorer.core.errors import UserError
from explorer.core.lazy import Lazy
from explorer.runtime.sampling import Sampling
from explorer.widgets.actions import Actions
from explorer.widgets.open_project import OpenProject
from explorer.widgets.settings_form import SettingsForm
from explorer.widgets.text.generation_page import GenerationPage
from explorer.widgets.text.prompt_panel import PromptPanel
from explorer.widgets.training_control import TrainingControl

_LONGEST = 20_000
"""The command line writes more."""


class LanguagePage(GenerationPage):
    """A page that writes on from a prompt, with a form for the sampling."""

    inspector = Lazy("explorer.tasks.language", "inspector:LanguageInspector")

    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        self.form = SettingsForm(Sampling)
        panel = PromptPanel(opened, "Prompt", "How the text should begin. It may be empty.", "Write", self.form)
        super().__init__(opened, control, actions, panel)
        panel.sample.hide()
        length = self.form.editors["length"]
        assert isinstance(length, QSpinBox)
        length.setMaximum(_LONGEST)
        self.form.display(self.sampling)
        self.form.edited.connect(self._edit)

    def _edit(self, name: str, value: object) -> None:
        try:
            self.sampling = self.sampling.changed(**{name: value})
        except UserError as error:
            self._opened.said.emit(str(error))
        self.form.display(self.sampling)
