"""Where nodes go. Data flows downwards, and a long network continues in a new column, like a newspaper."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from math import ceil, inf, sqrt
from statistics import fmean

from explorer.graph.model import Graph, Node, Point

NODE_WIDTH, NODE_HEIGHT = 184, 40
ROW = 68
"""From one node's centre to the next below it."""
LANE = NODE_WIDTH + 24
COLUMN_GAP = 56
_ASPECT = 2.0
_SHORTEST_COLUMN = 5


def arrange(graph: Graph, wrap: bool = True) -> Graph:
    """The graph with all its nodes laid out afresh."""
    edges = [(wire.source.node, wire.target.node) for wire in graph.wires]
    places = positions([node.id for node in graph.ordered], edges, wrap)
    return Graph(tuple(replace(node, position=places[node.id]) for node in graph.nodes))


def positions(nodes: list[str], edges: list[tuple[str, str]], wrap: bool = True) -> dict[str, Point]:
    """Centres for nodes that are listed sources first."""
    parents = defaultdict(list)
    for source, target in edges:
        parents[target].append(source)
    depth: dict[str, int] = {}
    rows: dict[int, list[str]] = defaultdict(list)
    for node in nodes:
        depth[node] = max((depth[parent] + 1 for parent in parents[node]), default=0)
        rows[depth[node]].append(node)

    across: dict[str, float] = {}
    for level in range(len(rows)):
        wanted = {node: fmean([across[parent] for parent in parents[node]] or [0]) for node in rows[level]}
        across |= _spread(wanted)

    places: dict[str, Point] = {}
    left = 0.0
    breaks = _column_breaks(len(rows), [(depth[source], depth[target]) for source, target in edges]) if wrap else []
    for first, end in zip([0, *breaks], [*breaks, len(rows)], strict=True):
        column = [node for level in range(first, end) for node in rows[level]]
        shift = left - min((across[node] for node in column), default=0)
        places |= {node: (across[node] + shift, (depth[node] - first) * ROW) for node in column}
        left = max((places[node][0] for node in column), default=0) + NODE_WIDTH + COLUMN_GAP
    return places


def _spread(wanted: dict[str, float]) -> dict[str, float]:
    """Each node of a row as near to where it wants to be as its neighbours allow."""
    row = sorted(wanted, key=wanted.__getitem__)
    packed = list(accumulate((wanted[node] for node in row), lambda last, x: max(x, last + LANE)))
    drift = fmean(packed) - fmean(wanted.values())
    return {node: x - drift for node, x in zip(row, packed, strict=True)}


def _column_breaks(levels: int, spans: list[tuple[int, int]]) -> list[int]:
    """The levels that start a new column. A column ends only where a single wire leaves it."""
    change = [0] * (levels + 1)
    for start, end in spans:
        change[start + 1] += 1
        change[end + 1] -= 1
    crossing = list(accumulate(change))
    tallest = max(_SHORTEST_COLUMN, ceil(sqrt(levels * (NODE_WIDTH + COLUMN_GAP) / (ROW * _ASPECT))))
    if levels <= tallest + 2:
        return []
    height = ceil(levels / ceil(levels / tallest))
    breaks = [0]
    for level in range(1, levels - 2):
        if level - breaks[-1] >= height and crossing[level] <= 1:
            breaks.append(level)
    return breaks[1:]


def make_room(graph: Graph, *node_ids: str) -> Graph:
    """Pushes other nodes up and down until these, which stay where they are, have space."""
    fixed = [graph[each].position for each in node_ids]
    top = min(y for _, y in fixed)
    others = [node for node in graph.nodes if node.id not in node_ids]
    below = [node for node in others if node.position[1] >= top]
    above = [node for node in others if node.position[1] < top]
    return graph.with_nodes(*_pushed(below, fixed, direction=1), *_pushed(above, fixed, direction=-1))


def _pushed(nodes: list[Node], obstacles: list[Point], direction: int) -> Iterator[Node]:
    pushing = [(x, y * direction) for x, y in obstacles]
    for node in sorted(nodes, key=lambda node: node.position[1] * direction):
        x, y = node.position
        clear = max((edge + ROW for lane, edge in pushing if abs(lane - x) < NODE_WIDTH), default=-inf)
        if y * direction < clear:
            pushing.append((x, clear))
            yield replace(node, position=(x, clear * direction))
