"""Where a new layer goes, and what it gets wired to."""

from collections.abc import Mapping
from math import dist
from typing import NamedTuple

from explorer.graph import wiring
from explorer.graph.geometry import distance_to_route, input_point, output_point
from explorer.graph.layout import LANE, NODE_WIDTH, ROW
from explorer.graph.model import Graph, Node, Point, Port, Wire
from explorer.layers.ends import Sink
from explorer.layers.layer import Layer

_WIRE_REACH, _END_REACH = 60, 130


class Landing(NamedTuple):
    position: Point
    source: Port | None = None
    target: Port | None = None


def dropped_at(point: Point, layer: Layer, graph: Graph, routes: Mapping[Wire, list[Point]]) -> Landing:
    """On the nearest wire, or between the open ends nearby, or on its own."""
    ends = _open_ends(point, layer, graph)
    if layer.input_count and layer.output_count and routes:
        distance, wire = min((distance_to_route(point, corners), wire) for wire, corners in routes.items())
        if distance < min([_WIRE_REACH, *(reach for reach, _ in filter(None, ends))]):
            return _aligned(Landing(point, *wire), graph)
    source, target = (end and end[1] for end in ends)
    if source and target and wiring.refusal(graph, Wire(source, target)):
        target = None
    return _aligned(Landing(point, source, target), graph)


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
    """For the keyboard: on the selected wire, after the selected node, or else just before the output."""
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
