import io
import json
import os
import runpy
import subprocess
import sys
from contextlib import redirect_stdout
from unittest import mock

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.numpy import load, load_file

from explorer.cli.commands import app
from explorer.core.errors import UserError
from explorer.data.reading import Reading
from explorer.graph import edits
from explorer.graph.model import Port
from explorer.graph.sketch import chain
from explorer.interop.catalog import CATALOG
from explorer.interop.export_folder import ExportScript
from explorer.interop.scripts.scripts import model_files
from explorer.layers.activation import ReLU, Softmax
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import RBM, Dense
from explorer.layers.ends import Input, Output
from explorer.layers.shaping import Flatten
from explorer.project import file, fitting
from explorer.project.loading import load_data
from explorer.project.project import Project
from explorer.project.starting import Start, starting_from, with_pretrained
from explorer.training.hyperparameters import OPTIMIZERS
from explorer.training.searches import SEARCHES
from tests.helpers import digits_project, run_to_end, with_hparams


def command(*arguments):
    with redirect_stdout(io.StringIO()) as printed:
        app(list(map(str, arguments)), standalone_mode=False)
    return printed.getvalue()


def run_script(path, *arguments):
    """In this process, since starting torch takes seconds. Gives what it printed."""
    with (
        mock.patch.multiple(sys, argv=[path.name, *map(str, arguments)], path=[str(path.parent), *sys.path]),
        mock.patch.object(sys, "dont_write_bytecode", True),
        redirect_stdout(io.StringIO()) as printed,
    ):
        try:
            runpy.run_path(str(path), run_name="__main__")
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] in ("model", "helpers")]:
                del sys.modules[name]
    return printed.getvalue()


def fitted(project, source, reading=None):
    return fitting.with_data(project, load_data(str(source), project, reading=reading).schema)


def two_headed_table():
    graph = chain(Input(shape=(4,)), Dense(units=8), ReLU(), Dense(units=1), Output(loss="huber"))
    source = graph.nodes[2]
    for layer in (Dense(units=3), Softmax(), Output(loss_weight=0.3)):
        graph = edits.add(graph, added := edits.new_node(graph, layer), Port(source.id))
        source = added
    project = Project(graph, CATALOG["table-net"].project.data)
    return fitted(project, "penguins", Reading(targets=("body_mass_g", "species")))


def briefly(project, steps=6, **settings):
    return with_hparams(project, length=steps, unit="steps", **settings)


def exported(project, tmp_path):
    ExportScript(project, "net", tmp_path / "training").work()
    return tmp_path / "training" / "train.py"


def assert_as_the_application_trains(project, out):
    run = run_to_end(project)
    theirs, ours = load(model_files(project, run.best.weights, "best")["best"]), load_file(out / "best.safetensors")
    start = load_file(out.parent / "training" / "start.safetensors")
    assert ours.keys() == theirs.keys() and any((ours[name] != start[name]).any() for name in ours)
    for name in ours:
        np.testing.assert_allclose(ours[name], theirs[name], atol=2e-5, err_msg=name)
    scores = json.loads((out / "scores.json").read_text())
    assert list(scores)[-1] == run.held_out.split
    assert scores[run.held_out.split]["loss"] == pytest.approx(run.held_out.metrics["loss"], rel=1e-4)
    return run


def assert_agrees(project, tmp_path):
    printed = run_script(exported(project, tmp_path), "--out", tmp_path / "out", "--device", "cpu")
    run = assert_as_the_application_trains(project, tmp_path / "out")
    assert printed.rpartition("step ")[2].startswith(f"{run.clock.steps}:")


