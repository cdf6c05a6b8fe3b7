"""Counting sequence layers, finding those that look ahead, and running them a character at a time."""

import random

import pytest
import torch

from explorer.graph.blocks import transformer
from explorer.graph.plan import Goal
from explorer.graph.planner import plan
from explorer.graph.sketch import Sketch, chain
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import Maxout, Softmax, Tanh
from explorer.layers.attention import CrossAttention, SelfAttention
from explorer.layers.convolution import Conv1d
from explorer.layers.dense import Dense
from explorer.layers.embedding import Embedding, OneHot, PositionalEncoding
from explorer.layers.ends import Input, Output
from explorer.layers.merge import Add, Concatenate, Multiply
from explorer.layers.normalisation import BatchNorm, LayerNorm
from explorer.layers.recurrent import GRU, LSTM, RNN
from explorer.layers.shaping import Mean, Permute, Split
from explorer.layers.tensors import Parameter
from explorer.runtime.decoding import Decoder, context_of
from explorer.runtime.gates import unroll
from explorer.runtime.module import Network, detached
from tests.random_networks import KINDS, random_layer
from tests.references import inputs_for, randomise

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")

STEPS = CHARACTERS = WIDTH = 6
"""All equal, so that no shape gives away a layer that works along the wrong axis."""
GOAL, TEXT, TURN = (
    Goal((CHARACTERS,), each_step=True),
    Input(shape=(STEPS,), vocabulary=CHARACTERS),
    Permute(order=(2, 1)),
)
LIKELY = [RNN, LSTM, GRU, SelfAttention, PositionalEncoding, Conv1d, Conv1d, Dense, LayerNorm, Softmax, Maxout, Mean]


def writer(*layers):
    return plan(chain(TEXT, Embedding(width=WIDTH), *layers, Dense(units=CHARACTERS), Output()), GOAL)


def random_writer(seed):
    """Any layers in any order, with turns and skips. Each is kept if nothing objects to it."""
    rng, added = random.Random(seed), []
    reader = rng.choice([Embedding(width=WIDTH), OneHot()])

    def planned(groups):
        sketch = Sketch()
        x = sketch.chain(sketch.add(TEXT), reader)
        for layers, merge in groups:
            x = sketch.add(merge, sketch.chain(x, *layers), x) if merge else sketch.chain(x, *layers)
        sketch.chain(x, Dense(units=CHARACTERS), Output())
        return plan(sketch.graph(), GOAL)

    for _ in range(10):
        layer = random_layer(rng, rng.choice(rng.choice([LIKELY, KINDS])))
        if layer.width_setting and rng.random() < 0.7:
            layer = layer.changed(**{layer.width_setting: WIDTH})
        if isinstance(layer, Mean):
            layer = layer.changed(axes=rng.choice([1, 2]), keep_axes=rng.random() < 0.8)
        if isinstance(layer, Conv1d):
            layer = layer.changed(stride=1, groups=1, padding_mode="zeros", padding=rng.choice(["causal", "same", 0]))
        layers = rng.choice([[layer], [TURN, layer, TURN], [TURN, layer], [layer, TURN]])
        merge = rng.choice([None, None, Add(), Multiply(), Concatenate(axis=2), CrossAttention(heads=1)])
        if layer.input_count == 1 and not planned([*added, (layers, merge)]).problems:
            added.append((layers, merge))
    return planned(added)


def running(planned):
    return randomise(Network(planned), (STEPS,), *inputs_for(planned)).requires_grad_(False)


def in_training(network, text):
    torch.manual_seed(0)  # the same dropout each time
    for module in network.modules():  # how many numbers an RReLU draws depends on its input
        module.training = not isinstance(module, torch.nn.RReLU)
    return network(text)[0]


def stepped(decoder, text, first):
    later = (decoder.add(text[:, at : at + 1]) for at in range(first, text.size(1)))
    return torch.stack([decoder.read(text[:, :first]), *later], dim=1)


def test_an_lstms_cost_grows_with_its_steps_and_its_parameters_do_not():
    three, ten, hundred = (plan(chain(Input(shape=(steps, 5)), LSTM(units=5), Output())) for steps in (3, 10, 100))
    assert three.outputs[0].signal.shape == (3, 5)
    assert three.parameters == ten.parameters == hundred.parameters == 240
    assert hundred.macs == 10 * ten.macs == 100 * 4 * 5 * (5 + 5)


def test_a_tied_weight_counts_once_and_is_one_tensor():
    head = Dense(units=10, bias=False, tied=True)
    planned = plan(chain(Input(shape=(3,), vocabulary=10), Embedding(width=4), head, Output()))
    assert planned.parameters == sum(each.numel() for each in Network(planned).parameters()) == 40


def test_an_encoder_block_counts_its_attention_products():
    planned = plan(chain(Input(shape=(5, 8)), transformer.encoder(8, 2, 16), Output()))
    assert planned.parameters == 600
    assert planned.macs == 5 * (4 * 8 * 8 + 2 * 8 * 16) + 2 * 5 * 5 * 8


