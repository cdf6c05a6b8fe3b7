"""A network as the user drew it."""

from __future__ import annotations

import heapq
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import FailFast, Field, FiniteFloat, PlainSerializer, PlainValidator

from explorer.layers.ends import BlockInput, BlockOutput
from explorer.layers.layer import LAYERS, Family, Layer

Point = tuple[FiniteFloat, FiniteFloat]
Trail = tuple[str, ...]
"""The ids of the blocks that lead to a nested graph, outermost first."""


class Port(NamedTuple):
    """One of a node's outputs or inputs."""

    node: str
    slot: int = 0


class Wire(NamedTuple):
    """A connection from an output to an input."""

    source: Port
    target: Port


def new_id() -> str:
    """A random id for a node."""
    return secrets.token_hex(5)


def _load_layer(stored: Any) -> Layer:
    settings = dict(stored) if isinstance(stored, dict) else {}
    name = str(settings.pop("type", None))
    if name not in LAYERS:
        raise ValueError(f"has the unknown type {name!r}")
    return LAYERS[name].model_validate(settings)


def _store_layer(layer: Layer) -> dict[str, Any]:
    return {"type": layer.id, **layer.model_dump(mode="json")}


@dataclass(frozen=True)
class Node:
    """A layer's place in a graph."""

    layer: Annotated[Layer, PlainValidator(_load_layer), PlainSerializer(_store_layer)]
    name: str
    inputs: tuple[Port | None, ...] = ()
    """What is wired to each input, in order."""
    position: Point = (0, 0)
    """Of its centre."""
    frozen: bool = False
    """Training leaves its weights alone."""
    id: str = field(default_factory=new_id)
    """Unique in the whole network, and kept through every edit: weights are stored under it."""
    imported_as: str = ""
    """The name of the torch module that its weights were in."""
    shares: str = ""
    """The id of the node whose parameters it uses."""


@dataclass(frozen=True)
class Graph:
    """An immutable set of nodes, each of which names the outputs that feed it."""

    nodes: Annotated[tuple[Node, ...], FailFast()] = ()

    def __getitem__(self, node_id: str) -> Node:
        return self._by_id[node_id]

    def __contains__(self, node_id: object) -> bool:
        return node_id in self._by_id

    @cached_property
    def _by_id(self) -> Mapping[str, Node]:
        return {node.id: node for node in self.nodes}

    @cached_property
    def wires(self) -> tuple[Wire, ...]:
        return tuple(
            Wire(source, Port(node.id, slot))
            for node in self.nodes
            for slot, source in enumerate(node.inputs)
            if source
        )

    @cached_property
    def _leaving(self) -> Mapping[str, list[Wire]]:
        leaving = defaultdict(list)
        for wire in self.wires:
            leaving[wire.source.node].append(wire)
        return leaving

    def wires_from(self, node_id: str) -> list[Wire]:
        return self._leaving.get(node_id, [])

    @cached_property
    def ordered(self) -> tuple[Node, ...]:
        """Each node after all that feed it, and otherwise in the order of their making."""
        rank = {node.id: index for index, node in enumerate(self.nodes)}
        waiting = [sum(source is not None for source in node.inputs) for node in self.nodes]
        ready = [index for index, count in enumerate(waiting) if not count]
        ordered = []
        while ready:
            ordered.append(self.nodes[heapq.heappop(ready)])
            for wire in self.wires_from(ordered[-1].id):
                index = rank[wire.target.node]
                waiting[index] -= 1
                if not waiting[index]:
                    heapq.heappush(ready, index)
        return tuple(ordered)

    def downstream(self, node_ids: Iterable[str]) -> set[str]:
        """These nodes and all that they feed, however indirectly."""
        reached = set(node_ids)
        for node in self.ordered:
            if any(source and source.node in reached for source in node.inputs):
                reached.add(node.id)
        return reached

    def of_kind(self, kind: type[Layer]) -> list[Node]:
        return [node for node in self.nodes if isinstance(node.layer, kind)]

    def walk(self, trail: Trail = ()) -> Iterator[tuple[Trail, Node]]:
        """Every node, those inside blocks too."""
        for node in self.ordered:
            yield trail, node
            if isinstance(node.layer, Block):
                yield from node.layer.graph.walk((*trail, node.id))

    def with_nodes(self, *nodes: Node) -> Graph:
        """Replaces the nodes that have these ids, and adds the others."""
        return Graph(tuple({**self._by_id, **{node.id: node for node in nodes}}.values()))

    def inside(self, trail: Trail) -> Graph:
        return self._block(trail[0]).graph.inside(trail[1:]) if trail else self

    def edited_inside(self, trail: Trail, edit: Callable[[Graph], Graph]) -> Graph:
        if not trail:
            return edit(self)
        block = self._block(trail[0])
        edited = block.model_copy(update={"graph": block.graph.edited_inside(trail[1:], edit)})
        return self.with_nodes(replace(self[trail[0]], layer=edited))

    def _block(self, node_id: str) -> Block:
        block = self[node_id].layer
        assert isinstance(block, Block)
        return block


class Block(Layer):
    """Several layers that act as one. Double-click to go inside. Each repeat has weights of its own."""

    id, title, family, stem = "block", "Block", Family.BLOCK, "block"

    repeat: int = Field(default=1, ge=1, le=1000, description="How many copies run one after the other")
    kind: str = Field(default="Block", min_length=1, max_length=80, description="What this sort of block is called")
    graph: Graph = Graph()

    @property
    def input_count(self) -> int:
        return len(self.graph.of_kind(BlockInput))

    @property
    def output_count(self) -> int:
        return len(self.graph.of_kind(BlockOutput))

    @property
    def heading(self) -> str:
        return self.kind

    @property
    def caption(self) -> str:
        """How often it repeats or, around a single layer with a width, that layer's setting."""
        if self.repeat > 1:
            return f"×{self.repeat}"
        inner = [node.layer for node in self.graph.nodes if node.layer.width_setting or isinstance(node.layer, Block)]
        return inner[0].caption if len(inner) == 1 and inner[0].width_setting else ""


def repeat_mark(block_id: str, repeat: int) -> tuple[str, ...]:
    """What sets the nodes of one repeat apart from the first."""
    return (f"{block_id.partition('~')[0]}-{repeat}",) if repeat else ()


def repeated_id(node_id: str, marks: tuple[str, ...]) -> str:
    """The id of a node's copy in a repeated block. Ungrouping hands out the same ids, so weights stay."""
    if not marks:
        return node_id
    original, *earlier = node_id.split("~")
    return "~".join([original, *sorted([*earlier, *marks])])
