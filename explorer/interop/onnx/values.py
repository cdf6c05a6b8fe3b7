"""What is known of the values in an ONNX graph without running it: their shapes, and which are fixed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, external_data_helper, helper, numpy_helper

from explorer.graph.weights import is_floating
from explorer.interop.onnx.counts import PLAIN_FORMS, STANDARD, WEIGHT_INPUTS, plain_form, subgraphs
from explorer.layers.analysis import Shape

USUAL_SIZE = 224
"""For an axis, other than the batch, that the file leaves open."""
FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
RESHAPES = ("Flatten", "Reshape", "Squeeze", "Unsqueeze")
_MOVES = (*RESHAPES, "Identity", "Transpose", "Cast", "Slice", "Split", "Gather", "Expand", "Tile", "Pad")
"""Operators that give the values of their first input."""
_INDICES = (TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL, TensorProto.STRING)
_SMALL = 64


def load_external_data(graph: onnx.GraphProto, folder: Path) -> list[str]:
    """Reads the tensors that are kept in other files. Gives the names of the files that cannot be read."""
    missing: dict[str, None] = {}
    for tensor in (*graph.initializer, *(each.t for node in graph.node for each in node.attribute)):
        if external_data_helper.uses_external_data(tensor):
            try:
                external_data_helper.load_external_data_for_tensor(tensor, str(folder))
                tensor.data_location = TensorProto.DEFAULT
            except (OSError, ValueError, onnx.checker.ValidationError):
                missing |= {each.value: None for each in tensor.external_data if each.key == "location"}
    return list(missing)


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    """The node's attributes by name, as Python values."""
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def names_read(node: onnx.NodeProto) -> Iterator[str]:
    """The node's inputs, and what its subgraphs read."""
    yield from filter(None, node.input)
    for graph in subgraphs(node):
        yield from (name for inner in graph.node for name in names_read(inner))


class Values:
    """The shapes and fixed values of a model, by name. Making it empties the model's large weights."""

    def __init__(self, model: onnx.ModelProto) -> None:
        graph = model.graph
        self.constants: dict[str, Any] = {}
        self.shapes: dict[str, Shape] = {}
        """With the batch. A shape that is not known is absent."""
        self.types: dict[str, int] = {}
        self.sources: dict[str, set[str]] = {}
        """For a fixed value, the stored tensors that it is made of."""
        self.trained: set[str] = set()
        """The stored tensors that look like weights, and not like indices or settings."""
        self._initializers = {each.name for each in graph.initializer}
        for tensor in graph.initializer:
            self._store(tensor.name, tuple(tensor.dims), tensor.data_type, _array(tensor))
        for sparse in graph.sparse_initializer:
            self._store(sparse.values.name, tuple(sparse.dims), sparse.values.data_type, None)
        fed = [each for each in graph.input if each.name not in self.sources]
        self.unstored = _weights_among(fed, graph)
        """The weights of a model that was exported without them, which it takes as inputs."""
        self.inputs = [each.name for each in fed if each.name not in self.unstored]
        self._infer(model)
        first = self.shapes.get(self.inputs[0], ()) if self.inputs else ()
        self.batch = first[0] if len(first) > 1 else 1
        for name in self.unstored:
            self._store(name, self.shapes[name], TensorProto.FLOAT, _blank(self.shapes[name]))
        self._constants_may_be_weights = not self.trained  # some exporters keep all weights in Constant nodes

    def is_batched(self, name: str) -> bool:
        shape = self.shapes.get(name, ())
        return len(shape) > 1 and shape[0] == self.batch

    def sample_shape(self, name: str) -> Shape:
        """Without the batch. It is empty if it is not known."""
        if name not in self.shapes:
            return ()
        shape = self.shapes[name]
        return (shape[1:] if shape[:1] == (self.batch,) else shape) or (1,)

    def fold(self, node: onnx.NodeProto) -> None:
        """Follows weights on their way to a layer. Arithmetic on shapes needs no values: inference did it."""
        operator, name = node.op_type, node.output[0]
        attributes, shape = attributes_of(node), self.shapes.get(name)
        if operator in ("Constant", "ConstantOfShape") and shape is not None:
            given = next(iter(attributes.values()), np.float32(0))
            value = _array(given) if isinstance(given, TensorProto) else np.asarray(given)
            is_known = value is not None and "sparse_value" not in attributes
            filled = np.broadcast_to(value, shape or value.shape) if is_known else None
            self._store(name, shape, self.types[name], filled)
            if node.input and node.input[0] not in self._initializers:
                self.trained.discard(name)  # such as a mask or a first state
            elif not node.input and self._initializers and is_known and (value == value.flat[0]).all():
                self.sources[name] = set()  # such as the ones and zeros in a group normalisation
            elif not node.input and not self._constants_may_be_weights:
                self.trained.discard(name)
        elif operator in (*_MOVES, "QuantizeLinear", "DequantizeLinear"):
            self._move(node, attributes)
        elif operator not in ("Shape", "Size"):
            sources = {source for each in node.input for source in self.sources.get(each, ())} & self.trained
            self.sources |= dict.fromkeys(node.output, sources)

    def _move(self, node: onnx.NodeProto, attributes: Mapping[str, Any]) -> None:
        operator, source, name = node.op_type, node.input[0], node.output[0]
        value, shape = self.constants.get(source), self.shapes.get(name)
        self.sources |= dict.fromkeys(node.output, self.sources.get(source, set()))
        if operator == "DequantizeLinear":
            self.trained |= self.sources[name]
        if value is None or shape is None:
            return
        if operator == "Identity" and (value.ndim < 2 or value.min() == value.max()):
            # Torch stores tensors that happen to be equal only once, such as the biases of an untrained network.
            self._store(name, shape, self.types[name], value)
        elif operator in (*RESHAPES, "Identity"):
            self.constants[name] = value.reshape(shape) if value.size == prod(shape) else None
        elif operator == "Transpose":
            self.constants[name] = value.transpose(attributes.get("perm"))
        elif operator == "Cast" and attributes["to"] == TensorProto.FLOAT and is_floating(value):
            self.constants[name] = value  # layers compute in float32 whatever they store
        elif operator == "DequantizeLinear" and not attributes.get("block_size"):
            settings = [self.constants.get(each) for each in node.input[1:] if each]
            if all(each is not None for each in settings):
                self.constants[name] = _dequantised(value, attributes.get("axis", 1), *settings)

    def _store(self, name: str, shape: Shape, kind: int, value: Any) -> None:
        self.shapes[name], self.types[name], self.sources[name] = shape, kind, {name}
        self.constants[name] = value
        if shape and kind not in _INDICES:
            self.trained.add(name)

    def _infer(self, model: onnx.ModelProto) -> None:
        graph = model.graph
        for tensor in graph.initializer:
            if prod(tensor.dims) > _SMALL:
                tensor.ClearField("raw_data")  # inference would only copy it about
        for each in graph.input:
            for axis, size in enumerate(each.type.tensor_type.shape.dim if each.name in self.inputs else ()):
                size.dim_value = size.dim_value if size.dim_value > 0 else USUAL_SIZE if axis else 1
        for each in (*graph.value_info, *graph.output):
            if not all(size.dim_value > 0 for size in each.type.tensor_type.shape.dim):
                each.type.tensor_type.ClearField("shape")
        plain = onnx.ModelProto()
        plain.CopyFrom(model)
        for node in plain.graph.node:
            if node.domain not in STANDARD and node.op_type in PLAIN_FORMS:
                node.CopyFrom(plain_form(node))
        with suppress(onnx.shape_inference.InferenceError):  # then only the shapes that the file states are known
            graph = onnx.shape_inference.infer_shapes(plain, data_prop=True).graph
        for each in (*graph.input, *graph.value_info, *graph.output):
            tensor_type = each.type.tensor_type
            sizes = tuple(size.dim_value for size in tensor_type.shape.dim)
            self.types.setdefault(each.name, tensor_type.elem_type)
            if tensor_type.HasField("shape") and all(size > 0 for size in sizes):
                self.shapes.setdefault(each.name, sizes)


