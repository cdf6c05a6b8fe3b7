"""The network as a figure: the graph as it is laid out, then one panel for each kind of block."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import resvg_py

from explorer.core.wording import count_text, shape_text
from explorer.graph.geometry import output_point, route
from explorer.graph.layout import NODE_HEIGHT, NODE_WIDTH, arrange
from explorer.graph.model import Block, Graph, Node
from explorer.graph.plan import Plan, Step
from explorer.layers.ends import BlockInput, BlockOutput

INK, MUTED, _WIRE = "#1d2330", "#566175", "#7c879a"
FONTS = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"
_MARGIN, _TITLE, _ROW_WIDTH = 24, 34, 1400
_ARROW = (
    '<marker id="tip" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="5" markerHeight="5" orient="auto">'
    f'<path d="M0 0L6 3L0 6z" fill="{_WIRE}"/></marker>'
)
_MOST_PANELS = 8
_LARGEST_PNG_SIDE = 8000


class _Panel(NamedTuple):
    width: float
    height: float
    markup: str


def write_svg(graph: Graph, plan: Plan, name: str) -> str:
    """An SVG diagram of the network, with further panels for its kinds of block."""
    title = f"{name}: {plan.parameters:,} parameters, {count_text(plan.macs)} multiply-adds"
    panels = [_panel(graph, plan, title)]
    for block, step in _kinds_of_block(plan.steps)[:_MOST_PANELS]:
        inner = arrange(block.graph, wrap=len(block.graph.nodes) > 12)
        panels.append(_panel(inner, plan, f"{block.kind} ({step.path})"))
    placed, x, y, width, height = [], 0.0, 0.0, 0.0, 0.0
    for panel in panels:
        if x and x + panel.width > max(_ROW_WIDTH, panels[0].width):
            x, y = 0, height
        placed.append(f'<g transform="translate({x:g} {y:g})">{panel.markup}</g>')
        x += panel.width
        width, height = max(width, x), max(height, y + panel.height)
    return svg_of(width, height, [_ARROW, *placed])


def svg_of(width: float, height: float, parts: Sequence[str]) -> str:
    """An SVG file with these parts on white paper."""
    size = f'width="{width:g}" height="{height:g}" viewBox="0 0 {width:g} {height:g}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONTS}">'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


def write_png(svg: str) -> bytes:
    """An SVG as a PNG of up to three times the size, which prints at about 300 dpi."""
    size = re.search(r'width="([^"]+)" height="([^"]+)"', svg)
    assert size
    width, height = map(float, size.groups())
    scale = min(3, _LARGEST_PNG_SIDE / max(width, height))
    return bytes(resvg_py.svg_to_bytes(svg_string=svg, width=max(1, round(width * scale))))


def _kinds_of_block(steps: Sequence[Step]) -> list[tuple[Block, Step]]:
    """The first of each kind, outermost first."""
    found: dict[str, tuple[Block, Step]] = {}
    while steps:
        for step in steps:
            if isinstance(step.node.layer, Block):
                found.setdefault(step.node.layer.kind, (step.node.layer, step))
        steps = [inner for step in steps for repeat in step.repeats[:1] for inner in repeat]
    return list(found.values())


def _panel(graph: Graph, plan: Plan, title: str) -> _Panel:
    routes = [route(graph, wire) for wire in graph.wires]
    centres = (node.position for node in graph.nodes)
    corners = [(x + side * NODE_WIDTH / 2, y + side * NODE_HEIGHT / 2) for x, y in centres for side in (-1, 1)]
    xs, ys = zip(*corners, *(point for points in routes for point in points), strict=True) if corners else ([0], [0])
    wires = (
        f'<polyline points="{" ".join(f"{x:g},{y:g}" for x, y in points)}" fill="none" stroke="{_WIRE}" '
        'stroke-width="1.2" stroke-linejoin="round" marker-end="url(#tip)"/>'
        for points in routes
    )
    nodes = (part for node in graph.nodes for part in _node(node, plan.by_key[node.id]))
    shift = f"{_MARGIN - min(xs):g} {_MARGIN + _TITLE - min(ys):g}"
    heading = text_at(_MARGIN, _MARGIN + 12, title, 14, bold=True)
    markup = "\n".join([heading, f'<g transform="translate({shift})">', *wires, *nodes, "</g>"])
    width = max(max(xs) - min(xs), 8.5 * len(title))
    return _Panel(width + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN + _TITLE, markup)


def _node(node: Node, step: Step) -> Iterator[str]:
    (x, y), layer = node.position, node.layer
    box = f'x="{x - NODE_WIDTH / 2:g}" y="{y - NODE_HEIGHT / 2:g}" width="{NODE_WIDTH}" height="{NODE_HEIGHT}" rx="6"'
    yield f'<rect {box} fill="white"/>'
    yield f'<rect {box} fill="{layer.family.color}" fill-opacity="0.16" stroke="{layer.family.color}"/>'
    details = [node.name, layer.caption] if not isinstance(layer, BlockInput | BlockOutput) else []
    yield text_at(x, y - 2 if details else y + 4, shortened(layer.heading, 24), 12, bold=True, anchor="middle")
    yield text_at(x, y + 12, shortened(" · ".join(filter(None, details)), 32), 10, MUTED, anchor="middle")
    for slot, signal in enumerate(step.outputs):
        port_x, port_y = output_point(node, slot)
        yield text_at(port_x + 7, port_y + 14, shape_text(signal.shape) if signal else "", 10)


def text_at(
    x: float, y: float, text: str, size: int, color: str = INK, bold: bool = False, anchor: str = "start"
) -> str:
    """An SVG element that shows the text at that point, or nothing for an empty text."""
    printable = "".join(filter(str.isprintable, text))
    style = f'font-size="{size}" fill="{color}" text-anchor="{anchor}"' + ' font-weight="bold"' * bold
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(printable)}</text>' if text else ""


def shortened(text: str, most: int) -> str:
    """The text cut to at most `most` characters, with an ellipsis if any are lost."""
    return text if len(text) <= most else f"{text[: most - 1]}…"
