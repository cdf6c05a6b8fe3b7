"""The transformer's blocks, normalised before each part, which trains without a long warm-up."""

from explorer.graph.model import Block, Port
from explorer.graph.sketch import Sketch
from explorer.layers.activation import ReLU
from explorer.layers.attention import CrossAttention, SelfAttention
from explorer.layers.dense import Dense
from explorer.layers.ends import BlockInput, BlockOutput
from explorer.layers.layer import Layer
from explorer.layers.merge import Add
from explorer.layers.normalisation import LayerNorm


def encoder(width: int, heads: int, hidden: int, causal: bool = False) -> Block:
    """A transformer block of self-attention and a feed-forward part, each with a skip."""
    sketch = Sketch()
    x = _corrected(sketch, sketch.add(BlockInput()), SelfAttention(heads=heads, causal=causal))
    sketch.add(BlockOutput(), _feed_forward(sketch, x, width, hidden))
    return Block(kind="Causal transformer" if causal else "Transformer encoder", graph=sketch.graph())


def decoder(width: int, heads: int, hidden: int) -> Block:
    """A transformer block with cross-attention.

    It passes the encoder's result on unchanged, so that it can be repeated.
    """
    sketch = Sketch()
    x, encoded = sketch.add(BlockInput()), sketch.add(BlockInput(), name="encoded")
    x = _corrected(sketch, x, SelfAttention(heads=heads))
    looked_up = sketch.add(CrossAttention(heads=heads), sketch.add(LayerNorm(), x), encoded, name="cross")
    sketch.add(BlockOutput(), _feed_forward(sketch, sketch.add(Add(), looked_up, x), width, hidden))
    sketch.add(BlockOutput(), encoded, name="passed_on")
    return Block(kind="Transformer decoder", graph=sketch.graph())


def _feed_forward(sketch: Sketch, x: Port, width: int, hidden: int) -> Port:
    return _corrected(sketch, x, Dense(units=hidden), ReLU(), Dense(units=width))


def _corrected(sketch: Sketch, x: Port, *layers: Layer) -> Port:
    return sketch.add(Add(), sketch.chain(x, LayerNorm(), *layers), x)
