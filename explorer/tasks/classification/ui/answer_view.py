"""The network's answer, and how sure it is of each class."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.core.wording import share_text
from explorer.interop.checkpoints import entry_with_weights
from explorer.tasks.classification.ui.asker import Asker
from explorer.widgets.actions import Actions
from explorer.widgets.bars import MOST_BARS, Bars
from explorer.widgets.parts import STRETCH, action_button, column, label, row


class AnswerView(QWidget):
    def __init__(self, asker: Asker, actions: Actions) -> None:
        super().__init__()
        self._asker = asker
        self.answer, self.remark, self.bars = label(role="answer"), label(role="muted", wrap=True), Bars()
        self.train = action_button(actions["new_run"], "primary", text="Train it")
        self.pretrained = action_button(actions["pretrained"])
        for text in (self.answer, self.remark):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.answer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        offers = row(STRETCH, self.pretrained, self.train, STRETCH)
        layout = column(STRETCH, self.answer, self.remark, offers, 10, self.bars, STRETCH, margin=20)
        layout.setStretchFactor(self.bars, 20)
        self.setLayout(layout)
        asker.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        answer, project = self._asker.answer, self._asker.project
        is_untrained = not answer and not project.is_usable
        self.train.setVisible(is_untrained)
        self.pretrained.setVisible(is_untrained and not project.trained and bool(entry_with_weights(project)))
        self.answer.setText(answer.label if answer else "?")
        if answer:
            others = [f"{name}: {other.verdict}" for name, other in answer.others.items()]
            remark = f"{share_text(max(answer.probabilities))} sure" if answer.labels else "The output, as it is"
            self.remark.setText("\n".join([remark, *others]))
            self.bars.display(answer.labels, answer.probabilities)
        else:
            labels = project.data.labels if len(project.data.labels) <= MOST_BARS else ()
            self.remark.setText(self._asker.reason)
            self.bars.display(labels, [0] * len(labels))
