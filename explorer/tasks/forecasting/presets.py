"""The forecaster of the gallery."""

from explorer.data.sources import schema_of
from explorer.graph.model import Graph
from explorer.graph.sketch import chain
from explorer.interop.preset import Preset
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.recurrent import LSTM
from explorer.training.hyperparameters import Hyperparameters

_CO2 = schema_of("co2")


def forecaster() -> Graph:
    """An LSTM that reads a window of a series and predicts one number."""
    return chain(Input(shape=_CO2.shape), LSTM(units=32, output="last step"), Dense(units=1), Output())


PRESETS = (
    Preset(
        "forecaster",
        "Forecaster",
        "Tables",
        None,
        "An LSTM on a series",
        "Reads a series, and predicts what comes next.",
        "It sees how the value has changed over the last rows, and predicts the next change. The data is split by "
        "time, so it is scored on a future that it never saw. It comes with 43 years of carbon dioxide readings.",
        "Compare its error with that of simply repeating the last value.",
        forecaster,
        _CO2,
        Hyperparameters(length=40, learning_rate=0.01, clip=1),
    ),
)
