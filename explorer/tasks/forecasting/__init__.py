"""Forecasting the next value of a series."""

from explorer.core.lazy import Lazy
from explorer.data.dataset import Kind, Schema
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec


class ForecastingSettings(Hyperparameters):
    task: str = "forecasting"


class Spec(TaskSpec):
    title = "Forecasting"
    settings = ForecastingSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:Forecast")
    predictor = Lazy(__name__, "predictor:SeriesPredictor")
    page = Lazy(__name__, "ui.page:SeriesPage")
    predict_script = f"{__name__}.predict_script"
    train_script = f"{__name__}.train_script"

    def accepts(self, schema: Schema) -> bool:
        return schema.kind is Kind.SERIES


SPEC = Spec()
