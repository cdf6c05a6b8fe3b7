"""Adding, changing, copying and removing nodes. Each edit returns a new graph."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache

from explorer.core.errors import UserError
from explorer.core.naming import free_name
from explorer.graph.layout import LANE, ROW, make_room
from explorer.graph.model import Block, Graph, Node, Point, Port, Wire, new_id
from explorer.graph.wiring import connect, disconnect, fed_by, rewired
from explorer.layers.ends import BlockInput, BlockOutput, Sink, Source
from explorer.layers.layer import Layer

LONGEST_NAME = 80


def stem_of(layer: Layer) -> str:
    """The word from which a new node of this layer is named."""
    return re.sub(r"\W+", "_", layer.kind.lower()) if isinstance(layer, Block) else layer.stem


def new_node(graph: Graph, layer: Layer, position: Point = (0, 0)) -> Node:
    """An unwired node with a name that is free in this graph."""
    stem = stem_of(layer)
    is_end = isinstance(layer, Source | Sink)
    name = free_name(stem if is_end else f"{stem}1", {node.name for node in graph.nodes})
    return Node(layer, name, (None,) * layer.input_count, position)


def add(graph: Graph, node: Node, source: Port | None = None, target: Port | None = None) -> Graph:
    """Adds a node after `source` and before `target`, as far as it has the ports, and clears space for it."""
    graph = graph.with_nodes(node)
    if source and node.layer.input_count:
        graph = connect(graph, Wire(source, Port(node.id)))
    if target and node.layer.output_count:
        graph = connect(graph, Wire(Port(node.id), target))
    return make_room(graph, node.id)


def insert_before(graph: Graph, target: Port, layer: Layer) -> Graph:
    """Puts a layer before an input: in line with its neighbours or, on the way into a merge, in a lane of its own."""
    after = graph[target.node]
    x, y = after.position
    position = (x + LANE, y - ROW) if after.layer.variadic else (x, y - ROW / 2)
    return add(graph, new_node(graph, layer, position), after.inputs[target.slot], target)


def remove(graph: Graph, node_ids: Collection[str]) -> Graph:
    """Removes the nodes. Whatever a removed node fed is fed by that node's first input instead."""
    healed: dict[Port, Port | None] = {}
    removed = set(without_block_ends(graph, node_ids))
    for node in graph.ordered:
        if node.id in removed:
            source = next(filter(None, node.inputs), None)
            for slot in range(node.layer.output_count):
                healed[Port(node.id, slot)] = healed.get(source, source) if source else None
    return Graph(tuple(rewired(node, healed) for node in graph.nodes if node.id not in removed))


def without_block_ends(graph: Graph, node_ids: Collection[str]) -> list[str]:
    """The ids without a block's own inputs and outputs, which are its ports and so are neither removed nor copied."""
    return [each for each in node_ids if not isinstance(graph[each].layer, BlockInput | BlockOutput)]


def move(graph: Graph, positions: Mapping[str, Point]) -> Graph:
    """Moves nodes, by id, to new positions."""
    return graph.with_nodes(*(replace(graph[each], position=place) for each, place in positions.items()))


def rename(graph: Graph, node_id: str, name: str) -> Graph:
    """Gives a node a new name, which must be free in this graph."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"A name needs between 1 and {LONGEST_NAME} characters.")
    if any(node.name == name and node.id != node_id for node in graph.nodes):
        raise UserError(f"Another layer here is already called {name}.")
    return graph.with_nodes(replace(graph[node_id], name=name))


def configure(graph: Graph, node_id: str, /, **settings: object) -> Graph:
    """Changes the settings of a node's layer, and cuts the wires from any outputs that it loses."""
    layer = graph[node_id].layer.changed(**settings)
    if isinstance(layer, Block) and layer.repeat > 1 and layer.input_count != layer.output_count:
        raise UserError("To repeat, a block needs as many outputs as inputs, so that each copy feeds the next.")
    gone = (wire.target for wire in graph.wires_from(node_id) if wire.source.slot >= layer.output_count)
    return disconnect(graph.with_nodes(replace(graph[node_id], layer=layer)), *gone)


def share(graph: Graph, node_id: str, owner: str) -> Graph:
    """Makes a node use the parameters of the node with the id `owner`, at any depth, or its own if that is empty."""
    return graph.with_nodes(replace(graph[node_id], shares=owner))


def freeze(graph: Graph, node_ids: Collection[str], frozen: bool) -> Graph:
    """Freezes or unfreezes the nodes' parameters."""
    return graph.with_nodes(*(replace(graph[each], frozen=frozen) for each in node_ids))


def extract(graph: Graph, node_ids: Collection[str]) -> Graph:
    """These nodes and the wires among them."""
    kept = set(without_block_ends(graph, node_ids))
    nodes = (node for node in graph.nodes if node.id in kept)
    return Graph(tuple(fed_by(n, [port if port and port.node in kept else None for port in n.inputs]) for n in nodes))


def with_ids(graph: Graph, id_for: Callable[[str, str], str] = lambda *_: new_id()) -> Graph:
    """A copy in which every node, at any depth, has the id that `id_for` makes of its old id and its path."""
    id_for, paths = cache(id_for), dict[str, str]()
    for trail, node in graph.walk():
        paths[node.id] = f"{paths[trail[-1]]}.{node.name}" if trail else node.name

    def copied(nodes: tuple[Node, ...], prefix: str) -> Iterator[Node]:
        # A preset may use one block in two places, so its ids are unique only within each graph.
        ids = {node.id: id_for(node.id, prefix + node.name) for node in nodes}
        for node in nodes:
            layer, shares = node.layer, node.shares
            if isinstance(layer, Block):
                inner = Graph(tuple(copied(layer.graph.nodes, f"{prefix}{node.name}.")))
                layer = layer.model_copy(update={"graph": inner})
            if shares in paths:
                shares = ids.get(shares) or id_for(shares, paths[shares])
            inputs = tuple(source and Port(ids[source.node], source.slot) for source in node.inputs)
            imported_as = node.imported_as if ids[node.id] == node.id else ""
            yield replace(node, id=ids[node.id], layer=layer, inputs=inputs, imported_as=imported_as, shares=shares)

    return Graph(tuple(copied(graph.nodes, "")))


def paste(graph: Graph, piece: Graph, shift: Point) -> Graph:
    """Adds the nodes of `piece`, whose ids must be new, renaming those whose names are taken."""
    taken = {node.name for node in graph.nodes}
    pasted = []
    for node in piece.nodes:
        name, (x, y) = free_name(node.name, taken), node.position
        taken.add(name)
        pasted.append(replace(node, name=name, position=(x + shift[0], y + shift[1])))
    return graph.with_nodes(*pasted)
