import pytest
import torch
from torch import nn

from explorer.graph import edits
from explorer.graph.fixes import fix_for
from explorer.graph.plan import Goal
from explorer.graph.planner import plan
from explorer.graph.receptive_field import field_text
from explorer.graph.sketch import Sketch, chain, chain_block
from explorer.layers.activation import ReLU
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.merge import Add
from explorer.layers.pooling import AveragePool, GlobalAveragePool, MaxPool
from explorer.layers.shaping import Flatten
from explorer.runtime.module import Network
from tests.helpers import names, node


def fixed(graph, classes=None):
    planned = plan(graph, classes and Goal((classes,)))
    fix = fix_for(planned, planned.problems[0])
    return fix.label, fix.apply(graph)


def test_an_unwired_layer_gets_a_sentence_and_the_rest_is_analysed():
    graph = chain(Input(), Flatten(), Dense(units=10), Output())
    planned = plan(graph.with_nodes(edits.new_node(graph, Conv2d())), Goal((10,)))
    assert [(step.path, step.problem.message[:32]) for step in planned.problems] == [
        ("conv1", "Nothing is wired into this layer")
    ]
    assert (planned.parameters, planned.obstacle) == (7850, None)


def test_only_the_first_misfit_on_a_path_is_blamed():
    planned = plan(chain(Input(), Dense(), ReLU(), Dense(), Output()), Goal((10,)))
    assert [step.path for step in planned.problems] == ["dense1"]
    assert planned.obstacle == "dense1: Dense needs a flat row, such as 784, but gets 1×28×28."


def test_the_fix_for_dense_on_a_picture_is_flatten():
    label, graph = fixed(chain(Input(), Dense(), Output()))
    assert (label, names(graph)) == ("Insert Flatten", ["input", "flatten1", "dense1", "output"])


@pytest.mark.parametrize("head", [(Flatten(), Dense(), ReLU()), (chain_block("Head", Conv2d(), GlobalAveragePool()),)])
def test_the_head_is_matched_to_the_class_count(head):
    label, graph = fixed(chain(Input(), *head, Output()), classes=7)
    assert (label, plan(graph, Goal((7,))).problems) == ("Match the class count", ())


def test_a_network_without_a_head_gets_one():
    label, graph = fixed(chain(Input(), Conv2d(), Flatten(), Output()), classes=7)
    assert (label, plan(graph, Goal((7,))).problems) == ("Add Dense with 7 units", ())


@pytest.mark.parametrize("skip_first", [True, False])
def test_a_skip_that_does_not_fit_gets_a_projection(skip_first):
    sketch = Sketch()
    x = sketch.add(Input(shape=(8, 15, 15)))
    branches = [x, sketch.chain(x, Conv2d(filters=16, stride=2), ReLU())]
    sketch.chain(sketch.add(Add(), *(branches if skip_first else branches[::-1])), Output())
    label, graph = fixed(sketch.graph())
    assert (label, plan(graph).problems) == ("Add a 1×1 projection to the skip", ())
    assert node(graph, "conv2").layer == Conv2d(filters=16, kernel=1, stride=2)


def test_the_receptive_field_is_the_pixels_that_a_unit_depends_on():
    layers = (
        Conv2d(filters=2, kernel=(3, 5)),
        AveragePool(),
        Conv2d(filters=2, dilation=2, stride=2),
        Conv2d(filters=1),
    )
    planned = plan(chain(Input(shape=(1, 64, 64)), *layers, Output()))
    picture = torch.randn(1, 1, 64, 64, requires_grad=True)
    Network(planned)(picture)[0][0, 0, 8, 8].backward()
    seen = picture.grad[0, 0].nonzero()
    height, width = (seen.max(dim=0).values - seen.min(dim=0).values + 1).tolist()
    assert field_text(planned.outputs[0].signal.field) == f"{height}×{width}"


def test_ten_billion_parameters_are_counted():
    planned = plan(chain(Input(shape=(100_000,)), Dense(units=100_000, bias=False), Output()))
    assert planned.parameters == 10**10


def test_runaway_repeats_hit_the_limit_instead_of_hanging():
    block = chain_block("Inner", ReLU(), repeat=1000)
    for _ in range(3):
        block = chain_block("Outer", block, repeat=1000)
    assert "over 20,000 layers" in plan(chain(Input(), block, Output())).obstacle


def test_pooling_before_relu_gives_the_drawn_orders_values_and_gradients():
    network = Network(plan(chain(Input(), Conv2d(), ReLU(), MaxPool(), Output())))
    plain, picture = nn.Sequential(network.layers[0], nn.ReLU(), nn.MaxPool2d(2)), torch.randn(3, 1, 28, 28)
    outputs = network(picture)[0], plain(picture)
    assert torch.equal(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), plain[0].weight) for each in outputs))
