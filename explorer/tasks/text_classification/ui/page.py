"""The Play page of a text classifier."""

from explorer.data.dataset import Kind
from explorer.widgets.actions import Actions
from explorer.widgets.open_project import OpenProject
from explorer.widgets.text.page import TextPage
from explorer.widgets.training_control import TrainingControl


class MessagesPage(TextPage):
    def __init__(self, opened: OpenProject, control: TrainingControl, actions: Actions) -> None:
        super().__init__(opened, control, actions, Kind.MESSAGES)
