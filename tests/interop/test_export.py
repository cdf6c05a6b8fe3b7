import ast
import csv
import random
import runpy
from xml.etree import ElementTree

import pytest
import torch
from PIL import Image
from torch import nn

from explorer.core.errors import UserError
from explorer.data.dataset import NO_DATA
from explorer.data.schemas import ImageSchema
from explorer.graph import edits, grouping
from explorer.graph.model import Port
from explorer.graph.names import identifier
from explorer.graph.planner import plan
from explorer.graph.sketch import Sketch, chain, chain_block
from explorer.interop.catalog import CATALOG
from explorer.interop.export_file import export
from explorer.interop.opening import open_network
from explorer.interop.pytorch.code import write_code
from explorer.layers.activation import Tanh
from explorer.layers.attention import CrossAttention
from explorer.layers.dense import Dense
from explorer.layers.embedding import CharacterReader, Embedding, PositionalEncoding
from explorer.layers.ends import Input, Output
from explorer.layers.foreign import Opaque
from explorer.layers.merge import Add, Multiply
from explorer.project.project import Project
from tests.helpers import node
from tests.layers.test_layers import accepted_cases
from tests.random_networks import KINDS, random_network
from tests.references import (
    assert_same,
    inputs_for,
    opened_as_a_strangers,
    outputs_of,
    run_exported_code,
    run_exported_onnx,
    tells_apart,
    with_random_weights,
)

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")
HOSTILE = ['"; import os #', "=cmd|' /C calc'!A0", "<script>&\x01", "forward", "class", "名前", "1st"]


def randomised(graph):
    return with_random_weights(Project(graph, ImageSchema(NO_DATA, (), (1, 8, 8))))


def check_exports(graph, folder):
    """False if the network's output is too flat, or too large, for the comparison to mean anything."""
    project, inputs = randomised(graph), inputs_for(plan(graph))
    expected = outputs_of(project, *inputs)
    if not tells_apart(expected[0]) or not expected[0].abs().max() < 50:
        return False
    assert_same(run_exported_code(project, inputs, folder), expected)
    assert_same(run_exported_onnx(project, inputs, folder / "network.onnx"), expected)
    reopened = open_network(str(folder / "network.onnx")).project
    assert reopened.graph == graph
    assert_same(outputs_of(reopened, *inputs), expected)
    read = opened_as_a_strangers(folder / "network.onnx")
    # An output of one pixel is read as a row.
    expected = [each.flatten(1) if (1, 1) in (each.shape[2:], each.shape[1:-1]) else each for each in expected]
    # ONNX cannot infer how many rows of a table of positions are taken.
    if not any(isinstance(step.node.layer, PositionalEncoding) for step in project.plan.layers):
        assert read.plan.outputs[0].signal.shape == expected[0].shape[1:]
    if not any(isinstance(step.node.layer, Opaque) for step in read.plan.layers):
        assert_same(outputs_of(read, *inputs), expected)
    return True


@pytest.mark.parametrize("kind", KINDS)
def test_every_layer_exports_with_any_settings(kind, tmp_path):
    compared = 0
    for layer, shapes, _ in accepted_cases(kind):
        sketch = Sketch()
        if isinstance(layer, Dense):
            layer = layer.changed(tied=False)  # it has no embedding to be tied to
        if not layer.input_count:
            layer, sources = Multiply(), [sketch.add(layer), sketch.add(Input(shape=layer.shape))]
        elif isinstance(layer, CharacterReader):
            sources = [sketch.add(Input(shape=shapes[0][:-1], vocabulary=shapes[0][-1]))]
        elif isinstance(layer, CrossAttention):
            sources = [sketch.add(Input(shape=shape)) for shape in shapes]
        else:
            x = sketch.add(Input(shape=shapes[0]))
            sources = [x, sketch.add(Tanh(), x)][: len(shapes)]
        sketch.chain(sketch.add(layer, *sources), Output())
        compared += check_exports(sketch.graph(), tmp_path)
    assert compared >= 5


@pytest.mark.parametrize("bias", [False, True])
def test_a_tied_layer_exports_with_one_weight(bias, tmp_path):
    head = Dense(units=10, bias=bias, tied=True)
    assert check_exports(chain(Input(shape=(5,), vocabulary=10), Embedding(width=4), Tanh(), head, Output()), tmp_path)
    module = runpy.run_path(str(tmp_path / "network.py"))["Network"]()
    assert sum(each.numel() for each in module.parameters()) == 40 + 10 * bias


