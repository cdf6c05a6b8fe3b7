"""Turning nodes into a block, and back."""

from collections.abc import Collection
from dataclasses import replace
from statistics import fmean

from explorer.core.errors import UserError
from explorer.graph.edits import move, new_node, paste, with_ids
from explorer.graph.layout import ROW, arrange, make_room
from explorer.graph.model import Block, Graph, Node, Port, repeat_mark, repeated_id
from explorer.graph.wiring import open_outputs, rewired
from explorer.layers.ends import BlockInput, BlockOutput, Sink, Source


def group(graph: Graph, node_ids: Collection[str]) -> Graph:
    """Replaces the nodes by a block, which is the last node of the result."""
    members = [node for node in graph.ordered if node.id in node_ids and not isinstance(node.layer, Source | Sink)]
    inside = {node.id for node in members}
    if not members:
        raise UserError("Select the layers to group first. Inputs and outputs stay outside a block.")
    leaving = [wire for node in members for wire in graph.wires_from(node.id) if wire.target.node not in inside]
    if inside & graph.downstream(wire.target.node for wire in leaving):
        raise UserError("A path leaves the selection and comes back into it. Select the layers on it too.")

    loose_ends = [port for port in open_outputs(graph) if port.node in inside]
    outputs = list(dict.fromkeys([*(wire.source for wire in leaving), *loose_ends]))
    inner, inputs = _enclosed(members, outputs)
    outer = Graph(tuple(node for node in graph.nodes if node.id not in inside))
    block = replace(new_node(outer, Block(graph=arrange(inner)), members[0].position), inputs=inputs)
    moves = {port: Port(block.id, slot) for slot, port in enumerate(outputs)}
    return Graph((*(rewired(node, moves) for node in outer.nodes), block))


def _enclosed(members: list[Node], outputs: list[Port]) -> tuple[Graph, tuple[Port | None, ...]]:
    """The members between block inputs and outputs, and what fed each of those inputs."""
    inside = {node.id for node in members}
    inner = Graph(tuple(members))
    entrances: dict[object, tuple[Port, Port | None]] = {}
    for node in members:
        inputs = list(node.inputs)
        for slot, source in enumerate(node.inputs):
            if source and source.node in inside:
                continue
            origin = source or (node.id, slot, "unwired")
            if origin not in entrances:
                entrance = new_node(inner, BlockInput())
                inner, entrances[origin] = inner.with_nodes(entrance), (Port(entrance.id), source)
            inputs[slot] = entrances[origin][0]
        inner = inner.with_nodes(replace(node, inputs=tuple(inputs)))
    for port in outputs:
        inner = inner.with_nodes(replace(new_node(inner, BlockOutput()), inputs=(port,)))
    return inner, tuple(source for _, source in entrances.values())


def ungroup(graph: Graph, block_id: str) -> Graph:
    """Puts the block's layers in its place, once for each repeat."""
    node = graph[block_id]
    if not isinstance(block := node.layer, Block):
        raise UserError(f"{node.name} is not a block.")
    flowing, freed = list(node.inputs), list[Node]()
    for repeat in range(block.repeat):
        layers, flowing = _unwrapped(_repeat_of(block, block_id, repeat), flowing)
        freed += [replace(layer, frozen=layer.frozen or node.frozen) for layer in layers]
    moves = {Port(block_id, slot): source for slot, source in enumerate(flowing)}
    outer = Graph(tuple(rewired(other, moves) for other in graph.nodes if other is not node))
    return _placed(paste(outer, Graph(tuple(freed)), (0, 0)), freed, node)


def _repeat_of(block: Block, block_id: str, repeat: int) -> Graph:
    """One repeat's graph, moved below the repeats before it."""
    copy = with_ids(block.graph, lambda node_id, _: repeated_id(node_id, repeat_mark(block_id, repeat)))
    copy = arrange(copy, wrap=False)
    drop = repeat * (max(node.position[1] for node in copy.nodes) - ROW) if copy.nodes else 0
    return move(copy, {node.id: (node.position[0], node.position[1] + drop) for node in copy.nodes})


def _unwrapped(inner: Graph, sources: list[Port | None]) -> tuple[list[Node], list[Port | None]]:
    """A block's layers wired straight to `sources`, and the ports that fed its outputs."""
    moves = {Port(node.id): source for node, source in zip(inner.of_kind(BlockInput), sources, strict=True)}
    wired = Graph(tuple(rewired(node, moves) for node in inner.nodes))
    layers = [node for node in wired.nodes if not isinstance(node.layer, BlockInput | BlockOutput)]
    return layers, [node.inputs[0] for node in wired.of_kind(BlockOutput)]


def _placed(graph: Graph, freed: list[Node], block: Node) -> Graph:
    if not freed:
        return graph
    shift_x = block.position[0] - fmean(node.position[0] for node in freed)
    shift_y = block.position[1] - min(node.position[1] for node in freed)
    graph = move(graph, {node.id: (node.position[0] + shift_x, node.position[1] + shift_y) for node in freed})
    return make_room(graph, *(node.id for node in freed))
