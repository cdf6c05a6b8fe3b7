"""The text classifier of the gallery."""

from explorer.data.sources import POETS
from explorer.graph.model import Graph
from explorer.graph.sketch import chain
from explorer.interop.preset import Preset
from explorer.layers.activation import ReLU
from explorer.layers.convolution import Conv1d
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import Dropout
from explorer.layers.pooling import GlobalMaxPool
from explorer.layers.shaping import Permute
from explorer.training.hyperparameters import Hyperparameters


def text_classifier() -> Graph:
    """A convolution over embedded characters, with global max pooling and a dense head."""
    return chain(
        Input(shape=POETS.shape, vocabulary=len(POETS.vocabulary)),
        *(Embedding(width=32), Permute(order=(2, 1)), Conv1d(filters=192, kernel=5), GlobalMaxPool(), ReLU()),
        *(Dropout(rate=0.3), Dense(units=2), Output()),
    )


PRESETS = (
    Preset(
        "text-classifier",
        "Text classifier",
        "Text",
        2014,
        "After Kim",
        "Give it labelled messages, and it is a spam filter.",
        "Each filter learns to spot five telling characters in a row, and pooling notes whether they occur anywhere. "
        "It comes with lines by Shakespeare and Milton to tell apart.",
        "Drop a file of labels and messages on the window, train, then type a message on the Play page.",
        text_classifier,
        POETS,
        Hyperparameters(length=10, learning_rate=0.005, batch_size=32, weight_decay=0.05),
    ),
)
