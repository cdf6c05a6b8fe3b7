"""What is shown of each layer is what a hook on the exported code sees."""

import runpy

import pytest
import safetensors.torch
import torch

from explorer.graph.names import module_paths
from explorer.interop.catalog import CATALOG
from explorer.interop.export_file import export
from explorer.runtime.module import Network
from explorer.training.layer_statistics import Examination
from tests.references import inputs_for, with_random_weights


@pytest.fixture
def pair(tmp_path):
    """Our network on its fast paths, and the exported one's layers by our keys."""
    project = with_random_weights(CATALOG["small-cnn"].untrained)
    for name in ("network.py", "network.safetensors"):
        export(project, "network", tmp_path / name)
    exported = runpy.run_path(str(tmp_path / "network.py"))["Network"]().eval()
    exported.load_state_dict(safetensors.torch.load_file(tmp_path / "network.safetensors"))
    ours = Network(project.plan).place(torch.device("cpu")).eval()
    ours.load(project.weights)
    modules, paths = dict(exported.named_modules()), module_paths(project.plan)
    layers = {step.key: modules[paths[step.key]] for step in ours.steps if paths[step.key] in modules}
    return ours, exported, layers, inputs_for(project.plan)


def hooked(layers):
    seen = {}
    for key, layer in layers.items():
        layer.register_forward_hook(lambda _, __, values, key=key: seen.update({key: values}))
    return seen


def test_the_ranges_and_gradient_norms_are_those_of_the_exported_code(pair):
    ours, exported, layers, inputs = pair
    seen, examination = hooked(layers), Examination(ours)
    for logits in (exported(*inputs), ours(*inputs)[0]):
        logits.sin().sum().backward()
    examination.conclude()
    for key, layer in layers.items():
        shown = examination.statistics[key]
        assert shown.values[1:] == pytest.approx([each.item() for each in seen[key].detach().aminmax()], abs=1e-4)
        if gradients := [each.grad for each in layer.parameters()]:
            assert shown.gradient == pytest.approx(torch.nn.utils.get_total_norm(gradients).item(), rel=1e-3)


def test_what_arrives_at_a_layer_is_what_the_one_before_it_gives(pair):
    ours, exported, layers, inputs = pair
    seen = hooked(layers)
    exported(*inputs)
    for step in ours.steps:
        if step.sources[0] in seen:
            torch.testing.assert_close(ours(*inputs, until=step.key)[0], seen[step.sources[0]], atol=1e-4, rtol=1e-3)


def test_watching_does_not_change_the_gradients(pair):
    ours, _, _, inputs = pair

    def gradients():
        return torch.autograd.grad(ours(*inputs)[0].sin().sum(), [*ours.parameters()])

    unwatched, _ = gradients(), Examination(ours)
    torch.testing.assert_close(gradients(), unwatched, atol=0, rtol=0)
