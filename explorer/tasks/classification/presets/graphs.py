"""The ImageNet networks' graphs. They follow torchvision, and timm for Xception and MobileNet v1."""

from collections.abc import Iterable, Iterator

from explorer.graph.blocks import inception as modules
from explorer.graph.blocks.inception import HALVE, MAX_AROUND, MEAN_AROUND, unit
from explorer.graph.blocks.mobile import fire, inverted_residual, separable
from explorer.graph.blocks.residual import bottleneck, residual
from explorer.graph.blocks.units import conv_unit, normalised, repeated, with_skip
from explorer.graph.model import Block, Graph
from explorer.graph.sketch import Sketch, chain, chain_block
from explorer.layers.activation import ReLU, ReLU6
from explorer.layers.convolution import Conv2d, DepthwiseConv2d
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.layer import Layer
from explorer.layers.normalisation import Dropout
from explorer.layers.pooling import AdaptiveAveragePool, GlobalAveragePool, MaxPool
from explorer.layers.shaping import Flatten

_PHOTO, _LARGE_PHOTO = Input(shape=(3, 224, 224)), Input(shape=(3, 299, 299))
_LOGITS = Dense(units=1000)
_HALVE_UP = MaxPool(kernel=3, stride=2, ceil_mode=True)
_HALVE_PADDED = MaxPool(kernel=3, stride=2, padding=1)


def _pooled_head(dropout: float = 0) -> list[Layer]:
    return [GlobalAveragePool(), *([Dropout(rate=dropout)] if dropout else []), _LOGITS, Output()]


def alexnet() -> Graph:
    """AlexNet, with torchvision's widths."""
    hidden = (Dropout(rate=0.5), Dense(units=4096), ReLU())
    return chain(
        _PHOTO,
        *(Conv2d(filters=64, kernel=11, stride=4, padding=2), ReLU(), HALVE),
        *(Conv2d(filters=192, kernel=5), ReLU(), HALVE),
        *(Conv2d(filters=384), ReLU(), Conv2d(filters=256), ReLU(), Conv2d(filters=256), ReLU(), HALVE),
        *(AdaptiveAveragePool(size=6), Flatten(), *hidden, *hidden, _LOGITS, Output()),
    )


def vgg(*depths: int) -> Graph:
    """A VGG network with so many convolutions in each of its five stages."""
    stages = (
        chain_block("Stage", *(Conv2d(filters=filters), ReLU()) * depth, MaxPool())
        for filters, depth in zip((64, 128, 256, 512, 512), depths, strict=True)
    )
    hidden = (Dense(units=4096), ReLU(), Dropout(rate=0.5))
    return chain(_PHOTO, *stages, AdaptiveAveragePool(size=7), Flatten(), *hidden, *hidden, _LOGITS, Output())


def _inception_stem() -> Block:
    return chain_block("Stem", unit(64, 7, stride=2), _HALVE_UP, unit(64), unit(192, 3), _HALVE_UP)


_GOOGLENET = {
    "3a": (64, (96, 128), (16, 32), 32),
    "3b": (128, (128, 192), (32, 96), 64),
    "4a": (192, (96, 208), (16, 48), 64),
    "4b": (160, (112, 224), (24, 64), 64),
    "4c": (128, (128, 256), (24, 64), 64),
    "4d": (112, (144, 288), (32, 64), 64),
    "4e": (256, (160, 320), (32, 128), 128),
    "5a": (256, (160, 320), (32, 128), 128),
    "5b": (384, (192, 384), (48, 128), 128),
}


def googlenet(auxiliary: bool = False) -> Graph:
    """GoogLeNet, with its two auxiliary heads if they are wanted."""
    sketch, after = Sketch(), {}
    pools = {"3b": [_HALVE_UP], "4e": [MaxPool(ceil_mode=True)]}
    x = sketch.chain(sketch.add(_PHOTO), _inception_stem())
    for name, widths in _GOOGLENET.items():
        after[name] = sketch.add(modules.inception(*widths, wide_kernel=3), x, name=f"inception{name}")
        x = sketch.chain(after[name], *pools.get(name, ()))
    sketch.chain(x, *_pooled_head(dropout=0.2))
    for number, name in enumerate(("4a", "4d") if auxiliary else (), 1):
        layers = (AdaptiveAveragePool(size=4), unit(128), Flatten(), Dense(units=1024), ReLU(), Dropout(rate=0.7))
        logits = sketch.add(chain_block("Auxiliary head", *layers, _LOGITS), after[name], name=f"aux{number}")
        sketch.add(Output(auxiliary=True, loss_weight=0.3), logits, name=f"aux_output{number}")
    return sketch.graph()


def inception_v2() -> Graph:
    """Inception v2, also called BN-Inception."""
    module, reduction = modules.double_inception, modules.double_reduction
    return chain(
        _PHOTO,
        _inception_stem(),
        module(64, (64, 64), (64, 96), MEAN_AROUND, 32),
        module(64, (64, 96), (64, 96), MEAN_AROUND, 64),
        reduction((128, 160), (64, 96)),
        module(224, (64, 96), (96, 128), MEAN_AROUND, 128),
        module(192, (96, 128), (96, 128), MEAN_AROUND, 128),
        module(160, (128, 160), (128, 160), MEAN_AROUND, 96),
        module(96, (128, 192), (160, 192), MEAN_AROUND, 96),
        reduction((128, 192), (192, 256)),
        module(352, (192, 320), (160, 224), MEAN_AROUND, 128),
        module(352, (192, 320), (192, 224), MAX_AROUND, 128),
        *_pooled_head(),
    )


