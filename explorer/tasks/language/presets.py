"""Networks that write text, one character at a time."""

from dataclasses import replace
from functools import partial

from explorer.data.sources import SHAKESPEARE
from explorer.graph.blocks import transformer as blocks
from explorer.graph.model import Graph
from explorer.graph.sketch import chain
from explorer.interop.preset import Preset
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding, PositionalEncoding
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import LayerNorm
from explorer.layers.recurrent import GRU, LSTM, RNN, Recurrent
from explorer.training.hyperparameters import Hyperparameters

_HPARAMS = Hyperparameters(batch_size=16, weight_decay=0.05, clip=1, momentum=0.8, beta2=0.98)
_CHARACTERS = len(SHAKESPEARE.vocabulary)
_WINDOW = Input(shape=(64,), vocabulary=_CHARACTERS)
_WIDTH, _HEADS, _DEPTH = 96, 4, 2


def recurrent(kind: type[Recurrent]) -> Graph:
    """A language model of characters, with one recurrent layer of this kind."""
    return chain(_WINDOW, Embedding(width=64), kind(units=256), Dense(units=_CHARACTERS), Output())


def gpt() -> Graph:
    """A small GPT: causal transformer blocks, with the head tied to the embedding."""
    stack = blocks.encoder(_WIDTH, _HEADS, hidden=256, causal=True).changed(repeat=_DEPTH)
    head = Dense(units=_CHARACTERS, bias=False, tied=True)
    return chain(_WINDOW, Embedding(width=_WIDTH), PositionalEncoding(), stack, LayerNorm(), head, Output())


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

PRESETS = (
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
)
