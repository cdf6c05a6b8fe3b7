"""Networks that write, translate and sort text, one character at a time."""

from dataclasses import replace
from functools import partial

from explorer.data.sources import DATES, POETS, SHAKESPEARE
from explorer.graph.blocks import transformer as blocks
from explorer.graph.model import Graph
from explorer.graph.sketch import Sketch, chain
from explorer.interop.preset import Preset
from explorer.layers.activation import ReLU
from explorer.layers.convolution import Conv1d
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding, PositionalEncoding
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import Dropout, LayerNorm
from explorer.layers.pooling import GlobalMaxPool
from explorer.layers.recurrent import GRU, LSTM, RNN, Recurrent
from explorer.layers.shaping import Permute
from explorer.training.hyperparameters import Hyperparameters

_HPARAMS = Hyperparameters(batch_size=16, weight_decay=0.05, clip=1, momentum=0.8, beta2=0.98)
_CHARACTERS = len(SHAKESPEARE.vocabulary)
_WINDOW = Input(shape=(64,), vocabulary=_CHARACTERS)
_WIDTH, _HEADS, _DEPTH = 96, 4, 2


def recurrent(kind: type[Recurrent]) -> Graph:
    return chain(_WINDOW, Embedding(width=64), kind(units=256), Dense(units=_CHARACTERS), Output())


def gpt() -> Graph:
    stack = blocks.encoder(_WIDTH, _HEADS, hidden=256, causal=True).changed(repeat=_DEPTH)
    head = Dense(units=_CHARACTERS, bias=False, tied=True)
    return chain(_WINDOW, Embedding(width=_WIDTH), PositionalEncoding(), stack, LayerNorm(), head, Output())


def transformer() -> Graph:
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


def text_classifier() -> Graph:
    return chain(
        Input(shape=POETS.shape, vocabulary=len(POETS.vocabulary)),
        *(Embedding(width=32), Permute(order=(2, 1)), Conv1d(filters=192, kernel=5), GlobalMaxPool(), ReLU()),
        *(Dropout(rate=0.3), Dense(units=2), Output()),
    )


_LSTM = Preset(
    "char-lstm",
    "Character LSTM",
    "Text",
    1997,
    "Hochreiter and Schmidhuber",
    "Already trained. It writes plays, a letter at a time.",
    "It only ever learns to guess the next character. Spelling, names and the layout of a play all follow from "
    "that. Its memory is a cell that gates add to and erase from, so gradients fade far less than in an RNN. "
    "The forget gate came three years after the first paper, from Gers, Schmidhuber and Cummins.",
    "On the Play page, paint the text with the cell of unit 23. Nobody told it to, but it counts along each line.",
    partial(recurrent, LSTM),
    SHAKESPEARE,
    _HPARAMS.changed(length=2, learning_rate=0.012),
    bundled=True,
)

ENTRIES = (
    _LSTM,
    replace(
        _LSTM,
        name="char-rnn",
        title="Character RNN",
        series=_LSTM.title,
        year=1990,
        authors="Elman",
        tagline="The simplest network with a memory.",
        idea="Its state is fed back in at every step. Each step back multiplies the gradient by the same weights "
        "and the slope of a tanh, so what happened more than a few characters ago hardly reaches it.",
        experiment="Train it, then compare its gradient by distance with the LSTM's, under Through time.",
        graph=partial(recurrent, RNN),
        hparams=_LSTM.hparams.changed(learning_rate=0.005, length=5),
        bundled=False,
    ),
    replace(
        _LSTM,
        name="char-gru",
        title="Character GRU",
        series=_LSTM.title,
        year=2014,
        authors="Cho and others",
        tagline="An LSTM with fewer gates.",
        idea="One gate decides how much of the state to keep, and another how much of it to use in proposing a new "
        "one. It has three quarters of an LSTM's weights, and no separate cell.",
        experiment="Paint the update gate over the text. Where does it let go of the past?",
        graph=partial(recurrent, GRU),
        hparams=_LSTM.hparams.changed(learning_rate=0.007),
        bundled=False,
    ),
    Preset(
        "gpt",
        "GPT",
        "Text",
        2018,
        "Radford, Narasimhan, Salimans and Sutskever",
        "Already trained. The chatbots' design, in miniature.",
        "No state is carried along. Each character looks straight back at all those before it, through causal "
        "attention, so a whole window trains at once. This one reads characters instead of parts of words, and "
        "normalises before each part, as GPT-2 does. Its last layer shares the embedding's weights.",
        "Look at the first block's attention maps. Head 2 mostly reads the character just before.",
        gpt,
        SHAKESPEARE,
        _HPARAMS.changed(length=2, learning_rate=0.006),
        bundled=True,
    ),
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
