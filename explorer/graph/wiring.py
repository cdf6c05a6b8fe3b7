"""Making and breaking connections."""

from collections.abc import Mapping
from dataclasses import replace

from explorer.core.errors import UserError
from explorer.graph.model import Graph, Node, Port, Wire


def refusal(graph: Graph, wire: Wire) -> str | None:
    """Why this wire is illegal, or None. Shapes play no part: a misfit is drawn, then explained."""
    source, target = graph[wire.source.node], graph[wire.target.node]
    if source is target:
        return "A layer cannot feed itself."
    if wire.source.slot >= source.layer.output_count:
        return f"Nothing comes out of {source.name}: it is where the data ends."
    if wire.target.slot >= input_slots(target):
        return f"{target.name} takes no input: it is where the data starts."
    if source.id in graph.downstream([target.id]):
        return f"That would make a loop: {target.name} already feeds {source.name}."
    return None


def input_slots(node: Node) -> int:
    """How many inputs a wire can go to. A merge always has room for one more."""
    return len(node.inputs) + (node.layer.variadic and None not in node.inputs)


def free_input(node: Node) -> Port | None:
    """The node's first input that a new wire can go to, if there is one."""
    slot = node.inputs.index(None) if None in node.inputs else len(node.inputs)
    return Port(node.id, slot) if slot < input_slots(node) else None


def open_outputs(graph: Graph) -> list[Port]:
    """The outputs that feed nothing."""
    used = {wire.source for wire in graph.wires}
    ports = (Port(node.id, slot) for node in graph.nodes for slot in range(node.layer.output_count))
    return [port for port in ports if port not in used]


def open_inputs(graph: Graph) -> list[Port]:
    """The inputs that nothing feeds."""
    return [Port(node.id, slot) for node in graph.nodes for slot, fed in enumerate(node.inputs) if not fed]


def connect(graph: Graph, wire: Wire) -> Graph:
    """Adds a wire in place of whatever was wired to that input. It refuses an illegal one."""
    if reason := refusal(graph, wire):
        raise UserError(reason)
    node, slot = graph[wire.target.node], wire.target.slot
    return graph.with_nodes(replace(node, inputs=(*node.inputs[:slot], wire.source, *node.inputs[slot + 1 :])))


def disconnect(graph: Graph, *targets: Port) -> Graph:
    """Cuts the wires into these inputs."""
    cut = [
        fed_by(node, [None if (node.id, slot) in targets else fed for slot, fed in enumerate(node.inputs)])
        for node in (graph[target.node] for target in targets)
    ]
    return graph.with_nodes(*cut)


def fed_by(node: Node, sources: list[Port | None]) -> Node:
    """The node with these inputs. A merge keeps no more empty ones than it needs."""
    while len(sources) > node.layer.input_count and None in sources:
        sources.remove(None)
    return node if tuple(sources) == node.inputs else replace(node, inputs=tuple(sources))


def rewired(node: Node, moves: Mapping[Port, Port | None]) -> Node:
    """The node with each source that is in `moves` replaced, or cut where that gives None."""
    return fed_by(node, [moves.get(source, source) if source else None for source in node.inputs])
