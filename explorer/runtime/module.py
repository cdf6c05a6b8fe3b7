"""The plan as a torch module."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import torch
from torch import Tensor, nn

from explorer.core.arrays import Array
from explorer.graph.plan import Plan, Step
from explorer.graph.weights import Weights, as_float32, fits, tensors_of
from explorer.layers.activation import Identity, LeakyReLU, ReLU, ReLU6, Sigmoid, Softmax
from explorer.layers.analysis import Constructor, Expression
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import Dropout
from explorer.layers.shaping import Flatten
from explorer.runtime import parts
from explorer.runtime.cpu_kernels import use_cpu_kernels
from explorer.runtime.program import Program
from explorer.runtime.tap import Tap


class Network(nn.Module):
    """A plan as a module. It takes the graph's inputs and gives its outputs, unless `given` and `wanted` name others.

    Those are keys of tensors, as `Plan.entry_point` gives them. A step's key stands for its first output.
    """

    def __init__(self, plan: Plan, wanted: Sequence[str] | None = None, given: Sequence[str] | None = None) -> None:
        super().__init__()
        self.wanted = list(wanted or (step.key for step in plan.outputs))
        self._plan, self._given = plan, list(given or (step.key for step in plan.inputs))
        self._taps: list[Tap[Any]] = []
        self.steps = [step for step in plan.needed_for(self.wanted) if not isinstance(step.node.layer, Input)]
        self.layers = nn.ModuleList(map(build_layer, self.steps))
        for step, layer in self.pairs():
            layer.requires_grad_(not step.frozen)
        self._tie()
        self._scale_weights()
        self._program = self.part(self.wanted)

    def _tie(self) -> None:
        by_key = {step.key: layer for step, layer in self.pairs()}
        for index, (step, layer) in enumerate(self.pairs()):
            for name, _ in step.shared:
                path, _dot, attribute = name.rpartition(".")
                setattr(layer.get_submodule(path), attribute, by_key[str(step.tied_to)].get_parameter(name))
            if step.shares_all:
                self.layers[index] = by_key[str(step.tied_to)]

    def _scale_weights(self) -> None:
        """Torch's default weights shrink the signal at each ReLU, so that a deep stack such as VGG never starts.

        Its embeddings would drown learnt positions, and make a tied layer's first logits huge. Its recurrent
        layers hardly hear their input at first.
        """
        rectified = {step.sources[0] for step in self.steps if isinstance(step.node.layer, ReLU | ReLU6 | LeakyReLU)}
        quiet = {step.tied_to for step in self.steps}
        quiet |= {step.sources[0] for step, layer in self.pairs() if isinstance(layer, parts.Positions)}
        for step, layer in self.pairs():
            if step.tied_to:
                continue
            if isinstance(layer, nn.RNNBase) and not layer.all_weights[0][0].is_meta:
                for weight, *_ in layer.all_weights:
                    weight.data *= 3
            if not isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d | nn.Embedding) or layer.weight.is_meta:
                continue
            if isinstance(layer, nn.Embedding):
                nn.init.normal_(layer.weight, std=layer.embedding_dim**-0.5 if step.key in quiet else 1)
            elif step.key in rectified:
                nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")

    @classmethod
    def trained(
        cls, plan: Plan, weights: Weights, wanted: Sequence[str] | None = None, given: Sequence[str] | None = None
    ) -> Self:
        """A network for inference. It draws no random number, so a run on another thread stays reproducible."""
        with torch.device("meta"):
            network = cls(plan, wanted, given)
        for step, layer in network.pairs():
            tensors = {name: torch.from_numpy(array) for name, array in tensors_of(step, weights).items()}
            layer.load_state_dict(tensors, assign=True)
        return network.requires_grad_(False).eval()

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return self._program(*inputs)

    def part(self, wanted: Sequence[str], given: Sequence[str] | None = None) -> Program:
        """A function that runs some of these same layers, such as `part(*plan.entry_point("decoder"))`."""
        modules = {step.key: layer for step, layer in self.pairs()}
        return Program(self._plan, modules, wanted, given or self._given, self._taps)

    @contextmanager
    def tap[T](
        self, keys: Iterable[str], summarize: Callable[[Step, Tensor], T], gradients: bool = False
    ) -> Iterator[Tap[T]]:
        """A `Tap` on those steps, for as long as the context lasts."""
        self._taps.append(tap := Tap(keys, summarize, gradients))
        try:
            yield tap
        finally:
            self._taps.remove(tap)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for step, layer in self.pairs():
            if step.frozen and step.analysis and step.analysis.buffers:
                layer.eval()  # a frozen batch normalisation keeps its statistics too
        return self

    @contextmanager
    def inferring(self) -> Iterator[None]:
        """Within it, running the network leaves no trace: no gradients, no statistics, no random numbers."""
        changing = [(layer, layer.training) for layer in self.layers]
        try:
            for layer, _ in changing:
                object.__setattr__(layer, "training", False)  # an agent does this for every move, and eval() is slow
            with torch.no_grad():
                yield
        finally:
            for layer, was_training in changing:
                object.__setattr__(layer, "training", was_training)

    def pairs(self) -> list[tuple[Step, nn.Module]]:
        return list(zip(self.steps, self.layers, strict=True))

    def place(self, device: torch.device) -> Self:
        """Moves to the device, with filters stored channels last, which its convolution kernels prefer."""
        for parameter in self.to(device).parameters():
            if parameter.dim() == 4:
                parameter.data = parameter.data.to(memory_format=torch.channels_last)
        # A kernel suits one size of input, and a shared layer may meet several.
        shared = {key for step in self.steps if step.shares_all for key in (step.key, step.tied_to)}
        for step, layer in self.pairs() if device.type == "cpu" else ():
            if step.key not in shared:
                use_cpu_kernels(step, layer)
        return self

    def load(self, weights: Weights) -> None:
        """Copies in the weights that fit. Other layers keep the ones that they have."""
        for step, layer in self.pairs():
            if step.parameters and fits(step, weights):
                tensors = {name: torch.from_numpy(held) for name, held in as_float32(weights[step.key]).items()}
                layer.load_state_dict(tensors, strict=not step.tied_to)

    def snapshot(self) -> Weights:
        return {
            step.key: {
                name: detached(tensor) for name, tensor in layer.state_dict().items() if name in step.analysis.tensors
            }
            for step, layer in self.pairs()
            if step.analysis and step.parameters
        }


def logit_keys(plan: Plan) -> list[str]:
    """For each output, the step that gives its logits: a last Softmax or Sigmoid belongs to its cross-entropy."""
    if plan.goal.like_input:
        return [output.key for output in plan.outputs]
    keys = []
    for output in plan.outputs:
        step, loss = output, output.output.loss
        while isinstance(step.node.layer, Output | Identity | Flatten | Dropout):
            step = plan.by_key[step.sources[0]]
        included = {"auto": Softmax, "cross-entropy": Softmax, "binary cross-entropy": Sigmoid}.get(loss, ())
        keys.append(step.input_keys[0] if isinstance(step.node.layer, included) else output.key)
    return keys


def detached(tensor: Tensor) -> Array:
    """A copy of the tensor as a contiguous NumPy array."""
    return tensor.detach().to("cpu", memory_format=torch.contiguous_format, copy=True).numpy()


def build_layer(step: Step) -> nn.Module:
    """A new module for an analysed step."""
    assert step.analysis
    return instantiate(step.analysis.code, len(step.inputs) or 1)


def instantiate(code: Constructor | Expression, input_count: int) -> nn.Module:
    """The module that a layer's constructor or expression describes."""
    if isinstance(code, Expression):
        return _computing(nn.Module, code, input_count)()
    kind: type[nn.Module] = getattr(parts, code.name, None) or getattr(nn, code.name)
    return (_computing(kind, code.call, input_count) if code.call else kind)(*code.arguments, **code.options)


def _computing(base: type[nn.Module], expression: Expression, input_count: int) -> type[nn.Module]:
    """A module like `base`, whose forward is the expression."""
    names = [f"x{index}" for index in range(input_count)]
    # Templates are written in explorer.layers and filled with validated numbers, never with a user's text.
    source = f"lambda self, {', '.join(names)}: {expression.on(*names, layer='super(kind, self).forward')}"
    scope: dict[str, object] = {"torch": torch, "F": nn.functional}
    scope["kind"] = kind = type(base.__name__, (base,), {"forward": eval(source, scope)})
    return kind
