"""Text classification."""

from explorer.core.lazy import Lazy
from explorer.data.dataset import Schema
from explorer.data.schemas import MessageSchema
from explorer.graph.plan import Plan
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec, require_cross_entropy


class TextClassificationSettings(Hyperparameters):
    """The hyperparameters of text classification."""

    task: str = "text_classification"


class Spec(TaskSpec):
    """The declaration of text classification as a task."""

    title = "Text classification"
    learns_from = MessageSchema
    settings = TextClassificationSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:ClassifyMessages")
    predictor = Lazy(__name__, "predictor:MessagePredictor")
    page = Lazy(__name__, "ui.page:MessagesPage")
    predict_script = f"{__name__}.predict_script"
    train_script = f"{__name__}.train_script"

    def check_outputs(self, plan: Plan, schema: Schema) -> None:
        super().check_outputs(plan, schema)
        require_cross_entropy(plan)


SPEC = Spec()