@pytest.mark.skipif(sys.platform != "linux", reason="It names Linux's loopback interface")
def test_two_processes_under_torchrun_train_as_the_application_does(idx_folder, tmp_path):
    """Batches of 11, 11, 11 and 3 split unevenly, and the RBM has a weight that gets no gradient."""
    layers = Conv2d(filters=4), ReLU(), Flatten(), RBM(units=8), Dense(units=2), Softmax()
    project = fitted(digits_project(*layers), idx_folder)
    file.save(project := briefly(project, 9, batch_size=11, optimizer="sgd", pretraining=0), tmp_path / "net.nnx")
    command("export", tmp_path / "net.nnx", tmp_path / "training", "--script")
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", *meeting, "--nproc-per-node=2"]
    done = subprocess.run(
        [*torchrun, "training/train.py", "--out", "out", "--device", "cpu"],
        cwd=tmp_path,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Training on 2 x cpu") == 1
    assert_as_the_application_trains(project, tmp_path / "out")


@pytest.mark.parametrize("optimizer", [name for name in OPTIMIZERS if name not in SEARCHES])
def test_it_follows_each_optimiser_and_loss(tmp_path, optimizer):
    settings = {"weight_decay": 0.02, "clip": 0.5, "momentum": 0.7, "beta2": 0.9, "schedule": "cosine", "seed": 4}
    assert_agrees(briefly(two_headed_table(), optimizer=optimizer, **settings), tmp_path)


def test_it_counts_epochs_and_joins_a_lone_sample_to_the_batch_before(idx_folder, tmp_path):
    project = fitted(CATALOG["two-heads"].project, idx_folder)
    for each in project.graph.nodes:
        if "rate" in each.layer.names():
            project = project.with_graph(edits.configure(project.graph, each.id, rate=0))
    assert_agrees(with_hparams(project, length=2, unit="epochs", batch_size=7, optimizer="sgd"), tmp_path)


def test_it_runs_out_of_patience_at_the_same_step(tmp_path):
    project = briefly(two_headed_table(), 500, patience=2, learning_rate=0.1, schedule="constant")
    assert_agrees(project, tmp_path)
    assert run_to_end(project).clock.steps < 500


def test_it_starts_from_pretrained_weights_and_keeps_frozen_layers(trained, tmp_path):
    project = starting_from(with_pretrained(trained, trained.trained), Start.NEW_HEAD)
    dropout = next(each for each in project.graph.nodes if "rate" in each.layer.names())
    assert_agrees(briefly(project.with_graph(edits.remove(project.graph, [dropout.id]))), tmp_path)


@pytest.mark.parametrize("name", ["gpt", "char-lstm"])
def test_it_learns_text_as_the_application_does(tmp_path, name):
    project = fitting.with_pasted_text(CATALOG[name].project, " ".join(map(str, range(0, 7000, 7))))
    assert_agrees(briefly(project, 3, optimizer="sgd", batch_size=4), tmp_path)


def test_it_learns_a_series_and_messages(tmp_path):
    for name in ("forecaster", "text-classifier"):
        project = CATALOG[name].project
        dropouts = [each.id for each in project.graph.nodes if "rate" in each.layer.names()]
        (tmp_path / name).mkdir()
        assert_agrees(
            briefly(project.with_graph(edits.remove(project.graph, dropouts)), optimizer="sgd"), tmp_path / name
        )


def test_photos_travel_with_it_and_are_augmented(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(12):
        (folder := tmp_path / "photos" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(0, 255, (100 + number, 120, 3), np.uint8)).save(folder / f"{number}.png")
    project = briefly(
        fitted(digits_project(Flatten(), Dense(units=2)), tmp_path / "photos"), 2, augmentation="mirrored"
    )
    script = exported(project, tmp_path)
    (tmp_path / "photos").rename(tmp_path / "gone")
    for name, options in {"usual": [], "again": [], "plain": ["--augmentation", "none"]}.items():
        run_script(script, "--out", tmp_path / name, "--device", "cpu", *options)
    usual, again, plain = ((tmp_path / name / "best.safetensors").read_bytes() for name in ("usual", "again", "plain"))
    assert usual == again != plain
    assert not any(tmp_path.name.encode() in each.read_bytes() for each in script.parent.rglob("*.*"))
    with pytest.raises(SystemExit):
        run_script(script, "--out", tmp_path / "usual")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="It needs a GPU")
def test_it_trains_on_a_gpu(tmp_path):
    assert "1 x cuda" in run_script(exported(briefly(CATALOG["two-heads"].project), tmp_path))


def test_it_says_what_it_cannot_follow(idx_folder, tmp_path):
    project = briefly(fitted(CATALOG["dbn"].project, idx_folder), optimizer="lbfgs")
    said = ExportScript(project, "net", tmp_path / "training").work()
    opening = (script := tmp_path / "training" / "train.py").read_text(encoding="utf-8").split('"""')[1]
    assert all(words in text for words in ("no lbfgs optimiser", "not pre-train RBMs") for text in (said, opening))
    assert "best weights" in run_script(script, "--device", "cpu")


def test_a_run_too_large_for_this_machine_is_exported(tmp_path, monkeypatch):
    monkeypatch.setattr("explorer.runtime.device.Device.free_bytes", lambda _: 0)
    assert exported(CATALOG["table-net"].project, tmp_path).exists()


def test_it_offers_only_settings_that_apply(tmp_path):
    project = CATALOG["table-net"].project
    script = exported(project, tmp_path)
    offered = json.loads(script.with_name("config.json").read_bytes())["hparams"]
    assert set(offered) == {
        *("length", "unit", "learning_rate", "batch_size", "schedule", "clip", "patience", "device", "seed")
    }
    printed = run_script(script, "--length", "0.5", "--unit", "epochs", "--batch-size", "50", "--device", "cpu")
    assert "50 samples a step" in printed


@pytest.mark.parametrize(
    ("name", "reason"),
    [("transformer", "translation"), ("dqn", "reinforcement learning"), ("resnet18", "without data")],
)
def test_a_refusal_names_the_cause(tmp_path, name, reason):
    with pytest.raises(UserError, match=reason):
        command("export", name, tmp_path / "training", "--script")
