"""Asking which setting to try at several values."""

from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from explorer.core.errors import UserError
from explorer.project.comparing import ACTIVATION, sweepable, usual_values
from explorer.project.project import Project
from explorer.widgets.parts import Dialog, column, combo, label, show_text
from explorer.widgets.settings_form import add_row, form_layout
from explorer.widgets.training_control import TrainingControl


class SweepDialog(Dialog):
    """Starts one run for each value of a hyperparameter."""

    def __init__(self, parent: QWidget, project: Project, control: TrainingControl) -> None:
        super().__init__(parent, "Hyperparameter sweep")
        self.setModal(True)
        self._project, self._control = project, control
        self.setting, self.values, self.trouble = combo("Setting"), QLineEdit(), label(role="problem", wrap=True)
        for name in sweepable(project):
            self.setting.addItem(name if name == ACTIVATION else project.hparams.title_of(name), name)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Start the sweep", QDialogButtonBox.ButtonRole.AcceptRole)
        form = form_layout()
        add_row(form, "setting", self.setting, "All the others stay as they are")
        add_row(form, "values", self.values, "With commas between them")
        intro = label("One run for each value, in turn, on the same split and the same plots.", "muted")
        self.setLayout(column(intro, form, self.trouble, buttons, margin=16, spacing=12))
        self.setMinimumWidth(620)
        buttons.accepted.connect(self._start)
        buttons.rejected.connect(self.reject)
        self.setting.activated.connect(self._suggest)
        self._suggest()

    def _suggest(self) -> None:
        self.values.setText(", ".join(usual_values(self._project, self.setting.currentData())))
        self.values.setCursorPosition(0)
        show_text(self.trouble, "")

    def _start(self) -> None:
        try:
            self._control.start_sweep(self.setting.currentData(), self.values.text())
        except UserError as error:
            show_text(self.trouble, str(error))
        else:
            self.accept()
