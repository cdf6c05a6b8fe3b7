"""Comparing networks in a way that can fail. Fresh deep networks give nearly the same output for any input."""

import runpy
from dataclasses import replace

import onnx
import onnxruntime
import safetensors.torch
import torch
from torch import nn

from explorer.data.images.preprocessing import Preprocessing
from explorer.data.schemas import ImageSchema
from explorer.graph.planner import plan
from explorer.interop.export_file import export
from explorer.interop.opening import open_network
from explorer.project.project import TrainedWeights
from explorer.runtime.module import Network

TOLERANCE = 1e-4


def two_inputs(shape):
    """Noise alone would look alike to a network that pools, so they differ in brightness and slope too."""
    noise = torch.randn(2, *shape, generator=torch.Generator().manual_seed(1))
    return (
        noise + torch.linspace(-2, 2, shape[-1]) * torch.tensor([1.0, -0.3]).view(2, *[1] * len(shape)) + noise[:1] / 4
    )


def inputs_for(planned):
    """Two samples for each of the network's inputs."""
    generator = torch.Generator().manual_seed(1)
    return [
        torch.randint(signal.vocabulary, (2, *signal.shape), generator=generator)
        if signal.vocabulary
        else two_inputs(signal.shape)
        for signal in (step.signal for step in planned.inputs)
    ]


def randomise(module, shape, *inputs):
    """Gives every weight and normalisation statistic a value of its own, at a scale that carries the signal.

    The statistics are those of `inputs`, or else of noise of that shape.
    """
    torch.manual_seed(0)
    norms = [each for each in module.modules() if isinstance(each, nn.modules.batchnorm._BatchNorm)]
    with torch.no_grad():
        for name, parameter in module.named_parameters():
            if parameter.dim() > 1:
                nn.init.kaiming_uniform_(parameter, nonlinearity="relu")
            else:
                parameter.uniform_(*((0.5, 1) if name.endswith("weight") else (-0.1, 0.1)))
        module.eval()
        for norm in norms:
            norm.bias.uniform_(0, 1)
            norm.train().momentum = 1
        if norms:
            module(*inputs or [torch.cat([two_inputs(shape), torch.randn(2, *shape)])])
        for norm in norms:
            norm.running_var.mul_(torch.empty_like(norm.running_var).uniform_(1, 1.3)).add_(0.05)
    return module.eval()


def tells_apart(output):
    return (output[0] - output[1]).abs().max() > 100 * TOLERANCE


def assert_same(outputs, expected):
    assert tells_apart(expected[0])
    outputs = outputs if isinstance(outputs, list | tuple) else [outputs]
    for ours, theirs in zip(outputs, expected, strict=True):
        torch.testing.assert_close(torch.as_tensor(ours), theirs, atol=TOLERANCE, rtol=0)


def outputs_of(project, *inputs):
    return Network.trained(plan(project.graph), project.weights)(*inputs)


def run_exported_code(project, inputs, folder):
    for name in ("network.py", "network.safetensors"):
        export(project, "network", folder / name)
    module = runpy.run_path(str(folder / "network.py"))["Network"]()
    module.load_state_dict(safetensors.torch.load_file(folder / "network.safetensors"), strict=True)
    with torch.no_grad():
        return module.eval()(*inputs)


def run_exported_onnx(project, inputs, path):
    export(project, "network", path)
    onnx.checker.check_model(str(path), full_check=True)
    session = onnxruntime.InferenceSession(str(path))
    entries = session.get_inputs()
    assert all(entry.shape[0] == "batch" for entry in entries)
    return session.run(None, {entry.name: each.numpy() for entry, each in zip(entries, inputs, strict=True)})


def opened_as_a_strangers(path):
    """Without our metadata, which would give the graph away."""
    model = onnx.load(path)
    model.ClearField("metadata_props")
    onnx.save(model, path)
    return open_network(str(path)).project


def holding(project, weights):
    has_pictures = isinstance(project.data, ImageSchema)
    preprocessing = Preprocessing("photo", project.data.shape, (0.5,), (0.5,)) if has_pictures else None
    return replace(project, trained=TrainedWeights(weights, preprocessing, project.data, "random"))


def with_random_weights(project):
    planned = plan(project.graph)
    return holding(project, randomise(Network(planned), planned.input_shape).snapshot())
