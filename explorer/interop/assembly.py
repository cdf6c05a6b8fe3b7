"""What the importers share: a flat list of layers becomes a project whose submodules are blocks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod

from explorer.core.errors import UserError
from explorer.core.naming import free_name
from explorer.data.dataset import NO_DATA
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.schemas import ImageSchema
from explorer.graph import edits, grouping
from explorer.graph.layout import arrange
from explorer.graph.model import Block, Graph, Node, Port
from explorer.graph.planner import plan
from explorer.graph.weights import Weights
from explorer.interop.state_dict import Tensors
from explorer.layers.analysis import Shape
from explorer.layers.convolution import Conv1d, Conv2d, DepthwiseConv2d
from explorer.layers.layer import Layer
from explorer.layers.pooling import GlobalAveragePool, GlobalMaxPool
from explorer.layers.shaping import Flatten, Mean, Reshape
from explorer.project.project import Project, TrainedWeights

Scope = tuple[str, ...]
"""The names of the submodules around a layer, outermost first."""


class Assembly:
    """An imported model's layers and weights, as they are collected."""

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._scopes: dict[str, Scope] = {}
        self._owners: dict[str, str] = {}
        self.weights: Weights = {}
        self.kinds: dict[Scope, str] = {}
        """What sort of block a scope is, where that is known."""

    def add(
        self,
        layer: Layer,
        inputs: Sequence[Port],
        scope: Scope = (),
        tensors: Tensors | None = None,
        imported_as: str = "",
    ) -> Port:
        """Layers that are `imported_as` the same module share the first one's tensors."""
        name, shares = "", self._owners.get(imported_as, "")
        if shares:
            scope, tensors = scope[:-1], None
            name = f"{imported_as.rpartition('.')[2]}_again"[-edits.LONGEST_NAME :]
        node = Node(layer, name, tuple(inputs), imported_as=imported_as, shares=shares)
        if imported_as:
            self._owners.setdefault(imported_as, node.id)
        self._nodes.append(node)
        self._scopes[node.id] = scope
        if tensors:
            self.weights[node.id] = tensors
        return Port(node.id)

    def graph(self) -> Graph:
        return self._nested(Graph(tuple(self._nodes)), ())

    def _nested(self, graph: Graph, outer: Scope) -> Graph:
        members = defaultdict(list)
        for node in graph.nodes:
            if len(scope := self._scopes.get(node.id, ())) > len(outer):
                members[scope[: len(outer) + 1]].append(node.id)
        inside = [node for node in graph.nodes if node.inputs and node.layer.output_count]
        if len(members) == 1 and 1 < len(inside) == len(next(iter(members.values()))):
            return self._nested(graph, next(iter(members)))  # a wrapper around everything adds nothing
        names = {
            node_id: scope[-1] for scope, node_ids in members.items() for node_id in node_ids if len(node_ids) == 1
        }
        for scope, node_ids in members.items():
            with suppress(UserError):  # a module that is called twice, with other layers between, stays flat
                if len(node_ids) > 1:
                    graph = self._grouped(graph, scope, set(node_ids))
                    names[graph.nodes[-1].id] = scope[-1]
        return arrange(_named(graph, names))

    def _grouped(self, graph: Graph, scope: Scope, node_ids: set[str]) -> Graph:
        graph = grouping.group(graph, node_ids)
        block = graph.nodes[-1]
        graph = graph.edited_inside((block.id,), lambda inner: self._nested(inner, scope))
        return edits.configure(graph, block.id, kind=self.kinds.get(scope, "Block")[: edits.LONGEST_NAME])


def _named(graph: Graph, wanted: Mapping[str, str]) -> Graph:
    """A name that is only a number, as in a Sequential, says what it numbers."""
    taken: set[str] = set()
    names = {}
    for node in graph.ordered:
        stem, name = edits.stem_of(node.layer), wanted.get(node.id) or node.name * (not isinstance(node.layer, Block))
        name = f"{stem}{name}" if name.isdigit() else name[: edits.LONGEST_NAME]
        names[node.id] = free_name(name or edits.new_node(Graph(), node.layer).name, taken)
        taken.add(names[node.id])
    return Graph(tuple(replace(node, name=names[node.id]) for node in graph.nodes))


def convolution(weight: Shape, channels: int, groups: int, **settings: object) -> Layer:
    """The convolution layer whose weight has this shape, for an input of so many channels."""
    settings |= {"kernel": weight[2:]}
    if len(weight) == 4 and 1 < groups == channels:
        return DepthwiseConv2d().changed(multiplier=weight[0] // channels, **settings)
    return (Conv2d if len(weight) == 4 else Conv1d)().changed(filters=weight[0], groups=groups, **settings)


def reshaping(given: Shape, shape: Shape) -> Layer | None:
    """The layer that turns the given shape into `shape`, or None where nothing changes."""
    if given == shape:
        return None
    return Flatten() if shape == (prod(given),) else Reshape().changed(shape=shape)


def reduction(given: Shape, axes: Sequence[int], keep_axes: bool, is_max: bool) -> Layer:
    """The layer for a mean or maximum over `axes`, which count the batch. Raises UserError if there is none."""
    axes = sorted(axis % (len(given) + 1) for axis in axes)
    if axes == [*range(2, len(given) + 1)] and len(given) <= 3 and not keep_axes:
        return GlobalMaxPool() if is_max else GlobalAveragePool()
    if is_max:
        raise UserError("a maximum over other axes")
    return Mean().changed(axes=axes, keep_axes=keep_axes)


def project_from(
    assembly: Assembly, labels: Sequence[str], preprocessing: Preprocessing, origin: str | None
) -> Project:
    """The project of an imported model.

    Without labels that fit, classes are numbered. Without an origin, the weights mean nothing and are left out.
    """
    graph = assembly.graph()
    planned = plan(graph)
    shape = signal.shape if planned.outputs and (signal := planned.outputs[0].signal) else ()
    rows = {step.signal and step.signal.shape for step in planned.outputs}
    classes = shape[0] if len(shape) == 1 and len(rows) == 1 and shape[0] <= 100_000 else 0
    data = ImageSchema(
        NO_DATA, tuple(labels if len(labels) == classes else map(str, range(classes))), preprocessing.shape
    )
    trained = TrainedWeights(assembly.weights, preprocessing, data, origin) if origin else None
    return Project(graph, data, trained=trained, pretrained=trained, published_preprocessing=preprocessing)
