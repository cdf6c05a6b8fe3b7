"""Classification and regression on the rows of a table."""

from typing import Any

from explorer.core.lazy import Lazy
from explorer.data.dataset import Schema
from explorer.data.schemas import TableSchema
from explorer.data.tables.points import PLAYGROUND
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec


class TabularSettings(Hyperparameters):
    """The hyperparameters of learning from a table."""

    task: str = "tabular"


class Spec(TaskSpec):
    """The declaration of learning from a table as a task."""

    title = "Classification or regression"
    learns_from = TableSchema
    settings = TabularSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:PredictRows")
    predictor = Lazy(__name__, "predictor:RowPredictor")
    page = Lazy(__name__, "ui.rows_page:RowsPage")
    predict_script = f"{__name__}.predict_script"
    train_script = f"{__name__}.train_script"

    def page_for(self, schema: Schema) -> Lazy[Any]:
        return Lazy(__name__, "ui.playground:PlaygroundPage") if schema.source in PLAYGROUND else self.page


SPEC = Spec()
