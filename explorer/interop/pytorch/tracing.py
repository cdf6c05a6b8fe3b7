"""A torch model as a graph, by watching the functions that it calls on a real input.

Unlike torch.fx, this sees through control flow and subclassed layers, which most of timm's models have.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from explorer.core.errors import UserError
from explorer.graph.model import Port
from explorer.graph.planner import plan
from explorer.interop.assembly import Assembly, Scope
from explorer.interop.pytorch.torch_calls import PASS_THROUGH, Call, convert
from explorer.layers.analysis import Shape
from explorer.layers.ends import Input, Output
from explorer.layers.layer import Layer
from explorer.layers.normalisation import StochasticDepth, StopGradient
from explorer.runtime.module import Network

_BATCH = 2
_TOLERANCE = 1e-3


def trace(model: nn.Module, shape: Shape) -> Assembly:
    """The model's layers and weights, for samples of that shape. Raises UserError unless they give its output."""
    sample = torch.randn(_BATCH, *shape, generator=torch.Generator().manual_seed(0))
    recorder = _Recorder(model, sample)
    hooks = [hook for name, module in model.eval().named_modules() if name for hook in recorder.watch(name, module)]
    try:
        with torch.enable_grad(), recorder:  # so that the model's own no_grad shows
            expected = model(sample)
    finally:
        for hook in hooks:
            hook.remove()
    if not isinstance(expected, Tensor) or id(expected) not in recorder.ports:
        raise UserError("it does not return a single tensor")
    recorder.assembly.add(Output(), [recorder.port_of(expected)])
    expected = expected.detach()

    planned = plan(recorder.assembly.graph())
    if planned.obstacle:
        raise UserError(planned.obstacle.rstrip("."))
    (output,) = Network.trained(planned, recorder.assembly.weights)(sample)
    if output.shape != expected.shape or not (output - expected).abs().max() <= _TOLERANCE * expected.abs().max():
        raise UserError("its layers, as NN Explorer reads them, give another result")
    return recorder.assembly


class _Recorder(TorchFunctionMode):
    def __init__(self, model: nn.Module, sample: Tensor) -> None:
        super().__init__()
        self.assembly = Assembly()
        self.ports = {id(sample): self.assembly.add(Input(shape=tuple(sample.shape[1:])), [])}
        self._alive = [sample]  # or an id could be given out again
        self._scopes: list[Scope] = [()]
        self._names = {id(each): name for name, each in (*model.named_parameters(), *model.named_buffers())}
        self._uses: dict[str, tuple[Layer, list[str]]] = {}
        self._without_gradient: set[int] = set()

    def watch(self, name: str, module: nn.Module) -> Iterator[torch.utils.hooks.RemovableHandle]:
        scope = tuple(name.split("."))
        self.assembly.kinds[scope] = type(module).__name__
        yield module.register_forward_pre_hook(lambda *_: self._scopes.append(scope))
        yield module.register_forward_hook(self._leave)

    def _leave(self, module: nn.Module, inputs: Any, output: Any) -> None:
        # Outside training these call nothing, so they are known by name.
        rate = {"StochasticDepth": "p", "DropPath": "drop_prob"}.get(type(module).__name__)
        if rate and getattr(module, rate) and id(output) in self.ports:
            layer = StochasticDepth(rate=round(getattr(module, rate), 4))
            self.ports[id(output)] = self.assembly.add(layer, [self.ports[id(output)]], self._scopes[-1])
        self._scopes.pop()

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        given = [each for each in _tensors([*args, *(kwargs or {}).values()]) if id(each) in self.ports]
        shapes = [tuple(each.shape[1:]) for each in given]
        result = function(*args, **(kwargs or {}))
        name = function.__name__.strip("_")
        if not given or (not any(True for _ in _tensors([result])) and name != "setitem"):
            return result
        refuse = partial(_refusal, name, self._scopes[-1])
        if not isinstance(result, Tensor) or result.shape[:1] != (_BATCH,):
            raise refuse()
        call = Call(name, args, kwargs or {}, shapes, tuple(result.shape[1:]))
        try:
            converted = None if name in PASS_THROUGH else convert(call)
        except UserError as error:
            raise refuse(str(error)) from None
        inputs = [self.port_of(each) for each in given]
        port = inputs[0]
        if converted:
            layer, tensors = converted
            module = self._module_of(call, layer) if tensors else ""
            port = self.assembly.add(layer, inputs, self._scopes[-1], tensors, module)
        if not torch.is_grad_enabled() and not any(result is each for each in given):
            self._without_gradient.add(id(result))
        self.ports[id(result)] = port
        self._alive.append(result)
        return result

    def port_of(self, tensor: Tensor) -> Port:
        """What was computed under no_grad leaves it through a stop-gradient layer."""
        if id(tensor) in self._without_gradient and torch.is_grad_enabled():
            self._without_gradient.remove(id(tensor))
            self.ports[id(tensor)] = self.assembly.add(StopGradient(), [self.ports[id(tensor)]], self._scopes[-1])
        return self.ports[id(tensor)]

    def _module_of(self, call: Call, layer: Layer) -> str:
        """The name of the module whose weights the call uses. Calls can share weights only wholly and alike."""
        given = _tensors([*call.arguments, *call.keywords.values()])
        weights = [id(each) for each in given if id(each) not in self.ports]
        if not all(each in self._names for each in weights):
            raise _refusal(call.name, self._scopes[-1], "with weights that are computed")
        names = sorted(self._names[each] for each in weights)
        for name in names:
            if self._uses.setdefault(name, (layer, names)) != (layer, names):
                raise UserError(f"it shares {name} between layers that differ otherwise")
        module, _, tensor = names[-1].rpartition(".")
        return module if tensor == "weight" else names[-1]


def _tensors(values: Sequence[Any]) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors(value)


def _refusal(operation: str, scope: Scope, detail: str = "") -> UserError:
    where = f" in {'.'.join(scope)}" if scope else ""
    why = f" ({detail.rstrip('.')})" if detail else ""
    return UserError(f"it uses {operation}{where}, which NN Explorer has no layer for{why}")
