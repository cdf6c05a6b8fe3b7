import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from explorer.project import file

pytestmark = pytest.mark.filterwarnings("ignore")
PIXELS = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
COLOURS = torch.tensor(PIXELS).permute(2, 0, 1)[None].float()


@pytest.fixture(autouse=True)
def picture(command):
    torch.manual_seed(0)
    Image.fromarray(PIXELS).save("a.png")


@pytest.fixture
def answer(command):
    def answered(arguments):
        code, out, _ = command(f"predict {arguments} --json")
        assert not code
        return json.loads(out)[0]

    return answered


class Pooled(nn.Module):
    def forward(self, x):
        return x.reshape(-1, 3, 1, 1).mean((2, 3))


def saved(outputs, *last, shape=(3, 8, 8), gain=1):
    model = nn.Sequential(nn.Flatten(), nn.Linear(192, outputs), *last).requires_grad_(False)
    model[1].weight *= gain
    torch.onnx.export(model, (torch.zeros(1, *shape),), "model.onnx", dynamo=False)
    return model


def probabilities(record):
    return pytest.approx(list(record["probabilities"].values()), abs=1e-4)


@pytest.mark.parametrize(
    ("last", "read"),
    [
        ([], lambda x: x.softmax(0)),
        ([nn.Softmax(1)], lambda x: x),
        ([nn.LogSoftmax(1)], torch.exp),
        ([nn.Sigmoid()], lambda x: x),
        ([nn.Hardsigmoid()], lambda x: x),
        ([nn.Sigmoid(), nn.Softmax(1)], lambda x: x),
        ([nn.Softmax(1), Pooled()], lambda x: x),
    ],
)
def test_probabilities_are_the_models_own(answer, last, read):
    model = saved(3, *last)
    assert read(model(COLOURS / 255)[0]).tolist() == probabilities(answer("model.onnx a.png --scaling 0-1"))


def test_a_single_sigmoid_answers_no_or_yes(answer):
    yes = saved(1, nn.Sigmoid())(COLOURS / 255).item()
    assert [1 - yes, yes] == probabilities(answer("model.onnx a.png --scaling 0-1"))


def test_a_single_output_is_a_number_until_it_gets_two_labels(answer):
    logit = saved(1)(COLOURS / 255)
    assert answer("model.onnx a.png --scaling 0-1")["value"] == pytest.approx(logit.item(), abs=1e-5)
    labelled = answer("model.onnx a.png --scaling 0-1 --labels cat,dog")
    assert labelled["probabilities"]["dog"] == pytest.approx(logit.sigmoid().item(), abs=1e-5)


def test_logits_can_each_get_a_sigmoid(answer):
    expected = saved(3)(COLOURS / 255)[0].sigmoid().tolist()
    assert expected == probabilities(answer("model.onnx a.png --scaling 0-1 --sigmoid"))


def per_channel(*values):
    return torch.tensor(values).view(3, 1, 1)


@pytest.mark.parametrize(
    ("options", "inputs"),
    [
        ("", (COLOURS / 255 - per_channel(0.485, 0.456, 0.406)) / per_channel(0.229, 0.224, 0.225)),
        ("--scaling 0-255", COLOURS),
        ("--scaling -1..1", COLOURS / 127.5 - 1),
        ("--mean 0.1,0.2,0.3 --std 0.5", (COLOURS / 255 - per_channel(0.1, 0.2, 0.3)) / 0.5),
        ("--channels bgr --scaling 0-255 --mean 104,117,123", COLOURS.flip(1) - per_channel(104, 117, 123)),
    ],
)
def test_scaling_is_applied_and_stored(command, answer, options, inputs):
    expected = saved(3, gain=1 / inputs.std())(inputs)[0].softmax(0).tolist()
    assert expected == probabilities(answer(f"model.onnx a.png {options}"))
    command(f"import model.onnx --out mine.nnx {options}")
    assert expected == probabilities(answer("mine.nnx a.png"))
    command("export mine.nnx again.onnx")
    assert expected == probabilities(answer("again.onnx a.png"))


