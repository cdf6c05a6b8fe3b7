import io

import numpy as np
import onnx
import onnxruntime
import pytest
import timm
import torch
import torchvision
from onnx import helper, numpy_helper
from PIL import Image
from torch import nn

from explorer.core.errors import UserError
from explorer.data import sources
from explorer.data.images.preprocessing import Preprocessing
from explorer.graph.model import Block
from explorer.interop.assembly import project_from
from explorer.interop.export_file import export
from explorer.interop.opening import open_network
from explorer.interop.pytorch.tracing import trace
from explorer.layers.activation import LogSoftmax
from explorer.layers.foreign import Opaque
from explorer.project import file
from explorer.tasks.classification.predictor import PicturePredictor
from tests.helpers import contents, names, node
from tests.references import assert_same, outputs_of, randomise, two_inputs

SHAPE = (3, 96, 96)
OUTSIDE_THE_CATALOG = [
    *(f"torchvision:{name}" for name in ("densenet121", "efficientnet_b0", "efficientnet_v2_s", "regnet_y_400mf")),
    *(f"torchvision:{name}" for name in ("regnet_x_400mf", "mnasnet0_5", "mobilenet_v3_small", "resnext50_32x4d")),
    *(f"timm:{name}" for name in ("mobilenetv3_large_100", "efficientnet_lite0", "seresnext26d_32x4d", "repvgg_a0")),
]


def make(name):
    library, model = name.split(":")
    return timm.create_model(model) if library == "timm" else torchvision.models.get_model(model)


@pytest.mark.parametrize("name", OUTSIDE_THE_CATALOG)
def test_an_imported_model_gives_the_originals_outputs(name, tmp_path):
    model, inputs = randomise(make(name), SHAPE), two_inputs(SHAPE)
    project = project_from(trace(model, SHAPE), (), Preprocessing("photo", SHAPE, (0.5,), (0.5,)), name)
    file.save(project, tmp_path / "imported.nnx")
    opened = file.load(tmp_path / "imported.nnx")
    assert opened.plan.parameters == sum(parameter.numel() for parameter in model.parameters())
    assert len(opened.graph.nodes) < 20
    with torch.no_grad():
        assert_same(outputs_of(opened, inputs), [model(inputs)])


def test_submodules_become_blocks_and_fresh_weights_do_not_count_as_trained():
    project = open_network("torchvision:resnet18").project
    assert names(project.graph)[1:9] == ["conv1", "bn1", "relu", "maxpool", "layer1", "layer2", "layer3", "layer4"]
    assert [each.layer.kind for each in node(project.graph, "layer2").layer.graph.of_kind(Block)] == ["BasicBlock"] * 2
    assert (project.trained, project.data.labels[1]) == (None, "goldfish")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("torchvision:shufflenet_v2_x0_5", "it uses chunk in stage2.1, which NN Explorer has no layer for"),
        ("torchvision:resnet19", "no image classifier called resnet19. Close: resnet18"),
        ("timm:hf-hub:someone/something", "no image classifier called"),
    ],
)
def test_a_refusal_names_the_cause(name, message):
    with pytest.raises(UserError, match=message):
        open_network(name)


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_a_download_needs_no_stdout_that_can_print_its_path(encoding, tmp_path, publish, monkeypatch):
    torch.save(torchvision.models.squeezenet1_1().state_dict(), content := io.BytesIO())
    url = publish("squeezenet.pth", content.getvalue()).url
    monkeypatch.setattr(torchvision.models.SqueezeNet1_1_Weights.DEFAULT.value, "url", url)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "模型"))
    monkeypatch.setattr("sys.stdout", encoding and io.TextIOWrapper(io.BytesIO(), encoding))
    assert open_network("torchvision:squeezenet1_1", pretrained=True).project.is_usable


def test_a_log_softmax_is_imported():
    assert len(trace(nn.Sequential(nn.Linear(4, 4), nn.LogSoftmax(dim=1)), (4,)).graph().of_kind(LogSoftmax)) == 1


def test_a_model_that_is_misread_is_refused():
    with pytest.raises(UserError, match="another result"):
        trace(nn.Sequential(nn.Linear(4, 4), nn.Softplus(beta=5)), (4,))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v3_small", "squeezenet1_1"])