def test_random_graphs_export(tmp_path):
    assert sum(check_exports(random_network(random.Random(seed), 60), tmp_path) for seed in range(120)) >= 40


def test_a_repeated_block_with_two_inputs_becomes_a_loop(tmp_path):
    sketch = Sketch()
    x = sketch.add(Input(shape=(4,)))
    y = sketch.add(Tanh(), x)
    first, second = sketch.add(Dense(units=4), sketch.add(Add(), x, y)), sketch.add(Tanh(), y)
    sketch.chain(sketch.add(Multiply(), first, second), Output())
    graph = sketch.graph()
    graph = grouping.group(graph, [node(graph, name).id for name in ("add1", "dense1", "tanh2")])
    graph = edits.configure(graph, graph.nodes[-1].id, repeat=3)
    assert "for block in self.block1:" in write_code(plan(graph)).text
    assert check_exports(graph, tmp_path)


def test_resnet152_is_a_few_classes_and_loops():
    project = CATALOG["resnet152"].project
    code = write_code(project.plan)
    tree, lines = ast.parse(code.text), code.text.splitlines()
    classes = [each.name for each in tree.body if isinstance(each, ast.ClassDef)]
    assert classes == ["Stem", "ProjectedBottleneck", "Bottleneck", "Network"]
    assert {each.module for each in tree.body if isinstance(each, ast.ImportFrom)} == {"torch"}
    assert [" ".join(lines[number].split()) for number in code.lines[node(project.graph, "stage3").id]] == [
        "self.stage3 = nn.Sequential(*(Bottleneck(1024, 256) for _ in range(35)))",
        "x = self.stage3(x) # 1024x14x14",
    ]


@pytest.fixture
def hostile():
    graph = chain(Input(shape=(3,)), *[Dense(units=3)] * len(HOSTILE), chain_block('"""\nimport os', Tanh()), Output())
    for each, name in zip(graph.nodes[1:], HOSTILE, strict=False):
        graph = edits.rename(graph, each.id, name)
    return randomised(graph)


def test_names_stay_inert_in_code(hostile, tmp_path):
    assert check_exports(hostile.graph, tmp_path)
    assert "import os" not in (tmp_path / "network.py").read_text()


def test_no_name_can_shadow_what_a_module_has():
    assert [name for name in dir(nn.Module()) if identifier(name, "layer") in dir(nn.Module())] == []


def test_names_stay_text_in_the_table_and_the_diagram(hostile, tmp_path):
    export(hostile, "<b>", tmp_path / "summary.csv")
    with (tmp_path / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["layer"] for row in rows[1:3]] == [HOSTILE[0], f"'{HOSTILE[1]}"]
    assert sum(int(row["parameters"]) for row in rows) == hostile.plan.parameters

    export(hostile, "<b>", tmp_path / "diagram.svg")
    elements = list(ElementTree.parse(tmp_path / "diagram.svg").iter())
    assert "<script>& · 3 units" in [each.text for each in elements]
    assert not any(each.tag.endswith(("script", "}b")) for each in elements)


def test_the_png_is_the_diagram_at_print_size(tmp_path):
    for name in ("diagram.svg", "diagram.PNG"):
        export(CATALOG["googlenet"].project, "googlenet", tmp_path / name)
    with Image.open(tmp_path / "diagram.PNG") as picture:
        assert picture.width == 3 * float(ElementTree.parse(tmp_path / "diagram.svg").getroot().get("width"))
        assert len(picture.convert("RGB").getcolors(1 << 24)) > 100


def test_an_export_says_which_weights_it_used(trained, tmp_path):
    assert "Weights: Run 1, best at step" in export(trained, "digits", tmp_path / "digits.onnx")
    grown = trained.with_graph(edits.insert_before(trained.graph, Port(node(trained.graph, "output").id), Dense()))
    assert export(grown, "digits", tmp_path / "digits.safetensors").endswith("random for dense2.")
    assert "untrained" in export(CATALOG["mlp"].project, "mlp", tmp_path / "mlp.onnx")


def test_an_export_draws_no_number_from_torchs_generator(tmp_path):
    before = torch.get_rng_state()
    export(CATALOG["mlp"].project, "mlp", tmp_path / "mlp.onnx")
    assert torch.equal(torch.get_rng_state(), before)


def test_a_broken_network_is_not_exported_as_code(tmp_path):
    with pytest.raises(UserError, match="dense1: Dense needs a flat row"):
        export(Project(chain(Input(), Dense(), Output()), CATALOG["mlp"].data), "broken", tmp_path / "broken.py")
    assert not list(tmp_path.glob("*.py"))
