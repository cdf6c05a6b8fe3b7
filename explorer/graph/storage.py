"""Graphs as JSON, for the clipboard and the project file, and the checks on what comes back."""

from functools import cache
from typing import Annotated

from pydantic import AfterValidator, TypeAdapter

from explorer.core.errors import UserError
from explorer.graph.model import Block, Graph
from explorer.layers.ends import BlockInput, BlockOutput

DEEPEST_NESTING = 24


def _checked(graph: Graph) -> Graph:
    _check_wiring(graph, depth=0)
    ids = [node.id for _, node in graph.walk()]
    if len(ids) != len(set(ids)):
        raise ValueError("has two layers with the same id")
    if any("#" in each for each in ids):
        raise ValueError("has a layer with # in its id")
    return graph


def _check_wiring(graph: Graph, depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise ValueError(f"nests blocks more than {DEEPEST_NESTING} deep")
    if not depth and (graph.of_kind(BlockInput) or graph.of_kind(BlockOutput)):
        raise ValueError("has a block's input or output outside any block")
    for source, _ in graph.wires:
        if source.node not in graph or not 0 <= source.slot < graph[source.node].layer.output_count:
            raise ValueError("has a wire that comes from nowhere")
    if len(graph.ordered) != len(graph.nodes):
        raise ValueError("has a loop")
    for node in graph.nodes:
        spare = len(node.inputs) - node.layer.input_count
        if spare < 0 or (spare and not node.layer.variadic):
            raise ValueError(f"gives {node.name} the wrong number of inputs")
        if isinstance(block := node.layer, Block):
            if block.repeat > 1 and block.input_count != block.output_count:
                raise ValueError(f"repeats {node.name}, which cannot feed itself")
            _check_wiring(block.graph, depth + 1)


def require_storable(graph: Graph) -> None:
    """Refuses a graph that a project could not be saved with."""
    try:
        _checked(graph)
    except ValueError as error:
        raise UserError(f"That cannot be done, since the result {error}.") from None


StoredGraph = Annotated[Graph, AfterValidator(_checked)]


@cache
def _adapter() -> TypeAdapter[Graph]:
    return TypeAdapter(StoredGraph)


def to_json(graph: Graph) -> bytes:
    """The graph as JSON."""
    return _adapter().dump_json(graph)


def from_json(text: bytes) -> Graph:
    """The graph that this JSON holds, validated."""
    return _adapter().validate_json(text)
