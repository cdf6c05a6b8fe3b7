"""Networks that learn visibly within a minute on a laptop."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from explorer.data.sources import schema_of
from explorer.graph.blocks.residual import plain, residual
from explorer.graph.blocks.units import normalised, repeated
from explorer.graph.model import Block, Graph
from explorer.graph.sketch import Sketch, chain, chain_block
from explorer.interop.preset import Preset
from explorer.layers.activation import ReLU, Tanh
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import RBM, Dense
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import BatchNorm, Dropout
from explorer.layers.pooling import AveragePool, GlobalAveragePool, MaxPool
from explorer.layers.shaping import Flatten
from explorer.tasks.classification import ClassificationSettings

_MNIST, _FASHION = schema_of("mnist"), schema_of("fashion-mnist")


def mlp() -> Graph:
    """A multilayer perceptron with two hidden layers."""
    return chain(Input(), Flatten(), Dense(units=256), ReLU(), Dense(units=128), ReLU(), Dense(units=10), Output())


def lenet5() -> Graph:
    """LeNet-5, with tanh and average pooling."""
    return chain(
        Input(shape=(1, 32, 32)),
        *(Conv2d(filters=6, kernel=5, padding=0), Tanh(), AveragePool()),
        *(Conv2d(filters=16, kernel=5, padding=0), Tanh(), AveragePool()),
        *(Conv2d(filters=120, kernel=5, padding=0), Tanh(), Flatten()),
        *(Dense(units=84), Tanh(), Dense(units=10)),
        Output(),
    )


def small_cnn() -> Graph:
    """A convolutional network of two stages, with batch normalisation."""

    # Channel counts are multiples of 16: torch's CPU batch normalisation was four times slower at 24 than at 32.
    def stage(filters: int) -> Block:
        return chain_block("Stage", Conv2d(filters=filters, bias=False), BatchNorm(), ReLU(), MaxPool())

    head = (Flatten(), Dense(units=128, bias=False), BatchNorm(), ReLU(), Dropout(), Dense(units=10))
    return chain(Input(), stage(16), stage(48), *head, Output())


def deep_stack(block: Callable[[int, int, bool], Block]) -> Graph:
    """A network with thirty-two layers with weights on its longest path."""
    stem = chain_block("Stem", *normalised(16), ReLU(), MaxPool())
    stages = (*repeated(block(16, 1, False), 2), block(32, 2, True), *repeated(block(32, 1, False), 12))
    return chain(Input(), stem, *stages, GlobalAveragePool(), Dense(units=10), Output())


def dbn() -> Graph:
    """A deep belief network: three restricted Boltzmann machines and a dense head."""
    return chain(Input(), Flatten(), RBM(units=500), RBM(units=250), RBM(units=250), Dense(units=10), Output())


def two_heads() -> Graph:
    """A convolutional trunk with one output for the class and another for its group."""
    sketch = Sketch()
    stages = (Conv2d(filters=16), ReLU(), MaxPool(), Conv2d(filters=32), ReLU(), MaxPool())
    trunk = sketch.add(chain_block("Trunk", *stages, Flatten(), Dense(units=64), ReLU()), sketch.add(Input()))
    sketch.add(Output(), sketch.add(Dense(units=10), trunk), name="class")
    sketch.add(Output(target="group", loss_weight=0.5), sketch.add(Dense(units=2), trunk), name="group")
    return sketch.graph()


_SMALL_RESNET = Preset(
    "small-resnet",
    "Small ResNet",
    "Skip connections",
    None,
    "After He, Zhang, Ren and Sun",
    "The same deep stack, with and without its skips.",
    "Thirty-two layers, small enough for a laptop. With a skip around every two convolutions it learns at once. "
    "Its twin, which differs only in having no skips, does worse even on the data that it trains on.",
    "Train both variants and compare their training loss.",
    partial(deep_stack, residual),
    _FASHION,
    ClassificationSettings(length=3, learning_rate=0.005, weight_decay=0.05),
)

PRESETS = (
    Preset(
        "mlp",
        "Multilayer perceptron",
        "First networks",
        1986,
        "Rumelhart, Hinton and Williams",
        "Dense layers only. It reads digits within seconds.",
        "Every unit is connected to every unit of the layer before, and backpropagation tells each hidden unit "
        "how it contributed to the error. The network knows nothing of pictures: shuffle the pixels the same "
        "way in every sample, and it would learn just as well.",
        "Delete both ReLUs and train again. Three dense layers in a row can do no more than one.",
        mlp,
        _MNIST,
        ClassificationSettings(length=15),
    ),
    Preset(
        "lenet5",
        "LeNet-5",
        "First networks",
        1998,
        "LeCun, Bottou, Bengio and Haffner",
        "The convolutional network that read bank cheques.",
        "Small filters are shared across the whole picture, and pooling makes exact positions matter less. "
        "This is the usual modern form: the paper's pooling has learnt scales, its second convolution sees "
        "only some of the channels, and its last layer measures distances to drawn digits.",
        "Replace Tanh by ReLU and average pooling by max pooling, then compare the two runs.",
        lenet5,
        _MNIST,
        ClassificationSettings(length=10),
    ),
    Preset(
        "small-cnn",
        "Small CNN",
        "First networks",
        None,
        "The everyday convolutional network",
        "Two stages that tell ten kinds of clothing apart.",
        "Each stage is a convolution, batch normalisation, ReLU and max pooling. As the picture shrinks the "
        "channels grow, so the network trades knowing where something is for knowing what it is.",
        "Double-click a stage to go inside, and watch the receptive field grow down the summary.",
        small_cnn,
        _FASHION,
        ClassificationSettings(length=6, learning_rate=0.005, weight_decay=0.05),
    ),
    Preset(
        "two-heads",
        "Two heads",
        "First networks",
        None,
        "Multi-task learning",
        "One trunk says which digit, and whether it is odd.",
        "Two outputs share every layer but the last. Each has a loss of its own, and training lowers their weighted "
        "sum, so the trunk has to find features that serve both.",
        "Set the loss weight of the class output to 0. How many digits does it still get right?",
        two_heads,
        _MNIST,
        ClassificationSettings(length=5),
    ),
    Preset(
        "dbn",
        "Deep belief network",
        "First networks",
        2006,
        "Hinton, Osindero and Teh",
        "Learns what digits look like before it sees a label.",
        "Deep sigmoid networks would not train from random weights. So each layer first learns, as a restricted "
        "Boltzmann machine, to reconstruct the one below, and only then does backpropagation tune them all. The "
        "paper's has 500, 500 and 2,000 units, and fine-tunes without backpropagation.",
        "Watch the filters turn into strokes. Then set Pretraining to 0, and compare the runs.",
        dbn,
        _MNIST,
        ClassificationSettings(length=40, pretraining=0.6, augmentation="upright"),
    ),
    _SMALL_RESNET,
    replace(
        _SMALL_RESNET,
        name="small-plain",
        title="Small plain network",
        series=_SMALL_RESNET.title,
        idea="Small ResNet with its skips taken out. It could copy a shallower network and do as well, but gradient "
        "descent does not find that solution. This degradation is the problem that ResNet solved.",
        graph=partial(deep_stack, plain),
    ),
)
