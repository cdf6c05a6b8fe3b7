import json

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnx import helper, numpy_helper
from onnxruntime import quantization
from PIL import Image, ImageOps
from torch import nn

from explorer.core.errors import UserError
from explorer.data.dataset import NO_DATA
from explorer.data.images.preprocessing import IMAGENET_MEAN, IMAGENET_STD, Preprocessing
from explorer.data.schemas import ImageSchema
from explorer.graph import summary
from explorer.graph.planner import plan
from explorer.graph.sketch import chain
from explorer.graph.weights import completed
from explorer.interop.export_file import export
from explorer.interop.opening import open_network
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.shaping import Flatten
from explorer.project.project import Project, TrainedWeights
from explorer.tasks.classification.predictor import PicturePredictor
from tests.references import outputs_of

pytestmark = pytest.mark.filterwarnings("ignore")


class Computing(nn.Module):
    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, *inputs):
        return self.function(*self.layers, *inputs)


def classifier():
    return nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.Flatten(), nn.Linear(144, 5))


@pytest.fixture
def path(tmp_path):
    torch.manual_seed(0)
    return tmp_path / "model.onnx"


def exported(path, model, *shapes, **options):
    inputs = tuple(torch.rand(shape) for shape in shapes)
    torch.onnx.export(model.eval(), inputs, path, dynamo=False, input_names=["x"], **options)
    return open_network(str(path)).project


def written(path, nodes, shape, **constants):
    ends = [[helper.make_tensor_value_info(name, 1, size)] for name, size in (("x", shape), ("y", None))]
    stored = [numpy_helper.from_array(np.array(value, "f"), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "test", *ends, stored)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path)
    return open_network(str(path)).project


def counts(project):
    return project.plan.parameters, project.plan.macs


def test_a_layer_that_is_called_twice_counts_once(path):
    model = Computing(lambda conv, x: conv(conv(x).relu()), nn.Conv2d(1, 1, 3))
    project, inputs = exported(path, model, (1, 1, 8, 8)), torch.rand(2, 1, 8, 8)
    assert counts(project) == (10, 468)
    assert torch.allclose(outputs_of(project, inputs)[0], model(inputs), atol=1e-6)


def test_a_recurrent_layer_has_its_counts(path):
    assert counts(exported(path, nn.LSTM(5, 5, batch_first=True), (1, 100, 5))) == (240, 20_000)


def test_inputs_of_different_ranks_are_summarised(path):
    masked = Computing(lambda conv, picture, mask: conv(picture) * mask, nn.Conv2d(3, 2, 1))
    assert exported(path, masked, (1, 3, 8, 8), (1, 8, 8)).plan.parameters == 8
    assert exported(path, nn.GRU(5, 6), (7, 1, 5), (1, 1, 6)).plan.parameters == 234


def test_weights_that_are_inputs_are_counted(path):
    project = exported(path, nn.Conv2d(3, 4, 3), (1, 3, 8, 8), export_params=False)
    assert counts(project) == (112, 3888)
    assert project.plan.input_shape == (3, 8, 8)
    with pytest.raises(UserError, match="takes its weights as inputs"):
        project.require_usable()


@pytest.mark.parametrize("smallest", [0, 1024])
def test_a_file_without_its_external_data_is_counted_and_names_that_file(path, smallest):
    whole = exported(path, classifier(), (1, 3, 8, 8))
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.data", size_threshold=smallest)
    assert open_network(str(path)).project.is_usable
    path.with_name("weights.data").unlink()
    project = open_network(str(path)).project
    assert counts(project) == counts(whole)
    with pytest.raises(UserError, match=r"weights\.data"):
        project.require_usable()


class Calibration(quantization.CalibrationDataReader):
    def __init__(self):
        self.batches = [{"x": np.random.default_rng(0).random((1, 3, 8, 8), "f")}]

    def get_next(self):
        return self.batches.pop() if self.batches else None


@pytest.mark.parametrize("form", [*quantization.QuantFormat, "dynamic"])
def test_a_quantised_file_has_the_counts_of_the_original(path, form):
    original, small = exported(path, classifier(), (1, 3, 8, 8)), path.with_name("small.onnx")
    if form == "dynamic":
        quantization.quantize_dynamic(path, small)
    else:
        quantization.quantize_static(path, small, Calibration(), quant_format=form, per_channel=True)
    project = open_network(str(small)).project
    assert counts(project) == counts(original)
    assert not summary.gaps(project.plan)


def test_an_incomplete_count_says_so(path):
    model = Computing(lambda dense, x: torch.einsum("bij,bkj->bik", dense(x), x), nn.Linear(4, 4))
    planned = exported(path, model, (1, 3, 4)).plan
    assert summary.figures(planned)["Multiply-adds"] == "at least 48"
    assert summary.figures(planned)["Parameters"] == "20"
    assert "Einsum" in summary.gaps(planned)["macs"]


@pytest.mark.parametrize(("scale", "runs"), [(2, True), (2.25, False)])
def test_a_resize_runs_only_with_a_whole_scale(path, scale, runs):
    node = helper.make_node("Resize", ["x", "", "scales"], ["y"], mode="linear")
    assert written(path, [node], [1, 1, 2, 2], scales=[1, 1, scale, scale]).is_usable == runs


