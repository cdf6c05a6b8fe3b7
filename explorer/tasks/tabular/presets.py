"""Networks for points, curves and tables."""

from explorer.data.sources import schema_of
from explorer.graph.model import Graph
from explorer.graph.sketch import chain
from explorer.interop.preset import Preset
from explorer.layers.activation import ReLU, Sigmoid, Tanh
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.training.hyperparameters import Hyperparameters

_PENGUINS = schema_of("penguins")
_PLAYING = Hyperparameters(length=1500, unit="steps", learning_rate=0.03)


def perceptron() -> Graph:
    """A single sigmoid unit on two inputs."""
    return chain(Input(shape=(2,)), Dense(units=1), Sigmoid(), Output(loss="binary cross-entropy"))


def playground() -> Graph:
    """A small tanh network that classifies points in the plane."""
    return chain(Input(shape=(2,)), Dense(units=12), Tanh(), Dense(units=8), Tanh(), Dense(units=2), Output())


def curve_fitter() -> Graph:
    """A network with one hidden layer, which maps a number to a number."""
    return chain(Input(shape=(1,)), Dense(units=48), Tanh(), Dense(units=1), Output())


def table_network() -> Graph:
    """A network with two hidden layers, for the table of penguins."""
    return chain(Input(shape=_PENGUINS.shape), *(Dense(units=64), ReLU()) * 2, Dense(units=3), Output())


PRESETS = (
    Preset(
        "perceptron",
        "Perceptron",
        "Playground",
        1958,
        "Rosenblatt",
        "One unit, which draws one straight line.",
        "It weighs its inputs and says which side of a line they are on. Minsky and Papert showed in 1969 how little "
        "that can do: no line parts the points of XOR. Rosenblatt's had a step for its activation. This one has a "
        "sigmoid, so that it can learn by gradient descent.",
        "Train it on the blobs, then choose XOR and watch it fail. Add a hidden layer, and try again.",
        perceptron,
        schema_of("blobs"),
        Hyperparameters(length=300, unit="steps", optimizer="none", learning_rate=0.1),
    ),
    Preset(
        "playground",
        "Hidden units at play",
        "Playground",
        None,
        "A dense network on points in a plane",
        "Watch a boundary bend around your own points.",
        "Each unit of the first layer draws one soft line. The second layer combines those into shapes, and the "
        "output combines the shapes. With two inputs, all of that fits in a picture.",
        "How few units can still follow the spirals? Then draw points of your own.",
        playground,
        schema_of("spirals"),
        _PLAYING,
    ),
    Preset(
        "curve-fitter",
        "Curve fitter",
        "Playground",
        1989,
        "After Cybenko, and Hornik, Stinchcombe and White",
        "Draw any curve. One hidden layer can fit it.",
        "Each hidden unit is one smooth step, which training moves and stretches. Enough steps, added up, come as "
        "close as you like to any continuous curve. That is the universal approximation theorem.",
        "Draw a curve, then cut the hidden layer to 3 units, and to 8.",
        curve_fitter,
        schema_of("wave"),
        _PLAYING.changed(length=3000, learning_rate=0.08, batch_size=256, beta2=0.98),
    ),
    Preset(
        "table-net",
        "Table network",
        "Tables",
        None,
        "A dense network on rows of a table",
        "Predicts a column of your spreadsheet from the others.",
        "Numbers are scaled, and each category gets an input of its own. It comes with measurements of 344 penguins, "
        "and tells their species.",
        "Choose body mass as the target, then drop a CSV or Excel file of your own on the window.",
        table_network,
        _PENGUINS,
        Hyperparameters(length=200, weight_decay=0.05),
    ),
)
