"""Where ports are and which way wires run, in the canvas's coordinates."""

from collections.abc import Sequence
from itertools import pairwise
from math import hypot

from explorer.graph.layout import COLUMN_GAP, NODE_HEIGHT, NODE_WIDTH, ROW
from explorer.graph.model import Graph, Node, Point, Wire

_PORT_PITCH = 22
_ABOVE, _BELOW = 8, ROW - NODE_HEIGHT - 8
"""Wires turn this far above and below a node, which leaves room for the shape under it."""
_CLEARANCE = 12


def output_point(node: Node, slot: int) -> Point:
    """Where a wire leaves this output of the node."""
    x, y = node.position
    count = node.layer.output_count
    return x + (slot - (count - 1) / 2) * NODE_WIDTH / (count + 0.2), y + NODE_HEIGHT / 2


def input_point(node: Node, slot: int) -> Point:
    """Where a wire enters the node. The first of two is in the middle, so the main path beside a skip runs straight."""
    x, y = node.position
    count = len(node.inputs)
    pitch = min(_PORT_PITCH, (NODE_WIDTH - 20) / (count + 2))
    return x + (slot - ((count - 1) / 2 if count > 2 else 0)) * pitch, y - NODE_HEIGHT / 2


def route(graph: Graph, wire: Wire) -> list[Point]:
    """The corners of one of the graph's wires."""
    start = output_point(graph[wire.source.node], wire.source.slot)
    end = input_point(graph[wire.target.node], wire.target.slot)
    # Wires into a wide merge turn at different heights, the outermost lowest, so that each can be followed.
    count = len(graph[wire.target.node].inputs)
    from_outside = min(wire.target.slot, count - 1 - wire.target.slot)
    return route_between(start, end, graph.nodes, min(5 + 5 * from_outside, 15) if count > 2 else _ABOVE)


def route_between(start: Point, end: Point, nodes: Sequence[Node] = (), above: float = _ABOVE) -> list[Point]:
    """The corners of a wire, which keeps to horizontals and verticals and goes round the nodes."""
    (x1, y1), (x2, y2) = start, end
    leave, arrive = y1 + _BELOW, y2 - above
    if y2 < y1 + _ABOVE:
        apart = abs(x2 - x1) > NODE_WIDTH + _CLEARANCE
        side = (NODE_WIDTH + COLUMN_GAP) / 2
        lane = x2 - (side if x2 > x1 else -side) if apart else max(x1, x2) + side
        lane = _free_lane(lane, arrive, leave, nodes)
    elif y2 - y1 < ROW:
        return [start, (x1, arrive), (x2, arrive), end]
    else:
        lane = _free_lane(x1, leave, arrive, nodes)
    return [start, (x1, leave), (lane, leave), (lane, arrive), (x2, arrive), end]


def _free_lane(wanted: float, top: float, bottom: float, nodes: Sequence[Node]) -> float:
    reach = NODE_WIDTH / 2 + _CLEARANCE
    for x in sorted(x for x, y in (node.position for node in nodes) if top < y < bottom):
        if abs(x - wanted) < reach:
            wanted = x + reach
    return wanted


def distance_to_route(point: Point, corners: list[Point]) -> float:
    """How far a point is from the nearest part of a wire with these corners."""
    x, y = point
    return min(
        hypot(max(min(x1, x2) - x, 0, x - max(x1, x2)), max(min(y1, y2) - y, 0, y - max(y1, y2)))
        for (x1, y1), (x2, y2) in pairwise(corners)
    )
