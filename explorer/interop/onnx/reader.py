"""An ONNX file as a project. What we know becomes layers with weights, and the rest opaque nodes."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import TopologicalSorter
from math import isqrt, prod
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import inliner

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.images.preprocessing import IMAGENET_MEAN, IMAGENET_STD, Preprocessing, is_channels_last
from explorer.data.schemas import ImageSchema
from explorer.graph.model import Port
from explorer.graph.planner import MOST_LAYERS
from explorer.graph.weights import is_floating
from explorer.interop.assembly import Assembly, Scope, project_from
from explorer.interop.onnx.counts import STANDARD, WEIGHT_INPUTS, WITHOUT_WEIGHTS, macs_of, plain_form, subgraphs
from explorer.interop.onnx.metadata import OnnxDescription, as_drawn, description_of
from explorer.interop.onnx.nodes import ON_ANY_AXES, Operation, convert
from explorer.interop.onnx.values import FLOATS, RESHAPES, Values, attributes_of, load_external_data, names_read
from explorer.interop.state_dict import Tensors
from explorer.layers.analysis import Shape
from explorer.layers.ends import Input, Output
from explorer.layers.foreign import Opaque
from explorer.layers.layer import Layer
from explorer.layers.shaping import Flatten
from explorer.project.interpretation import ASSUMING, as_built, with_labels
from explorer.project.project import Project, TrainedWeights

_MOST_AXES = 5
_SMALLEST_SIDE = 8
_IMAGENET_CROP = 0.875


def read_onnx(path: Path, imagenet_labels: Sequence[str]) -> Project:
    """The file's network. If its weights are missing, it has none, and their origin says why."""
    origin = f"From {path.name}"
    try:
        model = _load(path)
        missing = load_external_data(model.graph, path.parent)
        ours = description_of(model)
        if ours and not missing and (project := as_drawn(model, ours, origin)):
            return _with_preprocessing(project)
        values = Values(model)
        assembly = _Reading(model, values, has_weights=not (missing or values.unstored)).assembly
    except OSError as error:
        raise UserError(f"{path} could not be opened: {error.strerror or error}.") from None
    except (DecodeError, ValueError, LookupError, TypeError, onnx.checker.ValidationError):
        raise UserError(f"{path.name} is not an ONNX file, or it is damaged.") from None
    if not values.inputs:
        raise UserError(f"{path.name} takes no input, so it is no network.")

    classes = values.sample_shape(model.graph.output[0].name)
    preprocessing, guess = _guessed_preprocessing(values.sample_shape(values.inputs[0]), classes)
    if missing:
        origin += f", whose weights are in {listing(missing)}, which is missing or cannot be read"
    elif values.unstored:
        origin += ", which takes its weights as inputs and does not hold them"
    elif not (ours and ours.preprocessing):
        origin += guess
    if ours and ours.preprocessing:
        return _as_described(project_from(assembly, (), ours.preprocessing, origin), ours)
    return as_built(project_from(assembly, ours.labels if ours else imagenet_labels, preprocessing, origin))


def _load(path: Path) -> onnx.ModelProto:
    model = onnx.load_model(str(path), format="protobuf", load_external_data=False)
    if not model.graph.output:
        raise DecodeError
    if model.functions:
        model = inliner.inline_local_functions(model)
    if len(model.graph.node) > MOST_LAYERS:
        raise UserError(f"{path.name} has over {MOST_LAYERS:,} operations, the limit.")
    _sort(model.graph)
    return model


def _sort(graph: onnx.GraphProto) -> None:
    """Puts each operation after those that it reads, which some converters do not. A sorted graph stays as it is."""
    makers = {name: at for at, node in enumerate(graph.node) for name in node.output}
    needs = {at: {makers[name] for name in names_read(node) if name in makers} for at, node in enumerate(graph.node)}
    if any(maker > at for at, needed in needs.items() for maker in needed):
        nodes = [graph.node[at] for at in TopologicalSorter(needs).static_order()]
        graph.ClearField("node")
        graph.node.extend(nodes)


def _as_described(project: Project, description: OnnxDescription) -> Project:
    """Our own file keeps its labels and history after another tool has changed its operations."""
    with suppress(UserError):  # the outputs are no longer those that the labels are for
        project = with_labels(project, description.labels)
    weights = {} if description.untrained else project.weights  # nothing says any more which are the random ones
    trained = replace(description.trained(weights, _trained_of(project).origin), data=project.data)
    return replace(project, trained=trained, pretrained=trained)


def _trained_of(project: Project) -> TrainedWeights:
    assert project.trained
    return project.trained


def _with_preprocessing(project: Project) -> Project:
    """A network that was exported untrained has none of its own."""
    trained = _trained_of(project)
    if trained.preprocessing or not isinstance(project.data, ImageSchema):
        return project
    preprocessing, guess = _guessed_preprocessing(project.plan.input_shape, (len(project.data.labels),))
    trained = replace(trained, preprocessing=preprocessing, origin=trained.origin + guess)
    return replace(project, trained=trained, pretrained=trained)