def test_a_bias_that_is_computed_is_not_dropped(path):
    nodes = [helper.make_node("Neg", ["b"], ["bias"]), helper.make_node("Gemm", ["x", "w", "bias"], ["y"])]
    project = written(path, nodes, [1, 2], w=np.eye(2), b=[1, 2])
    assert not project.is_usable
    assert project.plan.parameters == 6


def test_outputs_keep_their_order(path):
    model = Computing(lambda dense, x: (dense(x).relu().tanh(), x.tanh()), nn.Linear(4, 4))
    project, inputs = exported(path, model, (1, 4)), torch.rand(2, 4)
    assert torch.allclose(outputs_of(project, inputs)[0], model(inputs)[0], atol=1e-6)


@pytest.mark.parametrize(
    ("pictures", "shape", "colour_scaling"),
    [
        ((3, 8, 8), (3, 32, 32), True),
        ((3, 20, 20), (3, 12, 9), True),
        ((1, 8, 8), (3, 11, 11), True),
        ((1, 8, 8), (3, 8, 8), False),
        ((3, 8, 8), (1, 8, 8), True),
    ],
)
def test_following_our_metadata_gives_our_answers(path, pictures, shape, colour_scaling):
    graph = chain(Input(shape=shape), Conv2d(filters=2), Flatten(), Dense(units=3), Output())
    data, planned = ImageSchema(NO_DATA, ("a", "b", "c"), pictures), plan(graph)
    scale = (IMAGENET_MEAN, IMAGENET_STD) if colour_scaling else ((0.4,), (0.3,))
    weights = completed(planned, {}, [planned.outputs[0].key])
    project = Project(
        graph, data, trained=TrainedWeights(weights, Preprocessing("photo", pictures, *scale, 0.9), data, "Test")
    )
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (30, 24, 3), np.uint8))
    expected = PicturePredictor(project)(picture).probabilities
    export(project, "test", path)

    session = onnxruntime.InferenceSession(path)
    about = json.loads(session.get_modelmeta().custom_metadata_map["nn_explorer"])
    steps = about["preprocessing"]
    channels, height, width = steps["shape"]
    fitted = ImageOps.fit(picture, (width, height), Image.Resampling.BILINEAR, bleed=(1 - steps["crop"]) / 2)
    pixels = np.atleast_3d(fitted.convert("L" if channels == 1 else "RGB"))
    inputs = ((pixels / 255 - steps["mean"]) / steps["deviation"]).transpose(2, 0, 1)[None].astype("f")
    (logits,) = session.run(None, {session.get_inputs()[0].name: inputs})
    assert about["activation"] == "softmax"
    assert about["inputs"] == [list(inputs.shape[1:])]
    assert torch.tensor(logits[0]).softmax(0).tolist() == pytest.approx(expected, abs=1e-4)
    assert PicturePredictor(open_network(str(path)).project)(picture).probabilities == pytest.approx(expected, abs=1e-5)


def test_operations_may_come_in_any_order(path):
    original, model = exported(path, classifier(), (1, 3, 8, 8)), onnx.load(path)
    model.graph.node.reverse()
    onnx.save(model, path)
    project, inputs = open_network(str(path)).project, torch.rand(2, 3, 8, 8)
    assert counts(project) == counts(original)
    assert torch.equal(outputs_of(project, inputs)[0], outputs_of(original, inputs)[0])


@pytest.mark.parametrize("as_buffer", [True, False])
def test_scaling_inside_a_model_is_no_parameter(path, as_buffer):
    model = Computing(lambda conv, x: conv((x - model.mean) / model.mean.flip(0)), nn.Conv2d(3, 4, 3))
    (model.register_buffer if as_buffer else model.__setattr__)("mean", torch.rand(3, 1, 1))
    assert exported(path, model, (1, 3, 8, 8)).plan.parameters == 112


def test_an_embedding_without_its_weights_is_counted(path):
    torch.onnx.export(nn.Embedding(10, 4), (torch.zeros(1, 5).long(),), path, dynamo=False, export_params=False)
    assert open_network(str(path)).project.plan.parameters == 40


def test_only_the_operator_that_is_lacking_is_blamed(path):
    model = nn.Sequential(nn.Conv2d(3, 4, 3, padding=1, padding_mode="reflect"), nn.ReLU())
    with pytest.raises(UserError, match=r"no layer for Pad\.$"):
        exported(path, model, (1, 3, 8, 8)).require_usable()


def test_one_pixel_of_scores_is_read_as_classes(path):
    project = exported(path, nn.Sequential(nn.Conv2d(3, 5, 8), nn.Sigmoid()), (1, 3, 8, 8))
    answer = PicturePredictor(project)(Image.new("RGB", (8, 8)))
    assert len(answer.probabilities) == 5
    assert sum(answer.probabilities) > 1.5


def test_a_model_for_a_table_is_not_asked_about_pictures(path):
    with pytest.raises(UserError, match="input of 3 numbers is no picture"):
        PicturePredictor(exported(path, nn.Linear(3, 1), (1, 3)))


@pytest.mark.parametrize(("weight", "cause"), [(torch.nan, "hold NaN"), (3e38, "overflow")])
def test_an_answer_that_is_no_number_is_refused(path, weight, cause):
    model = classifier()
    nn.init.constant_(model[0].weight, weight)
    with pytest.raises(UserError, match=cause):
        PicturePredictor(exported(path, model, (1, 3, 8, 8)))(Image.new("RGB", (8, 8), "white"))
