"""Where a new layer goes, and what it gets wired to."""

from collections.abc import Mapping
from dataclasses import replace
from math import dist
from typing import NamedTuple

from explorer.graph import edits, wiring
from explorer.graph.geometry import distance_to_route, input_point, output_point
from explorer.graph.layout import COLUMN_GAP, LANE, NODE_HEIGHT, NODE_WIDTH, ROW
from explorer.graph.model import Graph, Node, Point, Port, Wire
from explorer.layers.activation import Activation
from explorer.layers.ends import Sink
from explorer.layers.layer import Layer

_WIRE_REACH, _END_REACH = 60, 130


class Landing(NamedTuple):
    """The place of a new layer, and the ports that it will be wired to."""

    position: Point
    source: Port | None = None
    target: Port | None = None


def dropped_at(point: Point, layer: Layer, graph: Graph, routes: Mapping[Wire, list[Point]]) -> Landing:
    """Where a dropped layer lands: on the nearest wire, or between the open ends nearby, or on its own."""
    ends = _open_ends(point, layer, graph)
    if layer.input_count and layer.output_count and routes:
        distance, wire = min((distance_to_route(point, corners), wire) for wire, corners in routes.items())
        if distance < min([_WIRE_REACH, *(reach for reach, _ in filter(None, ends))]):
            return _aligned(Landing(point, *wire), graph)
    source, target = (end and end[1] for end in ends)
    if source and target and wiring.refusal(graph, Wire(source, target)):
        target = None
    return _aligned(Landing(point, source, target), graph)


def swapped_at(point: Point, layer: Layer, graph: Graph) -> Graph | None:
    """The graph with `layer` in place of the node at that point, if both are activations."""
    for old in graph.of_kind(Activation) if isinstance(layer, Activation) else ():
        if abs(old.position[0] - point[0]) < NODE_WIDTH / 2 and abs(old.position[1] - point[1]) < NODE_HEIGHT / 2:
            is_outdated = old.name.rstrip("0123456789") == old.layer.stem != layer.stem
            name = edits.new_node(graph, layer).name if is_outdated else old.name
            return graph.with_nodes(replace(old, layer=layer, name=name))
    return None


def pasted_at(point: Point | None, piece: Graph, graph: Graph) -> Point:
    """The shift that puts the piece at the point, or else where it was, and then to the right of all in its way."""
    xs, ys = zip(*(node.position for node in piece.nodes), strict=True)
    x, y = point or (min(xs), min(ys))
    for other_x, other_y in sorted(node.position for node in graph.nodes):
        is_level = -ROW < other_y - y < max(ys) - min(ys) + ROW
        if is_level and (not point or -LANE < other_x - x < max(xs) - min(xs) + LANE):
            x = other_x + NODE_WIDTH + COLUMN_GAP
    return x - min(xs), y - min(ys)


def _open_ends(point: Point, layer: Layer, graph: Graph) -> list[tuple[float, Port] | None]:
    outputs = [(output_point(graph[port.node], port.slot), port) for port in wiring.open_outputs(graph)]
    inputs = [(input_point(graph[port.node], port.slot), port) for port in wiring.open_inputs(graph)]
    above = [(dist(point, at), port) for at, port in outputs if layer.input_count and at[1] - ROW / 2 < point[1]]
    below = [(dist(point, at), port) for at, port in inputs if layer.output_count and at[1] + ROW / 2 > point[1]]
    return [min((end for end in ends if end[0] < _END_REACH), default=None) for ends in (above, below)]


def _aligned(landing: Landing, graph: Graph) -> Landing:
    """Lines up with a neighbour, as long as that leaves the node under the cursor."""
    x, y = landing.position
    lanes = [graph[port.node].position[0] for port in (landing.source, landing.target) if port]
    return landing._replace(position=(next((lane for lane in lanes if abs(lane - x) < NODE_WIDTH / 2 - 8), x), y))


def typed_after(node: Node | None, wire: Wire | None, graph: Graph, otherwise: Point) -> Landing:
    """Where a typed layer lands: on the selected wire, after the selected node, or else just before the output."""
    if not node and not wire:
        node = next(iter(graph.of_kind(Sink)), None)
    if node and not node.layer.output_count:
        fed = node.inputs[0]
        loose = wiring.open_outputs(graph)
        if not fed and not loose:
            return Landing((node.position[0], node.position[1] - ROW), None, Port(node.id))
        wire = Wire(fed or loose[-1], Port(node.id))
    elif node and len(leaving := graph.wires_from(node.id)) == 1:
        wire = leaving[0]
    if wire:
        x, y = graph[wire.source.node].position
        return Landing((x, y + ROW), *wire)
    if node:
        x, y = node.position
        return Landing((x + LANE * len(graph.wires_from(node.id)), y + ROW), Port(node.id))
    return Landing(otherwise)
