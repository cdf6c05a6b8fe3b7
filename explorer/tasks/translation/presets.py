"""The transformer of the gallery."""

from explorer.data.sources import DATES
from explorer.graph.blocks import transformer as blocks
from explorer.graph.model import Graph
from explorer.graph.sketch import Sketch
from explorer.interop.preset import Preset
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding, PositionalEncoding
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import LayerNorm
from explorer.training.hyperparameters import Hyperparameters

_HPARAMS = Hyperparameters(weight_decay=0.05, clip=1, momentum=0.8, beta2=0.98)
_WIDTH, _HEADS, _DEPTH = 96, 4, 2


def transformer() -> Graph:
    """A transformer with an encoder and a decoder, for translating dates."""
    sketch, characters = Sketch(), len(DATES.vocabulary)
    sentence = sketch.add(Input(shape=DATES.shape[:1], vocabulary=characters), name="sentence")
    so_far = sketch.add(Input(shape=DATES.shape[1:], vocabulary=characters, decoder=True), name="so_far")
    read, written = (sketch.chain(each, Embedding(width=_WIDTH), PositionalEncoding()) for each in (sentence, so_far))
    encoder, decoder = (
        block(_WIDTH, _HEADS, hidden=192).changed(repeat=_DEPTH) for block in (blocks.encoder, blocks.decoder)
    )
    encoded = sketch.add(LayerNorm(), sketch.add(encoder, read, name="encoder"))
    sketch.chain(sketch.add(decoder, written, encoded, name="decoder"), LayerNorm(), Dense(units=characters), Output())
    return sketch.graph()


PRESETS = (
    Preset(
        "transformer",
        "Transformer",
        "Text",
        2017,
        "Vaswani and others",
        "Translates: dates in words, or your own sentence pairs.",
        "An encoder reads the whole sentence. A decoder writes the answer a character at a time, and looks up what "
        "it needs through cross-attention. Unlike the paper's, this one learns its positions and normalises before "
        "each part.",
        "Translate a date, and see in the cross-attention map where each digit came from.",
        transformer,
        DATES,
        _HPARAMS.changed(length=1.75, learning_rate=0.002, batch_size=32),
    ),
)
