"""Tensor specs, several outputs, parameter and constant nodes, and entry points."""

import numpy as np
import pytest
import torch

from explorer.core.errors import UserError
from explorer.graph import edits, grouping
from explorer.graph.fixes import fix_for
from explorer.graph.model import Port
from explorer.graph.planner import plan
from explorer.graph.sketch import Sketch, chain, chain_block
from explorer.layers.activation import ReLU
from explorer.layers.attention import SelfAttention
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding
from explorer.layers.ends import Input, Output
from explorer.layers.merge import Add, Concatenate, Multiply
from explorer.layers.pooling import MaxPool
from explorer.layers.shaping import Flatten, Mean, Permute, Reshape, Split
from explorer.layers.tensors import Constant, Parameter
from explorer.runtime.module import Network
from tests.helpers import digits_project, feeders, node, run_to_end, steps
from tests.interop.test_export import check_exports

TEXT = Input(shape=(6,), vocabulary=9)


def spec_of(graph, name):
    return plan(graph).by_key[node(graph, name).id].signal


def with_class_token():
    """A small vision transformer, whose head reads the token that comes out of a Split's second port."""
    sketch = Sketch()
    rows = sketch.chain(sketch.add(Input()), Reshape(shape=(28, 28)), Dense(units=8))
    scaled = sketch.add(Multiply(), rows, sketch.add(Constant(shape=(1, 1), value=0.5)))
    tokens = sketch.add(Concatenate(), scaled, sketch.add(Parameter(shape=(1, 8)), name="token"))
    split = sketch.chain(tokens, SelfAttention(heads=2, causal=False), Split(sizes=(-1, 1)))
    sketch.chain(Port(split.node, 1), Flatten(), Dense(units=10), Output())
    return sketch.graph()


def test_token_ids_are_int64_and_their_length_is_followed():
    graph = chain(TEXT, Embedding(width=4), Permute(order=(2, 1)), Mean(axes=(2,)), Output())
    specs = [spec_of(graph, name) for name in ("input", "embedding1", "permute1", "mean1")]
    assert [spec.text for spec in specs] == ["6 int64", "6×4", "4×6", "4"]
    assert [[each.axis for each in spec.dynamic] for spec in specs] == [[0], [0], [1], []]


def test_mixed_dtypes_are_a_problem_whose_fix_goes_on_the_right_wire():
    sketch = Sketch()
    text = sketch.add(TEXT)
    sketch.chain(sketch.add(Add(), sketch.add(Embedding(), text), text), Output())
    planned = plan(graph := sketch.graph())
    (step,) = planned.problems
    assert step.problem.message.startswith("Add takes float32, but gets int64.")
    assert not plan(fix_for(planned, step).apply(graph)).problems


def test_an_embedding_refuses_floats():
    assert "takes int64, but gets float32" in plan(chain(Input(), Embedding(), Output())).obstacle


def test_each_output_of_a_split_is_its_own_part():
    planned = plan(graph := chain(Input(shape=(7,)), Split(sizes=(-1, 1, -1)), Output()))
    network = Network(planned, planned.by_key[node(graph, "split1").id].output_keys)
    assert [each.tolist() for each in network(torch.arange(7.0)[None])] == [[[0, 1, 2]], [[3]], [[4, 5, 6]]]


@pytest.mark.parametrize("sizes", [(7,), (-1, -1), (3, 3), (7, -1), (0, 7)])
def test_sizes_that_do_not_fill_the_axis_are_a_problem(sizes):
    assert "add up to 7" in plan(chain(Input(shape=(7,)), Split(sizes=sizes), Output())).obstacle


def test_a_wire_goes_with_the_output_that_it_came_from():
    sketch = Sketch()
    split = sketch.chain(sketch.add(Input(shape=(6,))), Split(sizes=(2, 2, 2)))
    sketch.add(Output(), Port(split.node, 2))
    assert feeders(edits.configure(sketch.graph(), split.node, sizes="3 3"), "output") == [None]


def test_a_class_token_counts_and_learns():
    project = digits_project().with_graph(graph := with_class_token())
    assert project.plan.parameters == 29 * 8 + 8 + 4 * 9 * 8 + 9 * 10
    early, late = (run_to_end(steps(project, count)).checkpoint.weights for count in (1, 5))
    assert not np.array_equal(*(weights[node(graph, "token").id]["weight"] for weights in (early, late)))


@pytest.mark.parametrize("grouped", [[], ["constant1", "multiply1", "token", "concat1", "attention1", "split1"]])
def test_a_class_token_exports(grouped, tmp_path):
    graph = with_class_token()
    if grouped:
        graph = grouping.group(graph, [node(graph, name).id for name in grouped])
    assert check_exports(graph, tmp_path)


def test_a_block_without_inputs_is_a_problem():
    graph = with_class_token()
    assert "A block needs an input" in plan(grouping.group(graph, [node(graph, "token").id])).obstacle


def test_a_bias_leaves_the_receptive_field_alone():
    sketch = Sketch()
    x = sketch.chain(sketch.add(Input()), Conv2d(filters=4, kernel=5))
    sketch.chain(sketch.add(Add(), sketch.add(Parameter(shape=(4, 1, 1))), x), Output())
    assert [window.span for window in spec_of(sketch.graph(), "add1").field] == [5, 5]


def test_an_encoder_and_then_a_decoder_give_what_the_whole_gives():
    encoder = chain_block("Encoder", Conv2d(filters=2), ReLU())
    planned = plan(chain(Input(), encoder, chain_block("Decoder", MaxPool(), Conv2d(filters=1)), Output()))
    whole, x = Network(planned), torch.randn(2, 1, 28, 28)
    encode, decode = (
        Network.trained(planned, whole.snapshot(), *planned.entry_point(*names))
        for names in (["encoder1"], ["decoder1", "output"])
    )
    assert encode(x)[0].shape == (2, 2, 28, 28)
    torch.testing.assert_close(decode(*encode(x)), whole(x))


def test_a_part_that_reads_past_its_entry_point_is_refused():
    sketch = Sketch()
    x = sketch.add(Input(shape=(3,)))
    sketch.chain(sketch.add(Add(), sketch.chain(x, Dense(units=2), Dense(units=3)), x), Output())
    planned = plan(sketch.graph())
    with pytest.raises(UserError, match="also reads input"):
        Network(planned, *planned.entry_point("dense2", "output"))
    with pytest.raises(UserError, match="no layer or block called decoder"):
        planned.entry_point("decoder")
