"""The autoencoders of the gallery."""

from dataclasses import replace

from explorer.data.sources import schema_of
from explorer.graph.model import Graph
from explorer.graph.sketch import Sketch
from explorer.interop.preset import Preset
from explorer.layers.activation import ReLU
from explorer.layers.convolution import Conv2d, TransposedConv2d
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.layer import Layer
from explorer.layers.shaping import Flatten, Reshape
from explorer.tasks.autoencoder import AutoencoderSettings


def _hourglass(encoder: tuple[Layer, ...], latent: Layer, decoder: tuple[Layer, ...]) -> Graph:
    sketch = Sketch()
    code = sketch.add(latent, sketch.chain(sketch.add(Input()), *encoder), name="latent")
    sketch.chain(code, *decoder, Output())
    return sketch.graph()


def dense(latent: int = 2) -> Graph:
    """A dense autoencoder for 28 × 28 pictures, with `latent` values in its bottleneck."""
    return _hourglass(
        (Flatten(), Dense(units=256), ReLU(), Dense(units=64), ReLU()),
        Dense(units=latent),
        (Dense(units=64), ReLU(), Dense(units=256), ReLU(), Dense(units=784), Reshape(shape=(1, 28, 28))),
    )


def convolutional() -> Graph:
    """A convolutional autoencoder. It has no dense layer, so it takes pictures of any size that 4 divides."""
    return _hourglass(
        (Conv2d(filters=16, stride=2), ReLU(), Conv2d(filters=32, stride=2), ReLU()),
        Conv2d(filters=1, kernel=1),
        (
            *(Conv2d(filters=32), ReLU(), TransposedConv2d(filters=16, kernel=4, padding=1), ReLU()),
            TransposedConv2d(filters=1, kernel=4, padding=1),
        ),
    )


_DENSE = Preset(
    name="autoencoder",
    title="Autoencoder",
    family="Autoencoders",
    year=2006,
    authors="Hinton and Salakhutdinov",
    tagline="Squeezes a digit into two numbers, and draws it again from those.",
    idea="The encoder maps a sample to a few latent values, and the decoder maps those back. Nothing is labelled: the "
    "target is the input. With linear layers alone it would find what PCA finds, and the ReLUs let it do better.",
    experiment="Train it, and move the mouse over the latent space on the Play page. Then give latent 16 units.",
    graph=dense,
    data=schema_of("mnist"),
    hparams=AutoencoderSettings(length=20),
)

PRESETS = (
    _DENSE,
    replace(
        _DENSE,
        name="conv-autoencoder",
        title="Convolutional autoencoder",
        year=2011,
        authors="Masci and others",
        tagline="Convolutions on the way in, and transposed ones on the way out.",
        idea="Strided convolutions halve the picture twice, and transposed convolutions double it again. Their shared "
        "filters need fewer weights than dense layers do.",
        experiment="On the Play page, look at the samples with the largest reconstruction error. Are they odd?",
        graph=convolutional,
        hparams=AutoencoderSettings(length=10),
    ),
    replace(
        _DENSE,
        name="denoising-autoencoder",
        title="Denoising autoencoder",
        year=2008,
        authors="Vincent and others",
        tagline="Gets a noisy digit, and gives a clean one.",
        idea="Noise is added to the input but not to the target. Copying no longer works, so the network has to learn "
        "what digits look like.",
        experiment="Raise Noise until you cannot read the inputs yourself. Can the network?",
        graph=lambda: dense(latent=32),
        hparams=AutoencoderSettings(length=20, noise=0.4),
    ),
)
