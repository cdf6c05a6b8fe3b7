"""What must hold for any graph that edits can make."""

import random
from contextlib import suppress

import pytest
import torch

from explorer.core.errors import UserError
from explorer.data.images.preprocessing import Preprocessing
from explorer.data.sources import SOURCES
from explorer.graph import grouping, storage
from explorer.graph.fixes import fix_for
from explorer.graph.model import Block
from explorer.graph.planner import plan
from explorer.project import file
from explorer.project.document import Document
from explorer.project.project import Project, TrainedWeights
from explorer.runtime.module import Network
from tests.helpers import contents
from tests.random_networks import is_small, random_edit, random_network

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")
SEEDS = range(40)


def edited_document(seed):
    rng = random.Random(seed)
    graph, data = random_network(rng), SOURCES["mnist"].schema
    trained = TrainedWeights(
        Network(plan(graph)).snapshot(), Preprocessing("photo", (1, 8, 8), (0.5,), (0.5,)), data, "random"
    )
    document = Document(Project(graph, data, trained=trained), "random")
    states = [document.project]
    for _ in range(12):
        with suppress(UserError):
            document.commit("edit", document.project.with_graph(random_edit(rng, document.project.graph)))
            states.append(document.project)
    return document, states


def random_inputs(planned):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(2, *step.signal.shape, generator=generator) for step in planned.inputs]


@pytest.mark.parametrize("seed", SEEDS)
def test_shapes_and_counts_equal_a_real_forward_pass(seed):
    for project in edited_document(seed)[1][::3]:
        planned = plan(project.graph)
        if planned.layers and is_small(planned):
            network = Network(planned, [step.key for step in planned.layers])
            outputs = network(*random_inputs(planned))
            assert [output.shape[1:] for output in outputs] == [step.analysis.shape for step in planned.layers]
            assert sum(parameter.numel() for parameter in network.parameters()) == planned.parameters


@pytest.mark.parametrize("seed", SEEDS)
def test_undoing_everything_gives_the_start_and_redoing_the_end(seed):
    document, states = edited_document(seed)
    expected = list(map(contents, states))
    for state in expected[-2::-1]:
        document.undo()
        assert contents(document.project) == state
    assert not document.modified
    for state in expected[1:]:
        document.redo()
        assert contents(document.project) == state


@pytest.mark.parametrize("seed", SEEDS)
def test_save_then_open_is_the_identity(seed, tmp_path):
    project = edited_document(seed)[0].project
    file.save(project, tmp_path / "random.nnx")
    opened = file.load(tmp_path / "random.nnx")
    assert opened.graph == project.graph
    assert contents(opened) == contents(project)


@pytest.mark.parametrize("seed", SEEDS)
def test_ungrouping_keeps_the_weights_and_the_answers(seed):
    rng = random.Random(seed)
    graph = random_network(rng, edit_count=60)
    weights, inputs = Network(plan(graph)).snapshot(), random_inputs(plan(graph))
    expected = Network.trained(plan(graph), weights)(*inputs)
    while blocks := [(trail, node) for trail, node in graph.walk() if isinstance(node.layer, Block)]:
        trail, block = rng.choice(blocks)
        graph = graph.edited_inside(trail, lambda inner, block=block: grouping.ungroup(inner, block.id))
        assert storage.from_json(storage.to_json(graph)) == graph
        torch.testing.assert_close(Network.trained(plan(graph), weights)(*inputs), expected, equal_nan=True)


def test_every_fix_changes_the_problem_that_it_is_offered_for():
    offered = 0
    for project in (state for seed in SEEDS for state in edited_document(seed)[1]):
        for step in project.plan.problems:
            if fix := fix_for(project.plan, step):
                offered += 1
                assert project.with_graph(fix.apply(project.graph)).plan.by_key[step.key].problem != step.problem
    assert offered >= 10