def _array(tensor: TensorProto) -> Any:
    """A weight whose file is missing is blank, and any other such tensor is None."""
    if external_data_helper.uses_external_data(tensor):
        return _blank(tuple(tensor.dims)) if tensor.data_type in FLOATS else None
    return numpy_helper.to_array(tensor)


def _blank(shape: Shape) -> Any:
    """An array that takes no memory."""
    return np.broadcast_to(np.float32("nan"), shape)


def _dequantised(value: Any, axis: int, scale: Any, zero: Any = None) -> Any:
    along = [-1 if scale.size > 1 and at == axis % value.ndim else 1 for at in range(value.ndim)]
    offset = 0 if zero is None else zero.astype(np.float32).reshape(along)
    return (value.astype(np.float32) - offset) * scale.astype(np.float32).reshape(along)


def _weights_among(inputs: list[onnx.ValueInfoProto], graph: onnx.GraphProto) -> list[str]:
    """The inputs after the first that reach a layer as its weights, and if there are any, the rows beside them."""
    wanted: set[str] = set()
    for node in reversed(graph.node):
        places = WEIGHT_INPUTS.get(node.op_type, ())
        wanted.update(name for place, name in enumerate(node.input) if place in places)
        if node.op_type in (*_MOVES, "Concat") and wanted.intersection(node.output):
            wanted.update(node.input if node.op_type == "Concat" else node.input[:1])
    tables = {node.input[0] for node in graph.node if node.op_type == "Gather"}
    tensors = {each.name: each.type.tensor_type for each in inputs[1:]}
    ranks = {
        name: len(each.shape.dim)
        for name, each in tensors.items()
        if each.elem_type in FLOATS and each.shape.dim and all(size.dim_value > 0 for size in each.shape.dim)
    }
    lookups = (node for node in graph.node if node.op_type == "Gather" and not attributes_of(node).get("axis"))
    if wanted.isdisjoint(ranks) and not any(ranks.get(node.input[0]) == 2 for node in lookups):
        return []
    return [name for name, rank in ranks.items() if name in wanted or name in tables or rank == 1]
