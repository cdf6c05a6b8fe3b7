"""The Play page of a text classifier."""

import numpy as np

from explorer.core.lazy import Lazy
from explorer.project.project import Project
from explorer.project.text.inspection import Inspection
from explorer.tasks.text_classification.message import readable_message
from explorer.widgets.text.page import TextPage


class MessagesPage(TextPage):
    """A page that classifies a message as it is typed."""

    inspector = Lazy("explorer.tasks.text_classification", "predictor:MessagePredictor")
    wording = "Message", "Type a message. The prediction follows as you go.", ""

    def setup(self) -> None:
        self.input.prompt.textChanged.connect(self.ask)

    def look_at(self, place: int) -> None:
        if self.text.text:
            super().look_at(max(1, place))

    def _submit(self, project: Project, prompt: str) -> None:
        text, remark = readable_message(project, prompt)
        self._begin(project, text)
        self.input.show_state(busy=False, remark=remark)
        if text:
            self.look_at(len(text))
        else:
            self._show_inspection(None)

    def _follow(self, project: Project) -> None:
        super()._follow(project)
        if self._author and self._author is not project:
            self.ask()

    def _show_prediction(self, inspection: Inspection | None) -> None:
        if inspection:
            self.bars.display(inspection.labels, inspection.probabilities)
            self.question.setText(f"Prediction: {inspection.labels[np.argmax(inspection.probabilities)]}")
        else:
            labels = self._opened.project.data.labels
            self.bars.display(labels, [0] * len(labels))
            self.question.setText("Prediction")
