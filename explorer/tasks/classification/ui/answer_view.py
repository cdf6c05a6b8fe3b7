"""The network's answer, and how sure it is of each class."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.core.wording import share_text
from explorer.interop.checkpoints import entry_with_weights
from explorer.tasks.classification.ui.asker import Asker
from explorer.widgets.actions import Actions
from explorer.widgets.bars import MOST_BARS, Bars
from explorer.widgets.parts import STRETCH, Grow, action_button, column, label, row


class AnswerView(QWidget):
    """The predicted class, and a bar for each class's probability."""

    def __init__(self, asker: Asker, actions: Actions) -> None:
        super().__init__()
        self._asker = asker
        self.answer, self.remark = label(role="answer", centred=True), label(role="muted", wrap=True, centred=True)
        self.bars = Bars()
        self.train = action_button(actions["new_run"], "primary", text="Train it")
        self.pretrained = action_button(actions["pretrained"])
        self.answer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        offers = row(STRETCH, self.pretrained, self.train, STRETCH)
        self.setLayout(column(STRETCH, self.answer, self.remark, offers, 10, Grow(self.bars, 20), STRETCH, margin=20))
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
