"""Forecasting the next value of a series."""

from explorer.core.lazy import Lazy
from explorer.data.schemas import SeriesSchema
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec


class ForecastingSettings(Hyperparameters):
    """The hyperparameters of forecasting."""

    task: str = "forecasting"


class Spec(TaskSpec):
    """The declaration of forecasting as a task."""

    title = "Forecasting"
    learns_from = SeriesSchema
    settings = ForecastingSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:Forecast")
    predictor = Lazy(__name__, "predictor:SeriesPredictor")
    page = Lazy(__name__, "ui.page:SeriesPage")
    predict_script = f"{__name__}.predict_script"
    train_script = f"{__name__}.train_script"


SPEC = Spec()
