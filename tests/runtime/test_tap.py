"""What is shown of each layer is what a hook on the exported code sees."""

import runpy

import pytest
import safetensors.torch
import torch

from explorer.graph.names import module_paths
from explorer.graph.planner import plan
from explorer.graph.sketch import chain
from explorer.interop.catalog import CATALOG
from explorer.interop.export_file import export
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import StopGradient
from explorer.runtime.module import Network
from explorer.runtime.tap import first_sample
from explorer.training.layer_statistics import measuring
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
    seen, statistics = hooked(layers), {}
    with measuring(ours, [*ours.parameters()], statistics):
        for logits in (exported(*inputs), ours(*inputs)[0]):
            logits.sin().sum().backward()
    for key, layer in layers.items():
        shown = statistics[key]
        assert shown.values[1:] == pytest.approx([each.item() for each in seen[key].detach().aminmax()], abs=1e-4)
        if gradients := [each.grad for each in layer.parameters()]:
            assert shown.gradient_norm == pytest.approx(torch.nn.utils.get_total_norm(gradients).item(), rel=1e-3)


def test_what_arrives_at_a_layer_is_what_the_one_before_it_gives(pair):
    ours, exported, layers, inputs = pair
    seen = hooked(layers)
    exported(*inputs)
    for step in ours.steps:
        if step.sources[0] in seen:
            (arriving,) = ours.part(step.input_keys)(*inputs)
            torch.testing.assert_close(arriving, seen[step.sources[0]], atol=1e-4, rtol=1e-3)


def test_watching_does_not_change_the_gradients(pair):
    ours, _, _, inputs = pair

    def gradients():
        return torch.autograd.grad(ours(*inputs)[0].sin().sum(), [*ours.parameters()])

    untapped = gradients()
    with ours.tap([step.key for step in ours.steps], first_sample, gradients=True):
        torch.testing.assert_close(gradients(), untapped, atol=0, rtol=0)


def test_the_gradients_of_values_are_those_of_the_exported_code(pair):
    ours, exported, layers, inputs = pair
    seen = hooked(layers)
    expected = torch.autograd.grad(exported(*inputs).sin().sum(), [*seen.values()])
    with ours.requires_grad_(False).tap(seen, first_sample, gradients=True) as tap:
        ours(*inputs)[0].sin().sum().backward()
    found = [tap.gradients[key] for key in seen]
    torch.testing.assert_close(found, [each[0] for each in expected], atol=1e-4, rtol=1e-3)


def test_a_tap_sees_only_its_own_steps_and_only_while_it_is_open(pair):
    ours, _, _, inputs = pair
    first, second = (step.key for step in ours.steps[:2])
    with ours.tap([first], lambda _, values: len(values)) as outer, ours.tap([second], first_sample) as inner:
        ours(*inputs)
    ours(inputs[0].repeat(2, 1, 1, 1))
    assert outer.values == {first: len(inputs[0])}
    assert inner.values.keys() == {second}


@pytest.mark.parametrize("training", [True, False])
def test_stop_gradient_holds_in_training_but_hides_nothing_from_a_view(training):
    layers = Input(shape=(3,)), Dense(units=3), StopGradient(), Dense(units=3), Output()
    network = Network(plan(chain(*layers))).train(training)
    with network.tap([network.steps[0].key], first_sample, gradients=True) as tap:
        network(torch.ones(1, 3))[0].sum().backward()
    assert bool(tap.gradients) is not training