@pytest.mark.parametrize(
    ("layers", "culprit", "remedy"),
    [
        ([LSTM(units=3, bidirectional=True)], "lstm1", "Turn Bidirectional off."),
        ([SelfAttention(heads=2, causal=False)], "attention1", "Turn Causal on."),
        ([TURN, Conv1d(filters=WIDTH), TURN], "conv1", "Set its padding to causal."),
        ([TURN, BatchNorm(), TURN], "norm1", "Use layer normalisation."),
        ([TURN, Dense(units=STEPS), TURN], "dense1", "needs a fixed number of them."),
    ],
)
def test_a_layer_that_looks_ahead_is_flagged_with_its_remedy(layers, culprit, remedy):
    planned = writer(*layers)
    (step,) = planned.problems
    assert step.path == culprit and planned.obstacle
    assert "could see the character" in step.problem.message and step.problem.message.endswith(remedy)


def test_an_accepted_network_never_sees_later_characters_and_steps_as_it_reads():
    kinds, told_apart = set(), 0
    for seed in range(120):
        network = running(planned := random_writer(seed))
        text = torch.randint(CHARACTERS, (2, STEPS))
        (whole,) = network(text)
        for cut in range(1, STEPS):
            altered = torch.cat([text[:, :cut], (text[:, cut:] + 1) % CHARACTERS], dim=1)
            early = (in_training(network, each)[:, :cut] for each in (text, altered))
            torch.testing.assert_close(*early, msg=f"seed {seed}")
        steps = stepped(Decoder(planned, network.eval()), text, first := 1 + seed % 3)
        torch.testing.assert_close(steps, whole[:, first - 1 :], atol=1e-3, rtol=1e-3, msg=f"seed {seed}")
        kinds |= {type(step.node.layer) for step in planned.in_use}
        told_apart += not torch.allclose(whole[0], whole[1])
    assert kinds >= {*LIKELY, Add, Multiply, Concatenate, Permute} and told_apart > 90


@pytest.mark.parametrize(
    "layers",
    [
        [RNN(units=5)],
        [LSTM(units=5, layers=3)],
        [GRU(units=5, layers=2), LSTM(units=4)],
        [TURN, Conv1d(filters=4, padding="causal", dilation=2), Tanh(), Conv1d(padding="causal", kernel=2), TURN],
    ],
)
def test_a_state_is_carried_over_the_whole_history(layers):
    network = running(planned := writer(*layers))
    text = torch.randint(CHARACTERS, (2, 5 * STEPS))
    torch.testing.assert_close(stepped(Decoder(planned, network), text, 3), network(text)[0][:, 2:])


@pytest.mark.parametrize("vectors", ["learnt", "sinusoidal"])
def test_attention_reads_the_later_half_again_when_its_context_is_full(vectors):
    block = transformer.encoder(WIDTH, 2, 8, causal=True).changed(repeat=2)
    network = running(planned := writer(PositionalEncoding(vectors=vectors), GRU(units=WIDTH), block))
    text = torch.randint(CHARACTERS, (2, 12))
    assert context_of(planned) == STEPS
    starts = [0] * 6 + [4] * 4 + [8] * 2
    expected = torch.stack([network(text[:, start:end])[0][:, -1] for end, start in enumerate(starts, 1)], dim=1)
    torch.testing.assert_close(stepped(Decoder(planned, network), text, 1), expected)
    torch.testing.assert_close(Decoder(planned, network).read(text), network(text[:, -STEPS:])[0][:, -1])


def test_decoding_follows_several_outputs_and_parameter_nodes():
    sketch = Sketch()
    split = sketch.chain(sketch.add(TEXT), Embedding(width=2 * WIDTH), Split(axis=2))
    gated = sketch.add(Multiply(), sketch.add(GRU(units=WIDTH), split), split._replace(slot=1))
    shifted = sketch.add(Add(), gated, sketch.add(Parameter(shape=(1, WIDTH))))
    sketch.chain(shifted, Dense(units=CHARACTERS), Output())
    network = Network(planned := plan(sketch.graph(), GOAL)).requires_grad_(False).eval()
    text = torch.randint(CHARACTERS, (2, STEPS))
    torch.testing.assert_close(stepped(Decoder(planned, network), text, 1), network(text)[0])


def test_a_decoder_steps_as_it_reads():
    network = running(planned := CATALOG["transformer"].project.plan)
    sentence, answer = torch.randint(40, (2, 17)), torch.randint(40, (2, 11))
    steps = stepped(Decoder(planned, network, sentence), answer, 1)
    torch.testing.assert_close(steps, network(sentence, answer)[0], atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", [RNN, LSTM, GRU])
@pytest.mark.parametrize("settings", [{}, {"layers": 3}, {"layers": 2, "bidirectional": True}])
def test_the_gates_add_up_to_torchs_states(kind, settings):
    layer = kind(units=5, **settings)
    network, x = running(plan(chain(Input(shape=(7, 3)), layer, Output()))), torch.randn(1, 7, 3)
    (tensors,) = network.snapshot().values()
    levels = unroll(layer, tensors, detached(x[0]))
    torch.testing.assert_close(torch.from_numpy(levels[-1]["state"]), network(x)[0][0])
    if kind is LSTM:
        _, (_, cells) = torch.nn.LSTM.forward(network.layers[0], x)
        torch.testing.assert_close(torch.from_numpy(levels[0]["cell"][-1, :5]), cells[0, 0])
