import shutil
from dataclasses import replace

import pytest
import timm
import torch
import torchvision

from explorer.data import sources
from explorer.data.schemas import CharacterSchema, ImageSchema
from explorer.data.sources import SOURCES
from explorer.graph import edits
from explorer.graph.model import Block
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import load_weights
from explorer.interop.export_file import export
from explorer.interop.matching import match
from explorer.interop.opening import open_network
from explorer.interop.pretrained import key_maps
from explorer.layers import PALETTE
from explorer.layers.ends import BlockInput, BlockOutput
from explorer.project.fitting import with_data
from tests.helpers import node, run_to_end, same_weights, with_hparams
from tests.references import (
    assert_same,
    holding,
    inputs_for,
    opened_as_a_strangers,
    outputs_of,
    randomise,
    run_exported_code,
    run_exported_onnx,
    two_inputs,
    with_random_weights,
)

PUBLISHED = {
    "lenet5": (61_706, None),
    "alexnet": (61_100_840, 714_188_480),
    "vgg16": (138_357_544, 15_470_264_320),
    "vgg19": (143_667_240, 19_632_062_464),
    "googlenet": (6_624_904, 1_498_376_192),
    "googlenet-aux": (13_004_888, None),
    "inception-v3": (23_834_568, 5_713_216_096),
    "xception": (22_855_952, 8_357_403_496),
    "resnet18": (11_689_512, 1_814_073_344),
    "resnet34": (21_797_672, 3_663_761_408),
    "resnet50": (25_557_032, 4_089_184_256),
    "resnet101": (44_549_160, 7_801_405_440),
    "resnet152": (60_192_808, 11_513_626_624),
    "squeezenet1.0": (1_248_424, 818_924_576),
    "squeezenet1.1": (1_235_496, 349_151_936),
    "mobilenet-v1": (4_231_976, 568_740_352),
    "mobilenet-v2": (3_504_872, 300_774_272),
}
FOR_PICTURES = [name for name, entry in CATALOG.items() if isinstance(entry.data, ImageSchema)]
ONE_OF_EACH_KIND = [name for name in FOR_PICTURES if name not in ("vgg19", "resnet34", "resnet101", "resnet152")]
"""For the slow tests. Those left out only repeat the blocks of another more often."""
FOR_TEXT = [name for name, entry in CATALOG.items() if isinstance(entry.data, CharacterSchema)]
TIMM = {"xception": "legacy_xception", "mobilenet-v1": "mobilenetv1_100"}


@pytest.fixture
def folder(tmp_path):
    """Some networks take gigabytes here, which pytest would keep."""
    yield tmp_path
    shutil.rmtree(tmp_path)


def reference(name):
    if name in TIMM:
        return timm.create_model(TIMM[name])
    if name.startswith(("googlenet", "inception")):
        options = {"aux_logits": name != "googlenet", "init_weights": False}
        return torchvision.models.get_model(name.removesuffix("-aux").replace("-", "_"), **options)
    return torchvision.models.get_model(name.replace("-", "_").replace(".", "_"))


def weights_from(model, entry):
    """In the order of their names, as a safetensors file has them."""
    tensors = {name: tensor.numpy() for name, tensor in sorted(model.state_dict().items())}
    return match(entry.project.plan, tensors, key_maps(entry.name), entry.project.plan)


@pytest.mark.parametrize("name", PUBLISHED)
def test_counts_equal_the_published_ones(name):
    planned, (parameters, macs) = CATALOG[name].project.plan, PUBLISHED[name]
    assert (planned.parameters, planned.macs) == (parameters, macs or planned.macs)


def test_the_figures_in_the_descriptions():
    alexnet = CATALOG["alexnet"].project.plan
    dense = sum(step.parameters for step in alexnet.layers if step.node.layer.title == "Dense")
    assert round(100 * dense / alexnet.parameters) == 96
    mebibytes = [4 * CATALOG[name].project.plan.parameters / 2**20 for name in ("squeezenet1.0", "alexnet")]
    assert (round(mebibytes[0], 1), round(mebibytes[1])) == (4.8, 233)
    assert [CATALOG[name].project.plan.depth for name in ("vgg16", "resnet152", "small-resnet")] == [16, 152, 32]


@pytest.mark.parametrize("name", CATALOG)
def test_a_network_is_made_of_the_palettes_layers_and_reads_at_a_glance(name):
    project = CATALOG[name].project
    assert {type(node.layer) for _, node in project.graph.walk()} <= {*PALETTE, Block, BlockInput, BlockOutput}
    assert len(project.graph.nodes) <= 24
    assert not project.plan.problems


@pytest.mark.parametrize("name", [name for name, entry in CATALOG.items() if entry.pretrained])
def test_outputs_equal_the_references(name):
    entry = CATALOG[name]
    shape = entry.project.plan.input_shape
    model, inputs = randomise(reference(name), shape), two_inputs(shape)
    weights = weights_from(model, entry)
    with torch.no_grad():
        assert_same(outputs_of(holding(entry.project, weights), inputs)[0], [model(inputs)])


