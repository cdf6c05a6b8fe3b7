"""The layer that stands for one call of a torch function."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.core.errors import UserError
from explorer.interop.assembly import convolution, reduction, reshaping
from explorer.interop.state_dict import Tensors
from explorer.layers import activation, merge, normalisation, pooling
from explorer.layers.analysis import Shape
from explorer.layers.convolution import TransposedConv2d, Upsample
from explorer.layers.dense import Dense
from explorer.layers.layer import Layer, ShapeError
from explorer.layers.shaping import Permute
from explorer.runtime.module import detached

_UPSAMPLING = ("nearest", "linear", "bilinear")
PASS_THROUGH = ("contiguous", "clone", "to", "float", "type_as")
_PLAIN: dict[str, type[Layer]] = {
    kind.__name__.lower(): kind
    for kind in (
        *(activation.ReLU, activation.ReLU6, activation.SiLU, activation.Sigmoid, activation.Tanh),
        *(activation.Hardswish, activation.Hardsigmoid, activation.Softsign, activation.Softplus),
    )
}


class Call(NamedTuple):
    """One call of a torch function, with the shapes that went in and came out."""

    name: str
    arguments: Sequence[Any]
    keywords: Mapping[str, Any]
    given: list[Shape]
    """Of the arguments that depend on the network's input."""
    shape: Shape

    def get(self, position: int, keyword: str, default: Any = None) -> Any:
        return self.arguments[position] if position < len(self.arguments) else self.keywords.get(keyword, default)

    def options(self, first: int, **defaults: Any) -> dict[str, Any]:
        """The arguments with these names, which follow each other from the position `first`."""
        return {name: self.get(at, name, usual) for at, (name, usual) in enumerate(defaults.items(), first)}

    def tensors(self, **positions: int) -> Tensors:
        found = {name: self.get(position, name) for name, position in positions.items()}
        return {name: detached(tensor) for name, tensor in found.items() if tensor is not None}


def convert(call: Call) -> tuple[Layer, Tensors] | None:
    """The call's layer and weights, or None where it changes nothing.

    Raises UserError, perhaps with a detail, where there is no such layer.
    """
    layer, tensors = _with_weights(call) or (_without_weights(call), {})
    if layer is None:
        return None
    if len(call.given) < layer.input_count or (len(call.given) > 1 and not layer.variadic):
        raise UserError("with a constant, or with weights that are computed")
    try:
        analysis = layer.analyse(*call.given)
    except ShapeError as error:
        raise UserError(str(error)) from None
    if (analysis.shape, analysis.tensors) != (call.shape, {name: array.shape for name, array in tensors.items()}):
        raise UserError("with these settings")
    return layer, tensors


def _with_weights(call: Call) -> tuple[Layer, Tensors] | None:
    get = call.get
    match call.name:
        case "linear":
            tensors = call.tensors(weight=1, bias=2)
            return Dense(units=len(tensors["weight"]), bias="bias" in tensors), tensors
        case "conv1d" | "conv2d":
            tensors = call.tensors(weight=1, bias=2)
            geometry = call.options(3, stride=1, padding=0, dilation=1)
            shape, groups = tensors["weight"].shape, get(6, "groups", 1)
            return convolution(shape, call.given[0][0], groups, bias="bias" in tensors, **geometry), tensors
        case "conv_transpose2d":
            tensors = call.tensors(weight=1, bias=2)
            geometry = call.options(3, stride=1, padding=0, output_padding=0, groups=1)
            geometry["kernel"] = tensors["weight"].shape[2:]
            return TransposedConv2d().changed(filters=call.shape[0], bias="bias" in tensors, **geometry), tensors
        case "batch_norm":
            tensors = call.tensors(running_mean=1, running_var=2, weight=3, bias=4)
            layer = normalisation.BatchNorm().changed(momentum=get(6, "momentum") or 0.1, epsilon=get(7, "eps", 1e-5))
            return layer, tensors | {"num_batches_tracked": np.zeros((), np.int64)}
        case "layer_norm":
            return normalisation.LayerNorm(epsilon=get(4, "eps", 1e-5)), call.tensors(weight=2, bias=3)
    return None