def test_onnx_from_torchs_own_exporter_opens_as_editable_layers(name, tmp_path):
    model, inputs = randomise(torchvision.models.get_model(name), SHAPE), two_inputs(SHAPE)
    options = {"dynamo": False, "input_names": ["x"], "dynamic_axes": {"x": {0: "batch"}}}
    torch.onnx.export(model, (inputs,), tmp_path / "model.onnx", **options)
    project = open_network(str(tmp_path / "model.onnx")).project
    assert project.graph.of_kind(Block)
    with torch.no_grad():
        assert_same(outputs_of(project, inputs), [model(inputs)])


def save_onnx(path, nodes, shape, **constants):
    ends = [helper.make_tensor_value_info(name, 1, size) for name, size in (("x", ["N", *shape]), ("y", None))]
    stored = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "test", ends[:1], ends[1:], stored)
    versions = [helper.make_opsetid("", 13), helper.make_opsetid("custom", 1)]
    onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=8), path)
    return str(path)


@pytest.mark.filterwarnings("ignore:Using padding")
def test_a_bias_that_is_added_separately_joins_its_layer(tmp_path):
    rng = np.random.default_rng(0)
    values = {
        name: rng.normal(size=size).astype("f")
        for name, size in {"k": (2, 1, 2, 2), "c": (2, 1, 1), "w": (32, 3), "b": (1, 3)}.items()
    }
    nodes = [
        helper.make_node("Conv", ["x", "k"], ["filtered"], auto_pad="SAME_UPPER"),
        helper.make_node("Add", ["filtered", "c"], ["shifted"]),
        helper.make_node("Reshape", ["shifted", "flat"], ["row"]),
        helper.make_node("MatMul", ["row", "w"], ["product"]),
        helper.make_node("Add", ["b", "product"], ["y"]),
    ]
    path = save_onnx(tmp_path / "old.onnx", nodes, (1, 4, 4), flat=np.array([-1, 32]), **values)
    inputs = two_inputs((1, 4, 4))
    (expected,) = onnxruntime.InferenceSession(path).run(None, {"x": inputs.numpy()})
    assert_same(outputs_of(open_network(path).project, inputs), [torch.from_numpy(expected)])


def test_unknown_operations_are_opaque_with_their_shapes(tmp_path):
    nodes = [
        helper.make_node("PRelu", ["x", "slope"], ["bent"]),
        helper.make_node("Split", ["bent"], ["left", "right"], axis=1),
        helper.make_node("Add", ["left", "right"], ["sum"]),
        helper.make_node("Mystery", ["sum"], ["y"], domain="custom"),
    ]
    project = open_network(save_onnx(tmp_path / "odd.onnx", nodes, (6,), slope=np.ones(6, "f"))).project
    rows = [(step.node.layer.heading, step.signal.shape, step.parameters) for step in project.plan.layers[1:-1]]
    assert rows == [("PRelu", (6,), 6), ("Split", (3,), 0), ("Split", (3,), 0), ("Add", (3,), 0), ("Mystery", (), 0)]
    assert len(project.graph.of_kind(Opaque)) == 4
    with pytest.raises(UserError, match="no layer for PRelu, Split and Mystery"):
        PicturePredictor(project)
    file.save(project, tmp_path / "odd.nnx")
    assert contents(file.load(tmp_path / "odd.nnx")) == contents(project)
    export(project, "odd", tmp_path / "odd.svg")


@pytest.mark.parametrize("content", [b"", b"not a model", b"\x08\x07"])
def test_a_damaged_onnx_file_is_refused(tmp_path, content):
    (tmp_path / "bad.onnx").write_bytes(content)
    with pytest.raises(UserError, match="not an ONNX file"):
        open_network(str(tmp_path / "bad.onnx"))


def test_our_own_onnx_answers_as_the_project_did(trained, tmp_path):
    export(trained, "digits", tmp_path / "digits.onnx")
    picture = Image.fromarray(sources.load("mnist").validation.inputs[0, 0]).resize((90, 70))
    before, after = (
        PicturePredictor(each)(picture) for each in (trained, open_network(str(tmp_path / "digits.onnx")).project)
    )
    assert (after.labels, after.probabilities) == (before.labels, pytest.approx(before.probabilities, abs=1e-5))
