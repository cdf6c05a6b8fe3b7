"""Drawing a graph from code, the way a forward method reads."""

from dataclasses import replace

from explorer.graph.edits import new_node
from explorer.graph.layout import arrange
from explorer.graph.model import Block, Graph, Port
from explorer.layers.ends import BlockInput, BlockOutput
from explorer.layers.layer import Layer


class Sketch:
    """A graph that is being written in code, a layer at a time."""

    def __init__(self) -> None:
        self._graph = Graph()

    def add(self, layer: Layer, *inputs: Port, name: str | None = None) -> Port:
        node = new_node(self._graph, layer)
        self._graph = self._graph.with_nodes(replace(node, inputs=inputs, name=name or node.name))
        return Port(node.id)

    def chain(self, source: Port, *layers: Layer) -> Port:
        for layer in layers:
            source = self.add(layer, source)
        return source

    def graph(self) -> Graph:
        return arrange(self._graph)


def chain(first: Layer, *rest: Layer) -> Graph:
    """A graph of these layers, each feeding the next."""
    sketch = Sketch()
    sketch.chain(sketch.add(first), *rest)
    return sketch.graph()


def chain_block(kind: str, *layers: Layer, repeat: int = 1) -> Block:
    """A block of these layers, each feeding the next."""
    return Block(kind=kind, repeat=repeat, graph=chain(BlockInput(), *layers, BlockOutput()))