def _without_weights(call: Call) -> Layer | None:
    get, given, name = call.get, call.given[0], call.name.removesuffix("1d").removesuffix("2d")
    match name:
        case _ if name in _PLAIN:
            return _PLAIN[name]()
        case "hardtanh" if (limits := (get(1, "min_val", -1), get(2, "max_val", 1))) in ((0, 6), (-1, 1)):
            return activation.ReLU6() if limits == (0, 6) else activation.Hardtanh()
        case "leaky_relu":
            return activation.LeakyReLU(slope=get(1, "negative_slope", 0.01))
        case "elu":
            return activation.ELU(alpha=get(1, "alpha", 1.0))
        case "gelu" if get(1, "approximate", "none") == "none":
            return activation.GELU()
        case "softmax" | "log_softmax" if get(1, "dim", -1) % (len(given) + 1) == (1 if len(given) > 2 else len(given)):
            return activation.Softmax() if name == "softmax" else activation.LogSoftmax()
        case "dropout":
            return normalisation.Dropout().changed(rate=rate) if (rate := get(1, "p", 0.5)) else None
        case "detach":
            return normalisation.StopGradient()
        case "local_response_norm":
            return normalisation.LocalResponseNorm(**call.options(1, size=None, alpha=1e-4, beta=0.75, k=1.0))
        case "max_pool" if get(4, "dilation", 1) in (1, (1, 1)):
            return pooling.MaxPool().changed(**_window(call), ceil_mode=get(5, "ceil_mode", False))
        case "avg_pool":
            options = {"ceil_mode": get(4, "ceil_mode", False), "count_padding": get(5, "count_include_pad", True)}
            return pooling.AveragePool().changed(**_window(call), **options)
        case "adaptive_avg_pool":
            return pooling.AdaptiveAveragePool().changed(size=call.shape[1:])
        case "adaptive_max_pool":
            return pooling.AdaptiveMaxPool().changed(size=call.shape[1:])
        case "interpolate" if (mode := get(3, "mode", "nearest")) in _UPSAMPLING and not get(4, "align_corners"):
            return Upsample().changed(scale=call.shape[1] // given[1], mode=mode.removeprefix("bi"))
        case "add" | "iadd" | "radd" if get(2, "alpha", 1) == 1:
            return merge.Add()
        case "mul" | "imul" | "rmul":
            return merge.Multiply()
        case "cat" | "concat":
            return merge.Concatenate(axis=get(1, "dim") % (len(given) + 1)) if len(get(0, "tensors")) > 1 else None
        case "flatten" | "view" | "reshape" | "squeeze" | "unsqueeze" | "unflatten":
            return reshaping(given, call.shape)
        case "expand_as" | "expand":
            return None  # Add and Multiply broadcast by themselves
        case "mean" | "amax":
            axes = get(1, "dim")
            return reduction(given, [axes] if isinstance(axes, int) else axes, get(2, "keepdim", False), name == "amax")
        case "permute" | "transpose":
            return _permutation(call)
    raise UserError("")


def _window(call: Call) -> dict[str, object]:
    kernel = call.get(1, "kernel_size")
    return {"kernel": kernel, "stride": call.get(2, "stride") or kernel, "padding": call.get(3, "padding", 0)}


def _permutation(call: Call) -> Layer:
    order = list(range(len(call.shape) + 1))
    if call.name == "transpose":
        first, second = call.get(1, "dim0"), call.get(2, "dim1")
        order[first], order[second] = order[second], order[first]
    else:
        order = [order[axis] for axis in (call.arguments[1:] if len(call.arguments) > 2 else call.get(1, "dims"))]
    return Permute().changed(order=order[1:])