@pytest.mark.parametrize(("name", "source"), [("vgg16", "vgg16"), ("mobilenet-v2", "mobilenetv2_100")])
def test_timms_naming_loads_where_the_weights_come_from_timm(name, source):
    entry = CATALOG[name]
    model, inputs = randomise(timm.create_model(source), (3, 224, 224)), two_inputs((3, 224, 224))
    weights = weights_from(model, entry)
    with torch.no_grad():
        assert_same(outputs_of(holding(entry.project, weights), inputs), [model(inputs)])


def test_the_auxiliary_heads_equal_torchvisions():
    entry, model = CATALOG["googlenet-aux"], randomise(reference("googlenet-aux"), (3, 224, 224))
    weights = weights_from(model, entry)
    inputs, model.training = two_inputs((3, 224, 224)), True  # its own flag alone, which turns the heads on
    with torch.no_grad():
        main, second, first = model(inputs)
    assert_same(outputs_of(holding(entry.project, weights), inputs), [main, first, second])


@pytest.mark.parametrize("name", [*ONE_OF_EACH_KIND, *FOR_TEXT])
def test_exports_match_and_the_onnx_opens_again(name, folder):
    project = CATALOG[name].project
    if name in FOR_PICTURES:  # or the file would take pictures of the data's size, and resize them itself
        project = replace(project, data=replace(project.data, shape=project.plan.input_shape))
    project = with_random_weights(project)
    inputs = inputs_for(project.plan)
    expected = outputs_of(project, *inputs)
    assert_same(run_exported_code(project, inputs, folder), expected)
    assert_same(run_exported_onnx(project, inputs, folder / "network.onnx"), expected)

    reopened = open_network(str(folder / "network.onnx")).project
    assert (reopened.graph, reopened.data.labels) == (project.graph, project.data.labels)
    assert_same(outputs_of(reopened, *inputs), expected)

    read = opened_as_a_strangers(folder / "network.onnx")
    assert read.plan.outputs[0].signal
    if name in FOR_PICTURES:
        for_dreaming = sum(held["visible_bias"].size for held in project.weights.values() if "visible_bias" in held)
        assert (read.plan.parameters, read.plan.macs) == (project.plan.parameters - for_dreaming, project.plan.macs)
        assert len(read.graph.nodes) <= len(project.graph.nodes) + 1
        assert_same(outputs_of(read, *inputs), expected)


@pytest.mark.parametrize("name", [name for name in FOR_TEXT if CATALOG[name].project.goal.each_step])
def test_the_exports_of_a_writer_take_shorter_texts(name, folder):
    project = with_random_weights(CATALOG[name].project)
    inputs = [each[:, : 5 + index] for index, each in enumerate(inputs_for(project.plan))]
    expected = outputs_of(project, *inputs)
    assert_same(run_exported_code(project, inputs, folder), expected)
    assert_same(run_exported_onnx(project, inputs, folder / "network.onnx"), expected)


@pytest.mark.parametrize("name", FOR_TEXT)
def test_a_text_networks_weights_load_again_and_all_its_layers_learn(name, folder):
    project = with_random_weights(CATALOG[name].project)
    export(project, name, folder / "weights.safetensors")
    assert same_weights(load_weights(project, folder / "weights.safetensors").weights, project.weights)
    run = run_to_end(with_hparams(project, length=2, unit="steps", batch_size=4))
    assert run.state == "finished"
    momenta = [state["exp_avg"] for state in run.checkpoint.optimizers["all"].values()]
    assert len(momenta) == sum(len(step.analysis.parameters) for step in project.plan.in_use)
    assert abs(momenta[0]).max() > 1e-7


@pytest.mark.parametrize("name", ONE_OF_EACH_KIND)
def test_every_network_takes_other_data_and_all_its_layers_learn(name, idx_folder):
    project = with_data(CATALOG[name].project, sources.load(str(idx_folder)).schema)
    assert max(project.plan.input_shape[1:]) <= (128 if project.pretrained else 80)
    run = run_to_end(with_hparams(project, length=2, unit="steps", batch_size=4, pretraining=0))
    assert run.state == "finished"
    momenta = [state["exp_avg"] for state in run.checkpoint.optimizers["all"].values()]
    assert len(momenta) == sum(len(step.analysis.parameters) for step in project.plan.in_use)
    assert abs(momenta[0]).max() > 1e-7


def test_the_plain_stack_trains_worse_than_the_one_with_skips():
    def late_loss(name, seed):
        run = run_to_end(with_hparams(CATALOG[name].project, length=40, unit="steps", batch_size=32, seed=seed))
        return run.curves["training loss"][-3:, 1].mean()

    for seed in range(3):
        assert late_loss("small-plain", seed) > late_loss("small-resnet", seed) + 0.2


def test_two_heads_learn_their_own_targets_by_their_weights():
    project = with_hparams(CATALOG["two-heads"].project, length=120, unit="steps")
    both = run_to_end(project).test.metrics
    assert both["accuracy"] > 0.85 and both["accuracy of group"] > 0.85
    silenced = edits.configure(project.graph, node(project.graph, "class").id, loss_weight=0)
    one = run_to_end(project.with_graph(silenced)).test.metrics
    assert one["accuracy"] < 0.4 and one["accuracy of group"] > 0.85
    fashion = with_data(project, SOURCES["fashion-mnist"].schema)
    assert [step.signal.shape for step in fashion.plan.outputs] == [(10,), (3,)]
