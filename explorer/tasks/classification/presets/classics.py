"""The networks that made their names on ImageNet."""

from dataclasses import replace
from functools import partial

from explorer.interop.preset import Mark, Preset
from explorer.interop.pretrained import imagenet
from explorer.layers.convolution import Conv2d
from explorer.tasks.classification import ClassificationSettings
from explorer.tasks.classification.presets import graphs

_HPARAMS = ClassificationSettings(length=3, learning_rate=0.001, weight_decay=0.05)
_WITHOUT_NORMALISATION = _HPARAMS.changed(learning_rate=0.0002)
_classic = partial(Preset, data=imagenet(), hparams=_HPARAMS)
_torchvision = partial(Mark, source="torchvision's first weights")

_ALEXNET = _classic(
    name="alexnet",
    title="AlexNet",
    family="Deep stacks",
    year=2012,
    authors="Krizhevsky, Sutskever and Hinton",
    tagline="ReLU, dropout and two GPUs won ImageNet by a mile.",
    idea="ReLU made a large network quick to train, and dropout kept its three dense layers, which hold 96% of the "
    "parameters, from memorising. Its ensemble won the 2012 contest with 15.3% top-5 error. This is torchvision's "
    "form, with the filter counts of Krizhevsky's later single-column version and no response normalisation.",
    experiment="Replace Flatten by global average pooling, and see how many of the 61 million parameters go.",
    graph=graphs.alexnet,
    error=_torchvision(20.9),
    hparams=_WITHOUT_NORMALISATION,
)

_VGG16 = _classic(
    name="vgg16",
    title="VGG-16",
    series="VGG",
    family="Deep stacks",
    year=2014,
    authors="Simonyan and Zisserman",
    tagline="Nothing but 3×3 convolutions, many in a row.",
    idea="Three 3×3 layers see as far as one 7×7, with 27n² weights for n channels instead of 49n², and with two "
    "more non-linearities between them. So the design has one kind of filter, and depth does the rest.",
    experiment="Go into the third stage and follow the receptive field in the summary. Then try one 7×7 in its place.",
    graph=partial(graphs.vgg, 2, 2, 3, 3, 3),
    error=_torchvision(9.6),
    hparams=_WITHOUT_NORMALISATION,
)

_GOOGLENET = _classic(
    name="googlenet",
    title="GoogLeNet",
    family="Inception",
    year=2014,
    authors="Szegedy and others",
    tagline="Branches of different reach, side by side.",
    idea="An inception module looks at several scales at once, and 1×1 bottlenecks make that cheap: one of 16 "
    "channels cuts a 3×3 from 192 to 128 channels from 221,184 weights to 21,504. Average pooling replaces the large "
    "dense head. Its ensemble won 2014 with 6.7% top-5 error. Unlike the paper, torchvision's form has batch "
    "normalisation, and 3×3 in place of 5×5.",
    experiment="Go into an inception module, delete a bottleneck, and watch the parameter count.",
    graph=graphs.googlenet,
    error=_torchvision(10.5),
)

_INCEPTION_V3 = _classic(
    name="inception-v3",
    title="Inception v3",
    family="Inception",
    year=2015,
    authors="Szegedy, Vanhoucke, Ioffe, Shlens and Wojna",
    tagline="Large filters factorised into rows and columns.",
    idea="A 1×7 convolution followed by a 7×1 sees a 7×7 patch with 14 weights per pair of channels instead of 49. "
    "Modules that halve the picture run a strided convolution beside the pooling, so that nothing is squeezed out "
    "first. The auxiliary head that it was trained with is left out.",
    experiment="In an Inception B module, replace a 1×7 and 7×1 pair by one 7×7, and compare the multiply-adds.",
    graph=graphs.inception_v3,
    error=_torchvision(6.6),
    data=imagenet(299),
)

_RESNET18 = _classic(
    name="resnet18",
    title="ResNet-18",
    series="ResNet",
    family="Skip connections",
    year=2015,
    authors="He, Zhang, Ren and Sun",
    tagline="Skip connections let depth grow to 152 layers.",
    idea="Deeper plain networks had been training worse, even on their training data. A residual block learns only a "
    "correction to its input, so doing nothing is easy and gradients have a straight way back. An ensemble won 2015 "
    "with 3.6% top-5 error; a practised person scores about 5%.",
    experiment="Train Small ResNet and its plain twin from this gallery, and compare their training loss.",
    graph=partial(graphs.resnet, 2, 2, 2, 2),
    error=_torchvision(10.9),
)


def _deep_resnet(depths: tuple[int, ...], error: float) -> Preset:
    layers = 3 * sum(depths) + 2
    return replace(
        _RESNET18,
        name=f"resnet{layers}",
        title=f"ResNet-{layers}",
        idea=f"{_RESNET18.idea} From 50 layers on, each block is a bottleneck: 1×1 to narrow, 3×3, 1×1 to widen. As "
        "in torchvision (version 1.5), the stride is on the 3×3, where the paper has it on the first 1×1.",
        experiment="Change how often the long middle stage repeats. That is most of what sets 50, 101 and 152 apart.",
        graph=partial(graphs.resnet, *depths, bottlenecks=True),
        error=_torchvision(error),
    )