def inception_v3() -> Graph:
    """Inception v3, without its auxiliary head."""
    early = (unit(32, 3, stride=2, padding=0), unit(32, 3, padding=0), unit(64, 3), HALVE)
    return chain(
        _LARGE_PHOTO,
        chain_block("Stem", *early, unit(80), unit(192, 3, padding=0), HALVE),
        *(modules.inception_a(32), *repeated(modules.inception_a(64), 2), modules.reduction_a()),
        *(modules.inception_b(128), *repeated(modules.inception_b(160), 2), modules.inception_b(192)),
        *(modules.reduction_b(), *repeated(modules.inception_c(), 2)),
        *_pooled_head(dropout=0.5),
    )


def xception() -> Graph:
    """Xception, made of separable convolutions with skip connections."""

    def filtering(filters: int) -> Block:
        return chain_block("Separable", DepthwiseConv2d(bias=False), *normalised(filters, 1))

    def activated(*widths: int) -> list[Layer]:
        return [layer for filters in widths for layer in (ReLU(), filtering(filters))]

    def reducing(main: Iterable[Layer], filters: int) -> Block:
        return with_skip("Reduction", [*main, _HALVE_PADDED], normalised(filters, 1, stride=2))

    return chain(
        _LARGE_PHOTO,
        chain_block("Stem", conv_unit(32, stride=2, padding=0), conv_unit(64, padding=0)),
        reducing(activated(128, 128)[1:], 128),
        reducing(activated(256, 256), 256),
        reducing(activated(728, 728), 728),
        *repeated(with_skip("Middle flow", activated(728, 728, 728)), 8),
        reducing(activated(728, 1024), 1024),
        *(filtering(1536), ReLU(), filtering(2048), ReLU()),
        *_pooled_head(),
    )


def resnet(*depths: int, bottlenecks: bool = False) -> Graph:
    """A ResNet with so many blocks in each of its four stages."""

    def block(width: int, stride: int = 1, project: bool = False) -> Block:
        return bottleneck(4 * width, width, stride, project) if bottlenecks else residual(width, stride, project)

    sketch = Sketch()
    stem = chain_block("Stem", *normalised(64, 7, stride=2), ReLU(), _HALVE_PADDED)
    x = sketch.add(stem, sketch.add(_PHOTO), name="stem")
    for stage, (width, stride, depth) in enumerate(zip((64, 128, 256, 512), (1, 2, 2, 2), depths, strict=True), 1):
        if project := stride > 1 or bottlenecks:
            x = sketch.add(block(width, stride, project), x, name=f"entry{stage}")
        x = sketch.add(block(width).changed(repeat=depth - project), x, name=f"stage{stage}")
    sketch.chain(x, *_pooled_head())
    return sketch.graph()


def squeezenet(first: Conv2d, pools_after: tuple[int, int]) -> Graph:
    """A SqueezeNet with this first convolution, which also pools after the fire modules with these numbers."""

    def fires() -> Iterator[Layer]:
        for number, squeeze in enumerate((16, 16, 32, 32, 48, 48, 64, 64), 1):
            yield fire(squeeze, 4 * squeeze)
            if number in pools_after:
                yield _HALVE_UP

    head = (Dropout(rate=0.5), Conv2d(filters=1000, kernel=1), ReLU(), GlobalAveragePool(), Output())
    return chain(_PHOTO, first, ReLU(), _HALVE_UP, *fires(), *head)


def mobilenet_v1() -> Graph:
    """MobileNet v1, a chain of depthwise separable convolutions."""
    stages = (
        each
        for filters, depth in ((128, 2), (256, 2), (512, 6), (1024, 2))
        for each in (separable(filters, stride=2), *repeated(separable(filters), depth - 1))
    )
    return chain(_PHOTO, conv_unit(32, stride=2, activation=ReLU6), separable(64), *stages, *_pooled_head())


def _mobilenet_v2_trunk() -> list[Block]:
    channels, blocks = 16, [inverted_residual(32, 16, expansion=1)]
    for filters, depth, stride in ((24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)):
        blocks.append(inverted_residual(channels, filters, stride))
        blocks += repeated(inverted_residual(filters, filters), depth - 1)
        channels = filters
    return [conv_unit(32, stride=2, activation=ReLU6), *blocks]


def mobilenet_v2() -> Graph:
    """MobileNet v2, made of inverted residual blocks."""
    return chain(_PHOTO, *_mobilenet_v2_trunk(), conv_unit(1280, 1, activation=ReLU6), *_pooled_head(dropout=0.2))


def rock_paper_scissors() -> Graph:
    """MobileNet v2 on smaller pictures and without its last, widest convolution, which keeps it under 8 MB."""
    head = (GlobalAveragePool(), Dropout(rate=0.2), Dense(units=4), Output())
    return chain(Input(shape=(3, 128, 128)), *_mobilenet_v2_trunk(), *head)
