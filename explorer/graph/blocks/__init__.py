"""Functions that return the famous building blocks, made of the palette's own layers."""

from collections.abc import Callable
from math import gcd

from explorer.graph.blocks import inception, mobile, residual, transformer, units
from explorer.graph.model import Block

PALETTE_BLOCKS: tuple[Callable[[int], Block], ...] = (
    lambda channels: units.conv_unit(max(channels, 16)),
    lambda channels: residual.residual(channels),
    lambda channels: residual.bottleneck(channels, max(1, channels // 4)),
    lambda _: inception.naive_inception(16, 32, 8),
    lambda _: inception.inception(16, (24, 32), (4, 8), 8),
    lambda _: mobile.fire(16, 64),
    lambda channels: mobile.separable(max(channels, 16)),
    lambda channels: mobile.inverted_residual(channels, channels),
    lambda width: transformer.encoder(width, gcd(width, 4), 4 * width),
    lambda width: transformer.encoder(width, gcd(width, 4), 4 * width, causal=True),
    lambda width: transformer.decoder(width, gcd(width, 4), 4 * width),
)
"""Each is given the number of channels or features that will reach it, so that a skip fits from the start."""

EXPLANATIONS = {
    "Conv unit": "Convolution, batch normalisation and an activation: the usual way to use a convolution.",
    "Residual": "Two convolutions learn a correction, which is added to the block's input. Gradients flow back "
    "through the skip undiminished.",
    "Bottleneck": "A residual block that narrows with a 1×1 convolution, does its 3×3 work cheaply, and widens again.",
    "Naive inception": "Filters of three sizes and a pooling look at the same input, and their results are stacked.",
    "Inception": "Parallel branches of different reach, each made cheap by a 1×1 bottleneck, then stacked.",
    "Fire": "Squeezes the channels with a 1×1 convolution, then expands them with 1×1 and 3×3 side by side.",
    "Depthwise-separable": "Filters each channel alone, then mixes the channels with a 1×1 convolution.",
    "Inverted residual": "Widens, filters each channel alone and narrows again, with the skip between the narrow ends.",
    "Transformer encoder": "Self-attention lets every step read all the others, then two dense layers work on each "
    "step alone. Both parts have a skip around them.",
    "Causal transformer": "An encoder block in which each step reads only those before it. GPT is a stack of these.",
    "Transformer decoder": "Causal self-attention over the output so far, then cross-attention into its second input, "
    "the encoded sentence. It passes that on, so that it can be repeated.",
}
"""By kind of block."""