_SQUEEZENET = _classic(
    name="squeezenet1.0",
    title="SqueezeNet 1.0",
    series="SqueezeNet",
    family="Small and fast",
    year=2016,
    authors="Iandola, Han, Moskewicz, Ashraf, Dally and Keutzer",
    tagline="AlexNet's accuracy from a fiftieth of its weights.",
    idea="A fire module squeezes its input to a few channels before any 3×3 filter sees it, and the network has no "
    "dense layer at all. It takes 4.8 MiB, against AlexNet's 233.",
    experiment="Compare it with AlexNet: far fewer parameters, but more multiply-adds.",
    graph=partial(graphs.squeezenet, Conv2d(filters=96, kernel=7, stride=2, padding=0), (3, 7)),
    error=_torchvision(19.6),
    hparams=_WITHOUT_NORMALISATION.changed(learning_rate=0.0005),
)

PRESETS = (
    _ALEXNET,
    _VGG16,
    replace(_VGG16, name="vgg19", title="VGG-19", graph=partial(graphs.vgg, 2, 2, 4, 4, 4), error=_torchvision(9.1)),
    _GOOGLENET,
    replace(
        _GOOGLENET,
        name="googlenet-aux",
        title="GoogLeNet with auxiliary heads",
        series="GoogLeNet",
        idea="Two small classifiers branch off the middle of GoogLeNet. In training, their losses are added at a "
        "weight of 0.3, which sends gradients straight to the early layers. They play no part in the answer, and the "
        "published weights leave them untrained.",
        experiment="Set both auxiliary outputs' loss weight to 0, and compare the runs.",
        graph=partial(graphs.googlenet, auxiliary=True),
    ),
    _classic(
        name="inception-v2",
        title="Inception v2",
        family="Inception",
        year=2015,
        authors="Ioffe and Szegedy",
        tagline="The network that introduced batch normalisation.",
        idea="Normalising each layer's input over the batch allows much higher learning rates: it matched "
        "GoogLeNet's accuracy in a fourteenth of the steps. Two 3×3 convolutions replace each 5×5. It is also called "
        "BN-Inception. The first convolution here is an ordinary one, where the paper's is separable.",
        experiment="Train it at a learning rate of 0.01, then try the same with AlexNet, which has no normalisation.",
        graph=graphs.inception_v2,
        error=Mark(7.8, "the paper"),
    ),
    _INCEPTION_V3,
    _classic(
        name="xception",
        title="Xception",
        family="Inception",
        year=2016,
        authors="Chollet",
        tagline="Inception taken to the extreme: a branch per channel.",
        idea="If looking across space and looking across channels are separate jobs, every convolution can be "
        "separable: a filter per channel, then a 1×1 to mix them. With skip connections, it beat Inception v3 at the "
        "same size.",
        experiment="Go into a Separable block, and compare the parameters of its two convolutions.",
        graph=graphs.xception,
        error=Mark(5.5, "the paper"),
        data=imagenet(299),
    ),
    _RESNET18,
    replace(
        _RESNET18, name="resnet34", title="ResNet-34", graph=partial(graphs.resnet, 3, 4, 6, 3), error=_torchvision(8.6)
    ),
    _deep_resnet((3, 4, 6, 3), 7.1),
    _deep_resnet((3, 4, 23, 3), 6.5),
    _deep_resnet((3, 8, 36, 3), 6.0),
    _SQUEEZENET,
    replace(
        _SQUEEZENET,
        name="squeezenet1.1",
        title="SqueezeNet 1.1",
        idea=f"{_SQUEEZENET.idea} Version 1.1 starts with smaller filters and pools earlier, for under half the "
        "arithmetic.",
        experiment="Compare it with version 1.0, and see where the multiply-adds went.",
        graph=partial(graphs.squeezenet, Conv2d(filters=64, stride=2, padding=0), (2, 4)),
        error=_torchvision(19.4),
    ),
    _classic(
        name="mobilenet-v1",
        title="MobileNet v1",
        family="Small and fast",
        year=2017,
        authors="Howard and others",
        tagline="Depthwise, then pointwise: made for phones.",
        idea="Each convolution is split in two: a 3×3 filter per channel, then a 1×1 that mixes the channels. That "
        "takes an eighth to a ninth of the arithmetic, for about a point of accuracy. The activation is ReLU6, as in "
        "the authors' released models.",
        experiment="Go into a block. Nearly all of its multiply-adds are in the 1×1 convolution.",
        graph=graphs.mobilenet_v1,
        error=Mark(10.1, "TensorFlow's released weights"),
    ),
    _classic(
        name="mobilenet-v2",
        title="MobileNet v2",
        family="Small and fast",
        year=2018,
        authors="Sandler, Howard, Zhu, Zhmoginov and Chen",
        tagline="Residual blocks turned inside out.",
        idea="Each block widens six times, filters each channel alone, and narrows again. Skips join the narrow "
        "ends, which keeps memory low, and those ends have no activation, since ReLU would destroy too much of so "
        "few channels.",
        experiment="Open it with its weights, choose Fashion-MNIST on the Train page, and train only a new head.",
        graph=graphs.mobilenet_v2,
        error=_torchvision(9.7),
    ),
)