def test_a_picture_can_be_stretched(answer):
    wide = Image.fromarray(np.tile(PIXELS, (1, 3, 1)))
    wide.save("wide.png")
    inputs = torch.tensor(np.array(wide.resize((8, 8), Image.Resampling.BICUBIC))).permute(2, 0, 1)[None] / 255
    expected = saved(3)(inputs)[0].softmax(0).tolist()
    assert expected == probabilities(
        answer("model.onnx wide.png --scaling 0-1 --resize stretch --interpolation bicubic")
    )


def test_a_model_may_take_its_channels_last(answer):
    expected = saved(3, shape=(8, 8, 3))(torch.tensor(PIXELS)[None] / 255)[0].softmax(0).tolist()
    assert expected == probabilities(answer("model.onnx a.png --scaling 0-1"))


def test_what_is_assumed_is_shown_until_it_is_stated(command):
    saved(3)
    assert "assuming ImageNet's scaling" in command("predict model.onnx a.png")[2]
    remarks = command("predict model.onnx a.png --scaling 0-255 --crop 0.5 --channels bgr")[2]
    assert "assuming" not in remarks
    assert "8×8 BGR, resize crop, crop 0.5, bilinear, scaling 0-255" in remarks


@pytest.mark.parametrize(
    ("name", "content"),
    [("l.txt", "A\r\na, b\r\nNA\r\n"), ("l.json", '{"id2label": {"1": "a, b", "0": "A", "2": "NA"}}')],
)
def test_labels_come_from_a_file(command, answer, name, content):
    saved(3)
    Path(name).write_text(content)
    command(f"import model.onnx --labels {name} --out mine.nnx")
    assert list(answer("mine.nnx a.png")["probabilities"]) == ["A", "a, b", "NA"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict model.onnx a.png --labels a,b", "needs 3 labels, not 2"),
        ("predict model.onnx a.png --labels names.txt", "no file names.txt"),
        ("predict model.onnx a.png --mean 104,117,123", "0-255"),
        ("predict model.onnx a.png --std 0", "above 0"),
        ("predict model.onnx a.png --size 16", "fit an input of 3×8×8"),
        ("predict model.onnx empty", "empty is a folder without pictures"),
        ("import model.py --out mine.nnx", "model.py is Python code"),
    ],
)
def test_a_refusal_names_its_cause(command, line, message):
    saved(3)
    Path("model.py").write_text("import torch")
    Path("empty").mkdir()
    assert message in command(line)[0]


def test_an_unreadable_picture_is_named_and_the_rest_are_answered(command):
    saved(3)
    Path("photos").mkdir()
    Image.fromarray(PIXELS).save("photos/2.png")
    Path("photos/1.png").write_text("torn")
    code, out, _ = command("predict model.onnx photos a.png --json")
    assert [each["input"] for each in json.loads(out)] == [str(Path("photos/2.png")), "a.png"]
    assert str(Path("photos/1.png")) in code


def test_overfitted_weights_are_not_kept_for_their_accuracy(command):
    rng = np.random.default_rng(0)
    originals, grades = rng.normal(size=(500, 8)), rng.integers(0, 3, 500)
    rows = np.arange(700) % 500  # some have a near twin, so memorising raises the accuracy
    cells = originals[rows] + rng.normal(0, 0.1, (700, 8))
    lines = [
        ",".join([*map("{:.3f}".format, row), "xyz"[grade]]) for row, grade in zip(cells, grades[rows], strict=True)
    ]
    Path("noisy.csv").write_text("\n".join(["a,b,c,d,e,f,g,h,grade", *lines]))
    command("train table-net --data noisy.csv --steps 1500 --out noisy.nnx")
    (run,) = file.load(Path("noisy.nnx")).runs
    assert run.curves["validation loss"][-1, 1] > 1.3 * np.log(3)
    assert run.best.validation.metrics["loss"] < 1.1 * np.log(3)
