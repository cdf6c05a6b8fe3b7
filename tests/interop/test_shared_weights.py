import runpy
from dataclasses import replace

import onnx
import pytest
import torch
from PIL import Image
from torch import nn
from torch.nn import functional as F

from explorer.core.errors import UserError
from explorer.data import sources
from explorer.data.images.preprocessing import Preprocessing
from explorer.graph import edits
from explorer.graph.planner import plan
from explorer.interop.assembly import project_from
from explorer.interop.checkpoints import load_weights
from explorer.interop.opening import open_network
from explorer.interop.pytorch.tracing import trace
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.normalisation import StopGradient
from explorer.layers.shaping import Flatten
from explorer.project import file
from explorer.runtime.inspection import Probe
from explorer.runtime.module import Network
from explorer.tasks.classification.predictor import PicturePredictor
from tests.helpers import digits_project, node, run_to_end, same_weights, with_hparams
from tests.references import (
    assert_same,
    outputs_of,
    randomise,
    run_exported_code,
    run_exported_onnx,
    two_inputs,
    with_random_weights,
)

SHAPE = (1, 28, 28)


class Model(nn.Module):
    def __init__(self, middle):
        super().__init__()
        self.first, self.fc, self.last = nn.Linear(784, 8), nn.Linear(8, 8), nn.Linear(8, 10)
        self.middle = middle

    def forward(self, x):
        return self.last(self.middle(self, self.first(x.flatten(1)).tanh()))


def without_gradient(model, x):
    with torch.no_grad():
        target = model.fc(x)
    return x * target


def twice():
    return Model(lambda model, x: model.fc(model.fc(x).tanh()))


def in_two_blocks():
    convolution, norm = nn.Conv2d(2, 2, 3, stride=2), nn.BatchNorm2d(2)
    blocks = (nn.Sequential(convolution, nn.Tanh(), norm) for _ in range(2))
    return nn.Sequential(nn.Conv2d(1, 2, 1), *blocks, nn.Flatten(), nn.Linear(72, 10))


MODELS = {
    "twice": twice,
    "in a row": lambda: Model(lambda model, x: model.fc(model.fc(x))),
    "side by side": lambda: Model(lambda model, x: model.fc(x) * model.fc(x.relu())),
    "in two blocks": in_two_blocks,
    "detach": lambda: Model(lambda model, x: x * model.fc(x.detach())),
    "cut off": lambda: Model(lambda model, x: model.fc(x.detach())),
    "no_grad": lambda: Model(without_gradient),
}


def imported(model):
    return project_from(trace(model, SHAPE), (), Preprocessing("photo", SHAPE, (0.5,), (0.5,)), "a test")


@pytest.fixture(params=MODELS)
def model(request):
    return randomise(MODELS[request.param](), SHAPE)


@pytest.fixture
def project(model, tmp_path):
    file.save(imported(model), tmp_path / "model.nnx")
    return file.load(tmp_path / "model.nnx")


def count(module):
    return sum(each.numel() for each in module.parameters())


def test_each_weight_counts_once(model, project):
    assert project.plan.parameters == count(model)


def test_the_gradients_are_the_originals(model, project):
    network = Network(project.plan).eval()
    network.load(project.weights)
    network(two_inputs(SHAPE))[0].square().sum().backward()
    model(two_inputs(SHAPE)).square().sum().backward()
    theirs = dict(model.named_parameters())
    ours = {
        f"{step.node.imported_as}.{name}": each
        for step, layer in network.pairs()
        for name, each in layer.named_parameters()
    }
    assert count(network) == count(model)
    torch.testing.assert_close(*({name: each.grad for name, each in held.items()} for held in (ours, theirs)))


def test_it_trains_and_stays_shared(model, project):
    data = sources.schema_of("mnist")
    project = with_hparams(replace(project, data=data, trained=None, pretrained=None), length=12, unit="steps")
    run = run_to_end(project)
    assert run.state == "finished"
    assert run.best.weights.keys() == {step.key for step in project.plan.layers if step.parameters}
    assert project.using(run).is_usable


def test_the_exported_code_shares_them_and_its_state_dict_loads_again(model, project, tmp_path):
    inputs = two_inputs(SHAPE)
    assert_same(run_exported_code(project, [inputs], tmp_path), [model(inputs).detach()])
    assert count(runpy.run_path(str(tmp_path / "network.py"))["Network"]()) == count(model)
    assert same_weights(load_weights(project, tmp_path / "network.safetensors").weights, project.weights)


def test_the_onnx_holds_them_once_and_opens_again(model, project, tmp_path):
    inputs, path = two_inputs(SHAPE), tmp_path / "model.onnx"
    assert_same(run_exported_onnx(project, [inputs], path), [model(inputs).detach()])
    stored = [each for each in onnx.load(path).graph.initializer if each.name.endswith(".weight")]
    assert len(stored) == len(project.weights)
    assert open_network(str(path)).project.graph == project.graph


def test_the_originals_state_dict_loads(model, project, tmp_path):
    torch.save(model.state_dict(), tmp_path / "model.pt")
    inputs = two_inputs(SHAPE)
    assert_same(outputs_of(load_weights(project, tmp_path / "model.pt"), inputs), [model(inputs).detach()])


def test_a_stop_gradient_keeps_the_layers_before_it_from_training():
    planned = imported(MODELS["cut off"]()).plan
    assert [step.path for step in planned.trainable] == ["fc", "last"]


def test_grad_cam_sees_through_a_stop_gradient():
    project = with_random_weights(digits_project(Conv2d(filters=2), Flatten(), StopGradient(), Dense(units=10)))
    answer = PicturePredictor(project)(Image.fromarray(sources.load("mnist").train.inputs[0, 0]), Probe(explain=0))
    assert answer.heat.max() == 1


def test_a_layer_shares_until_it_is_told_not_to():
    graph = imported(twice()).graph
    again = node(graph, "fc_again").id
    assert plan(edits.with_ids(graph)).parameters == count(twice())
    assert plan(edits.configure(graph, again, bias=False)).parameters == count(twice())
    assert plan(edits.share(graph, again, "")).parameters == count(twice()) + 72


@pytest.mark.parametrize(
    ("middle", "cause"),
    [
        (lambda model, x: F.linear(model.fc(x), model.fc.weight), "shares fc.weight between layers that differ"),
        (lambda model, x: F.linear(model.fc(x), model.fc.weight.t()), "weights that are computed"),
    ],
)
def test_sharing_that_a_graph_cannot_hold_is_refused(middle, cause):
    with pytest.raises(UserError, match=cause):
        trace(Model(middle), SHAPE)
