import json
import os
import subprocess
import sys

import pytest
import torch
import torchvision
from PIL import Image

from explorer.data import sources
from explorer.project import file
from tests.helpers import same_weights
from tests.scenes import scene, write_scenes


@pytest.fixture
def run(command):
    """Gives the exit code or message, and the output."""

    def ran(line):
        code, output, _ = command(line)
        return code, json.loads(output) if "--json" in line and output else output

    return ran


def test_list(run):
    _, listed = run("list --json")
    assert {"mlp", "lenet5", "small-cnn"} <= set(listed["networks"])
    assert listed["datasets"][:5] == ["mnist", "fashion-mnist", "mnist-full", "fashion-mnist-full", "cifar10"]
    assert "Conv2d" in listed["layers"] and "adam" in listed["optimizers"]


def test_summary(run):
    _, summary = run("summary lenet5 --json")
    assert summary["parameters"] == 61_706 == sum(layer["parameters"] for layer in summary["layers"])
    assert summary["layers"][:2] == [
        {"name": "input", "type": "Input", "shape": [1, 32, 32], "parameters": 0, "macs": 0},
        {"name": "conv1", "type": "Conv2d", "shape": [6, 28, 28], "parameters": 156, "macs": 117_600},
    ]
    assert "61,706" in run("summary lenet5")[1]


def test_summary_for_another_input_and_classes(run):
    _, summary = run("summary mlp --input 3x10x10 --classes 4 --json")
    assert summary["parameters"] == 301 * 256 + 257 * 128 + 129 * 4


def test_train_then_predict(run, tmp_path):
    code, report = run("train mlp --steps 150 --out digits.nnx --json")
    assert (code, report["steps"]) == (0, 150)
    assert report["metrics"]["accuracy"] > 0.85
    assert report["samples_per_second"] == pytest.approx(150 * 64 / report["seconds"])
    held_out = sources.load("mnist").validation
    Image.fromarray(held_out.inputs[held_out.targets == 0][0, 0]).save(tmp_path / "zero.png")
    _, (answer,) = run("predict digits.nnx zero.png --json")
    assert (answer["input"], answer["label"]) == ("zero.png", "0")
    assert sum(answer["probabilities"].values()) == pytest.approx(1)
    assert run("train digits.nnx --steps 5 --continue --out digits.nnx")[0] == 0
    assert file.load(tmp_path / "digits.nnx").runs[0].clock.steps == 155


def test_a_folder_of_idx_files_is_data(run, idx_folder):
    code, report = run(f"train lenet5 --data {idx_folder} --epochs 20 --json")
    assert (code, report["metrics"]["accuracy"], report["split"]) == (0, 1, "validation")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("summary nothing", "no network or file called nothing"),
        ("summary gone.nnx", "No such file"),
        ("summary lenet5 --input 1x8x8", "conv2: The 5×5 window does not fit in the 2×2"),
        ("summary lenet5 --input wide", "shape should be"),
        ("train mlp --data nowhere", "There is no file or folder nowhere"),
        ("train mlp --epochs 1 --steps 1", "only one of"),
        ("train mlp --optimizer magic", "should be one of adamw"),
        ("train mlp --lr -1", "learning rate should be greater than 0"),
        ("train mlp --lr 1e6", "diverged"),
        ("train mlp --out nowhere/digits.nnx", "folder is missing"),
        ("predict mlp digit.png", "no file digit.png"),
        (f"predict mlp {__file__}", "not been trained"),
        ("train resnet18", "comes without data"),
        ("train mlp --pretrained", "no published weights"),
        ("export mlp mlp.docx", "Use .py, .onnx"),
    ],
)
def test_a_failure_is_one_message(run, line, message):
    code, output = run(line)
    assert message in code
    assert not output


def explorer(*arguments, **options):
    return subprocess.Popen([sys.executable, *arguments], text=True, **options)


def test_two_processes_with_one_seed_save_the_same_weights(tmp_path):
    weights = []
    for name in ("first.nnx", "second.nnx"):
        options = ("--steps", "12", "--seed", "3", "--device", "cpu", "--out", tmp_path / name)
        assert explorer("-m", "explorer", "train", "small-cnn", *options).wait() == 0
        weights.append(dict(enumerate(file.load(tmp_path / name).weights.values())))
    assert same_weights(*weights)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_a_summary_needs_neither_torch_nor_qt():
    blocked = "import sys; sys.modules.update(torch=None, PySide6=None); import explorer.__main__"
    assert explorer("-c", blocked, "summary", "small-cnn").wait() == 0


def test_predict_downloads_weights_once_and_agrees_with_torchvision(run, published_squeezenet, photo, tmp_path):
    preset = torchvision.models.SqueezeNet1_1_Weights.DEFAULT
    with Image.open(photo) as picture, torch.no_grad():
        expected = published_squeezenet(preset.transforms()(picture)[None])[0].softmax(dim=0)
    _, (answer,) = run("predict squeezenet1.1 photo.png --json")
    assert answer["label"] == preset.meta["categories"][expected.argmax()]
    assert answer["probabilities"][answer["label"]] == pytest.approx(expected.max().item(), rel=0.05)
    (tmp_path / "site" / "squeezenet.pth").unlink()
    assert run("predict squeezenet1.1 photo.png --json")[1] == [answer]


def test_fine_tuning_the_head_resizes_the_data_and_keeps_the_trunk(run, published_squeezenet, idx_folder, tmp_path):
    code, _ = run(
        f"train squeezenet1.1 --pretrained --head-only --data {idx_folder} --steps 2 --batch-size 4 --out a.nnx"
    )
    project = file.load(tmp_path / "a.nnx")
    assert (code, project.plan.input_shape, project.trained.preprocessing.mean) == (
        0,
        (3, 224, 224),
        (0.485, 0.456, 0.406),
    )
    *trunk, head = project.weights
    assert same_weights(
        *({key: weights[key] for key in trunk} for weights in (project.weights, project.pretrained.weights))
    )
    assert project.weights[head]["weight"].shape == (2, 512, 1, 1)


def test_import_export_and_summary_of_onnx(run):
    assert run("import torchvision:mnasnet0_5 --out imported.nnx")[0] == 0
    assert run("export imported.nnx imported.onnx")[0] == 0
    assert run("summary imported.onnx --json")[1]["parameters"] == 2_218_512
    assert "not been trained" in run("predict imported.nnx imported.onnx")[0]


def test_teach_then_predict(run, tmp_path):
    write_scenes(tmp_path / "scenes", ("none", "paper"))
    scene("paper", seed=50).save(tmp_path / "new.jpg")
    assert run("teach scenes --network rps --out taught.nnx")[0] == 0
    assert run("predict taught.nnx new.jpg --json")[1][0]["label"] == "paper"
    assert run("train taught.nnx --steps 2 --batch-size 4 --json")[1]["split"] == "validation"
    assert "a sub-folder of pictures for each class" in run("teach scenes/paper --out other.nnx")[0]
