"""What the commands make of folders of pictures."""

import json
import subprocess
import sys

import numpy as np
from PIL import Image

from tests.scenes import write_scenes


def test_signed_scans_are_learnt_and_asked_about_on_one_scale(command, tmp_path):
    rng = np.random.default_rng(0)
    for name, level in (("lung", -800), ("fat", -200)):
        (tmp_path / "scans" / name).mkdir(parents=True)
        for number in range(30):
            Image.fromarray(rng.normal(level, 40, (8, 8)).astype(np.int32)).save(f"scans/{name}/{number}.tif")
    assert json.loads(command("train mlp --data scans --steps 60 --out ct.nnx --json")[1])["metrics"]["accuracy"] == 1
    command("export ct.nnx ct.onnx")
    command("export ct.nnx results --results")
    scans = ["scans/lung/0.tif", "scans/fat/0.tif"]
    answers = [command(f"predict {network} {' '.join(scans)} --json")[1] for network in ("ct.nnx", "ct.onnx")]
    answers.append(subprocess.check_output([sys.executable, "results/predict.py", *scans, "--json"], text=True))
    assert [[each["label"] for each in json.loads(text)] for text in answers] == [["lung", "fat"]] * 3


def test_a_class_without_test_samples_has_no_precision_or_recall(command, tmp_path):
    write_scenes(tmp_path / "scenes")
    (tmp_path / "data" / "test").mkdir(parents=True)
    (tmp_path / "scenes").rename(tmp_path / "data" / "train")
    (tmp_path / "data" / "test" / "rock").mkdir()
    Image.new("RGB", (64, 64), "red").save("data/test/rock/0.png")
    assert json.loads(command("train mlp --data data --steps 2 --json")[1])["metrics"].keys() == {"loss", "accuracy"}
