"""Layers that share parameters, and weights that keep their dtype."""

import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
from onnx import TensorProto, helper, numpy_helper

from explorer.graph import edits, grouping
from explorer.graph.model import Block
from explorer.graph.planner import plan
from explorer.graph.sketch import chain, chain_block
from explorer.graph.weights import BFLOAT16
from explorer.interop.checkpoints import load_weights
from explorer.interop.opening import open_network
from explorer.layers.activation import Tanh
from explorer.layers.attention import SelfAttention
from explorer.layers.convolution import Conv2d, TransposedConv2d
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import BatchNorm
from explorer.layers.recurrent import GRU
from explorer.layers.shaping import Flatten
from explorer.project import file
from explorer.runtime.module import Network
from tests.helpers import digits_project, node, same_weights
from tests.interop.test_export import check_exports
from tests.references import outputs_of


def sharing(graph, name, owner):
    trail, sharer = next(each for each in graph.walk() if each[1].name == name)
    return graph.edited_inside(trail, lambda inner: edits.share(inner, sharer.id, node(graph, owner).id))


def pair(shape, first, second):
    """The two layers, with the names of their nodes."""
    graph = chain(Input(shape=shape), first, Tanh(), second, Output())
    return graph, graph.ordered[1].name, graph.ordered[3].name


PAIRS = {
    "alike": ((4,), Dense(units=4), Dense(units=4), 20),
    "one bias": ((4,), Dense(units=4, bias=False), Dense(units=4), 20),
    "strides": ((2, 6, 6), Conv2d(filters=2), Conv2d(filters=2, stride=2), 38),
    "transposed": ((1, 6, 6), Conv2d(filters=3), TransposedConv2d(filters=1, kernel=3, bias=False), 30),
    "statistics": ((3, 4), BatchNorm(), BatchNorm(), 6),
    "recurrent": ((3, 2), GRU(units=2), GRU(units=2, output="last step"), 36),
    "attention": ((3, 4), SelfAttention(heads=1), SelfAttention(heads=2), 80),
}


@pytest.mark.parametrize("owner_is_later", [False, True])
@pytest.mark.parametrize("case", PAIRS)
def test_shared_parameters_count_once_and_export(case, owner_is_later, tmp_path):
    *layers, count = PAIRS[case]
    graph, first, second = pair(*layers)
    graph = sharing(graph, first, second) if owner_is_later else sharing(graph, second, first)
    assert plan(graph).parameters == count
    assert sum(each.numel() for each in Network(plan(graph)).parameters()) == count
    assert check_exports(graph, tmp_path)


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        (((3,), Dense(units=4), Dense(units=4)), "its weight is 4×4, and that layer's is 4×3"),
        (((3, 2), Dense(units=2), GRU(units=2)), "no parameter in common"),
        (((3,), BatchNorm(), BatchNorm(epsilon=0.1)), "need the same settings"),
    ],
)
def test_sharing_that_cannot_be_is_a_problem(layers, cause):
    graph, first, second = pair(*layers)
    assert cause in plan(sharing(graph, second, first)).obstacle


def test_a_deleted_owner_is_a_problem():
    graph = sharing(pair(*PAIRS["alike"][:3])[0], "dense2", "dense1")
    assert "is gone" in plan(edits.remove(graph, [node(graph, "dense1").id])).obstacle


def test_two_layers_cannot_take_each_others_weights():
    graph = sharing(sharing(pair(*PAIRS["alike"][:3])[0], "dense2", "dense1"), "dense1", "dense2")
    assert "shares another's" in plan(graph).obstacle


def test_each_repeat_shares_within_itself_also_when_ungrouped(tmp_path):
    block = chain_block("Pair", Dense(units=4), Tanh(), Dense(units=4), repeat=3)
    graph = sharing(chain(Input(shape=(4,)), block, Output()), "dense2", "dense1")
    flat = grouping.ungroup(graph, graph.of_kind(Block)[0].id)
    weights, x = Network(plan(graph)).snapshot(), torch.randn(2, 4)
    assert plan(graph).parameters == plan(flat).parameters == 60
    torch.testing.assert_close(*(Network.trained(plan(each), weights)(x) for each in (graph, flat)))
    assert check_exports(graph, tmp_path)


def test_a_tied_layer_with_the_wrong_width_says_so():
    graph = chain(Input(shape=(5,), vocabulary=10), Embedding(width=4), Dense(units=9, tied=True), Output())
    assert "embedding1: its weight is 9×4, and that layer's is 10×4" in plan(graph).obstacle


def dtypes(project):
    return {array.dtype.name for held in project.weights.values() for array in held.values()}


@pytest.mark.parametrize("suffix", [".pt", ".safetensors"])
@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float64"])
def test_a_checkpoint_keeps_its_dtype_through_saving_and_opening(dtype, suffix, tmp_path):
    linear, path = torch.nn.Linear(784, 10).to(getattr(torch, dtype)), tmp_path / f"weights{suffix}"
    save = torch.save if suffix == ".pt" else safetensors.torch.save_file
    save({f"dense1.{name}": each for name, each in linear.state_dict().items()}, path)
    project = load_weights(digits_project(Flatten(), Dense(units=10)), path)
    file.save(project, tmp_path / "saved.nnx")
    opened, x = file.load(tmp_path / "saved.nnx"), torch.randn(2, 1, 28, 28)
    assert dtypes(opened) == {dtype}
    assert same_weights(opened.weights, project.weights)
    torch.testing.assert_close(outputs_of(opened, x)[0], linear.float()(x.flatten(1)))
    (network := Network(opened.plan)).load(opened.weights)
    torch.testing.assert_close(network(x), outputs_of(opened, x))


@pytest.mark.parametrize("dtype", [BFLOAT16, np.dtype("float16")])
def test_an_onnx_file_keeps_its_dtype(dtype, tmp_path):
    weight = np.arange(12).reshape(3, 4).astype(dtype)
    nodes = [
        helper.make_node("Cast", ["stored"], ["weight"], to=TensorProto.FLOAT),
        helper.make_node("Gemm", ["x", "weight"], ["y"], transB=1),
    ]
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", size]) for name, size in (("x", 4), ("y", 3)))
    graph = helper.make_graph(nodes, "half", [x], [y], [numpy_helper.from_array(weight, "stored")])
    onnx.save(helper.make_model(graph), tmp_path / "half.onnx")
    project = open_network(str(tmp_path / "half.onnx")).project
    assert dtypes(project) == {dtype.name}
    assert outputs_of(project, torch.ones(1, 4))[0].tolist() == [[6, 22, 38]]


def test_sharing_after_training_ignores_the_layers_old_weights():
    graph = pair(*PAIRS["strides"][:3])[0]
    weights = Network(plan(graph)).snapshot()
    graph = edits.configure(sharing(graph, "conv2", "conv1"), node(graph, "conv2").id, bias=False)
    first, _, second, _ = Network.trained(plan(graph), weights).layers
    assert torch.equal(first.weight, second.weight)


def test_a_copy_shares_with_the_copy_of_an_owner_in_another_block():
    graph = pair(*PAIRS["alike"][:3])[0]
    graph = edits.with_ids(grouping.group(sharing(graph, "dense2", "dense1"), [node(graph, "dense1").id]))
    assert node(graph, "dense2").shares == node(graph, "dense1").id
