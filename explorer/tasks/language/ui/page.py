"""The Play page of a language model."""

from itertools import pairwise

from PySide6.QtWidgets import QSpinBox

from explorer.core.errors import UserError
from explorer.core.lazy import Lazy
from explorer.runtime.sampling import Sampling
from explorer.widgets.settings_form import SettingsForm
from explorer.widgets.text.generation_page import GenerationPage

_LONGEST = 20_000
"""The command line writes more."""


class LanguagePage(GenerationPage):
    """A page that writes on from a prompt, with a form for the sampling."""

    inspector = Lazy("explorer.tasks.language", "inspector:LanguageInspector")
    wording = "Prompt", "How the text should begin. It may be empty.", "Write"

    def setup(self) -> None:
        super().setup()
        self.form = SettingsForm(Sampling)
        self.input.settings.addWidget(self.form)
        self.input.sample.hide()
        for pair in pairwise((self.input.prompt, *self.form.editors.values())):
            self.setTabOrder(*pair)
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
