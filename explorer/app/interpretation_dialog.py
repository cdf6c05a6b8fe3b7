"""The dialog in which the preprocessing and labels of a picture classifier are set."""

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from explorer.core.errors import UserError
from explorer.project.interpretation import Interpretation, explanation, interpreted, require_preprocessing
from explorer.widgets import dialogs
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import Dialog, aside, button, column, label, row, show_text
from explorer.widgets.settings_form import SettingsForm

_Button = QDialogButtonBox.StandardButton


class InterpretationDialog(Dialog):
    """A dialog for the preprocessing and labels.

    Each entry is checked at once. OK applies them all as one undo step.
    """

    def __init__(self, parent: QWidget, opened: OpenProject) -> None:
        super().__init__(parent, "Preprocessing and labels")
        self._opened = opened
        self._entered: dict[str, object] = {}
        self.form = SettingsForm(Interpretation)
        self.outcome, self.problem = aside(), label(role="problem", wrap=True)
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        heading = label("Set these as they were when the model was trained.", wrap=True)
        choose = button("Labels from a file…", self._choose_labels)
        choose.setAutoDefault(False)
        self.setLayout(column(heading, self.form, self.outcome, self.problem, row(choose, self.buttons), margin=16))
        self.setMinimumWidth(480)
        self.form.edited.connect(self.enter)
        self.buttons.accepted.connect(self._apply)
        self.buttons.rejected.connect(self.reject)
        self._shown = Interpretation.of(require_preprocessing(opened.project))
        self._check()

    def enter(self, name: str, value: object) -> None:
        if name == "scaling":
            self._entered |= {"mean": "0", "std": "1"}
        elif name in ("mean", "std"):
            scaling = "0-255" if self._shown.scaling == "0-255" else "0-1"
            self._entered |= {"scaling": scaling, "mean": self._shown.mean, "std": self._shown.std}
        self._entered[name] = value
        self._check()

    def _check(self) -> bool:
        try:
            self._shown = self._shown.changed(**self._entered)
            self.form.display(self._shown)
            self.outcome.setText("\n".join(explanation(interpreted(self._opened.project, **self._entered))))
        except UserError as error:
            show_text(self.problem, str(error))
            return False
        show_text(self.problem, "")
        return True

    def _choose_labels(self) -> None:
        if path := dialogs.choose_file(self, "Labels", "Labels (*.txt *.json *.names);;All files (*)"):
            self.enter("labels", str(path))

    def _apply(self) -> None:
        self.buttons.setFocus()  # a field that is still being typed in gives its text on losing the focus
        if self._check():
            self._opened.edit("Set preprocessing and labels", lambda project: interpreted(project, **self._entered))
            self.accept()