def _guessed_preprocessing(shape: Shape, classes: Shape) -> tuple[Preprocessing, str]:
    """With the words that name the guess, which are empty if the input cannot be a picture."""
    pictures = _picture_shape(shape)
    if pictures and pictures[0] == 3:
        crop = _IMAGENET_CROP if prod(classes) == 1000 else 1
        scale = IMAGENET_MEAN, IMAGENET_STD
        return Preprocessing("photo", pictures, *scale, crop), f"{ASSUMING}ImageNet's scaling"
    guess = f"{ASSUMING}grey values from 0 to 1" if pictures else ""
    return Preprocessing("photo", pictures or (1, 28, 28), (0.0,), (1.0,)), guess


def _picture_shape(shape: Shape) -> tuple[int, int, int] | None:
    """Channels, height and width. A long row may hold a square picture."""
    if is_channels_last(shape):
        shape = (shape[2], *shape[:2])
    elif len(shape) == 2 and min(shape) >= _SMALLEST_SIDE:
        shape = (1, *shape)
    elif len(shape) == 1:
        squares = (
            (channels, side, side) for channels in (1, 3) if (side := isqrt(shape[0] // channels)) >= _SMALLEST_SIDE
        )
        shape = next((each for each in squares if prod(each) == shape[0]), ())
    return (shape[0], shape[1], shape[2]) if len(shape) == 3 and shape[0] in (1, 3) and max(shape) <= 8192 else None


def _is_one_pixel(shape: Shape) -> bool:
    """Whether it is a row of logits, as a last convolution leaves them."""
    return len(shape) == 3 and (1, 1) in (shape[1:], shape[:2])


class _Reading:
    def __init__(self, model: onnx.ModelProto, values: Values, has_weights: bool) -> None:
        graph, nodes = model.graph, list(model.graph.node)
        self.assembly = Assembly()
        self._values, self._has_weights = values, has_weights
        self._opset = next((each.version for each in model.opset_import if each.domain in STANDARD), 1)
        self._ports: dict[str, Port] = {}
        self._counted: set[str] = set()
        self._modules: dict[str, tuple[Layer, list[str], Tensors]] = {}
        self._readers = Counter(name for node in nodes for name in names_read(node))
        self._readers.update(each.name for each in graph.output)
        adders = (node for node in nodes if node.op_type == "Add" and node.domain in STANDARD)
        self._adders = {name: node for node in adders for name in node.input}

        for name in values.inputs:
            if len(shape := self._shape(name)) > _MOST_AXES:
                raise UserError(f"The input {name} has over {_MOST_AXES} axes besides the batch, the limit.")
            self._ports[name] = self.assembly.add(Input().changed(shape=shape), [], (name,))
        for node in nodes:
            if any(node.output) and node.output[0] not in self._ports:
                self._read(node)
        for each in graph.output:
            fixed = Opaque(operation="Constant", takes=(), gives=self._shape(each.name), uncounted=())
            port = self._ports.get(each.name) or self.assembly.add(fixed, [])
            if _is_one_pixel(self._shape(each.name)):
                port = self.assembly.add(Flatten(), [port])
            self.assembly.add(Output(), [port], (each.name,))

    def _shape(self, name: str) -> Shape:
        return self._values.sample_shape(name) or ((1,) if name in self._values.inputs else ())

    def _read(self, node: onnx.NodeProto) -> None:
        flowing = [name for name in names_read(node) if name in self._ports]
        if not (flowing or subgraphs(node)) or node.op_type in ("Shape", "Size"):
            self._values.fold(node)
            return
        outputs = [name for name in node.output if name in self._readers] or [next(filter(None, node.output))]
        with suppress(UserError):
            if outputs == node.output[:1] and self._may_be_layer(node, flowing):
                self._add_layer(node, flowing)
                return
        self._add_opaque(node, flowing, outputs)

    def _may_be_layer(self, node: onnx.NodeProto, flowing: list[str]) -> bool:
        """Our layers take floats with the batch first, and need every other input to be known."""
        values, tensors = self._values, [*flowing, node.output[0]]
        counts_from_last = values.batch == 1 and attributes_of(node).get("axis") == -1
        settled = all(not name or name in flowing or values.constants.get(name) is not None for name in node.input)
        return (
            node.domain in STANDARD
            and node.input[0] in flowing
            and all(name in values.shapes and values.types[name] in FLOATS for name in tensors)
            and (node.op_type in ON_ANY_AXES or counts_from_last or all(map(values.is_batched, tensors)))
            and (settled or node.op_type in (*RESHAPES, "Resize"))
        )

    def _add_layer(self, node: onnx.NodeProto, flowing: list[str]) -> None:
        values, name = self._values, node.output[0]
        constants = [values.constants.get(each) for each in node.input]
        inputs, given = [self._ports[each] for each in flowing], list(map(self._shape, flowing))
        last, bias = self._bias_after(node) or (name, "")
        operation = Operation(node.op_type, attributes_of(node), constants, given, self._shape(name), self._opset)
        has_sizes = node.op_type == "Resize" and any(node.input[3:])
        layer, arrays = convert(operation._replace(bias=values.constants.get(bias), has_sizes=has_sizes))
        if not layer:
            self._ports[name] = inputs[0]
            return
        sources = [source for each in (*node.input, bias) if arrays for source in sorted(values.sources.get(each, ()))]
        self._counted.update(sources)
        tensors = {key: _owned(array) for key, array in arrays.items() if self._has_weights}
        module = self._module_of(layer, sources, tensors)
        self._ports[name] = self._ports[last] = self.assembly.add(layer, inputs, _scope(node), tensors, module)

    def _module_of(self, layer: Layer, sources: list[str], tensors: Tensors) -> str:
        """The name under which layers share their weights. It is empty for one that shares only some."""
        if not sources:
            return ""
        module = sources[0].removesuffix(".weight")
        first_layer, first_sources, first = self._modules.setdefault(module, (layer, sources, tensors))
        is_same = (first_layer, first_sources) == (layer, sources) and (
            first is tensors or all(np.array_equal(array, first[key]) for key, array in tensors.items())
        )
        return module if is_same else ""

    def _add_opaque(self, node: onnx.NodeProto, flowing: list[str], outputs: list[str]) -> None:
        plain, values = plain_form(node), self._values
        weights = self._weights_of(plain) - self._counted
        self._counted |= weights
        macs = macs_of(plain, attributes_of(plain), values.shapes, values.batch)
        # Another domain may pack its weights, or keep them in attributes.
        hides_weights = bool(subgraphs(node)) or (
            plain.domain not in STANDARD
            and (plain.domain == "ai.onnx.ml" or any(values.types[name] not in FLOATS for name in weights))
        )
        counts = {
            "weight_count": sum(prod(values.shapes[name]) for name in weights),
            "macs": macs or 0,
            "uncounted": [name for name, lacks in (("parameters", hides_weights), ("macs", macs is None)) if lacks],
        }
        inputs, given = [self._ports[name] for name in flowing], tuple(map(self._shape, flowing))
        for name in outputs:
            opaque = Opaque(operation=node.op_type, takes=given, gives=self._shape(name), uncounted=())
            layer = opaque.changed(**counts) if name == outputs[0] else opaque
            self._ports[name] = self.assembly.add(layer, inputs, _scope(node))

    def _weights_of(self, node: onnx.NodeProto) -> set[str]:
        """The stored tensors that are its parameters."""
        sources = [self._values.sources.get(name, set()) for name in node.input]
        if node.op_type in WEIGHT_INPUTS:
            return {name for at, each in enumerate(sources) if at in (0, *WEIGHT_INPUTS[node.op_type]) for name in each}
        fixed = set[str]().union(*sources[: 1 if node.op_type in WITHOUT_WEIGHTS else None]) & self._values.trained
        return {name for name in fixed if not self._scales_input(node, self._values.shapes[name])}

    def _scales_input(self, node: onnx.NodeProto, shape: Shape) -> bool:
        """Whether a stored tensor of this shape is a mean or a std that comes before all weights."""
        if self._counted or prod(shape) != max(shape, default=1):
            return False
        return node.op_type in ("Sub", "Div") or (node.op_type in ("Add", "Mul") and shape[-3:] == (3, 1, 1))

    def _bias_after(self, node: onnx.NodeProto) -> tuple[str, str] | None:
        """Many exporters add a layer's bias in an operation of its own. Gives the names of its output and the bias."""
        values, name = self._values, node.output[0]
        adder = self._adders.get(name)
        if node.op_type not in ("MatMul", "Conv") or any(node.input[2:]) or not adder or self._readers[name] > 1:
            return None
        bias = next((each for each in adder.input if values.constants.get(each) is not None), None)
        if not bias or values.shapes.get(adder.output[0]) != values.shapes[name]:
            return None
        shape, trailing = values.constants[bias].shape, len(values.shapes[name]) - 2 if node.op_type == "Conv" else 0
        return (adder.output[0], bias) if len(shape) > trailing and prod(shape) == shape[-1 - trailing] else None


def _owned(array: Any) -> Any:
    return np.array(array, None if is_floating(array) else np.int64 if array.dtype.kind == "i" else "f4", order="C")


def _scope(node: onnx.NodeProto) -> Scope:
    """From names such as stage1.0.conv1/Conv, which we write, and /layer1/layer1.0/conv1/Conv, which torch does."""
    parts = [part for part in node.name.split("/")[:-1] if part]
    if node.name.startswith("/"):
        return tuple(part.rpartition(".")[2] for part in parts)
    return tuple(name for part in parts for name in part.split(".") if name)
