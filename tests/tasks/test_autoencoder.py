"""The autoencoder task."""

import json
import shlex
import sys
from dataclasses import replace

import numpy as np
import pytest

from explorer.cli.main import main
from explorer.core.errors import UserError
from explorer.data import sources
from explorer.graph.planner import plan
from explorer.graph.sketch import Sketch
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import Sigmoid
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.merge import Add
from explorer.layers.shaping import Flatten, Reshape
from explorer.project import file
from explorer.project.fitting import with_task
from explorer.project.starting import continued_run, structure
from explorer.tasks.autoencoder.latent_map import anomalies, latent_map
from explorer.tasks.autoencoder.predictor import Autoencoder, bottleneck
from explorer.tasks.autoencoder.presets import dense
from tests.helpers import digits_project, interrupted, run_to_end, same_weights, steps


def trained(project, count, **settings):
    run = run_to_end(project := steps(project, count, **settings))
    return project.with_run(run).using(run)


def pca_error(components):
    digits = sources.load("mnist")
    train, test = (each.inputs.reshape(each.size, -1) / np.float32(255) for each in (digits.train, digits.test))
    mean = train.mean(axis=0)
    axes = np.linalg.eigh(np.cov(train.T))[1][:, -components:]
    return np.square((test - mean) @ axes @ axes.T + mean - test).mean()


@pytest.fixture(scope="module")
def digits():
    return trained(CATALOG["autoencoder"].project, 400)


def test_two_latent_values_beat_two_principal_components(digits):
    assert digits.runs[0].test.metrics["mse"] < pca_error(2)


def test_sixteen_latent_values_beat_sixteen_principal_components():
    project = CATALOG["autoencoder"].project.with_graph(dense(latent=16))
    assert trained(project, 1000).runs[0].test.metrics["mse"] < pca_error(16)


def test_the_score_is_the_mean_of_each_samples_error(digits):
    errors = Autoencoder(digits).errors(sources.load("mnist").test.inputs)
    assert errors.mean() == pytest.approx(digits.runs[0].test.metrics["mse"], rel=1e-4)


def test_a_point_of_the_map_decodes_to_the_reconstruction_of_the_sample_there(digits):
    autoencoder, dataset = Autoencoder(digits), sources.load("mnist")
    plane = latent_map(autoencoder, dataset)
    decoded = autoencoder.decode(plane.code_at(*plane.points[0, :2])[None])
    assert np.abs(decoded.astype(int) - autoencoder.reconstruct(dataset.train.inputs[:1])).max() <= 1


def test_a_sample_unlike_the_rest_ranks_first(digits):
    dataset = sources.load("mnist")
    pictures = dataset.test.inputs.copy()
    pictures[7] = 255 - pictures[7]
    found = anomalies(Autoencoder(digits), replace(dataset, test=dataset.test._replace(inputs=pictures)), 3)
    assert np.array_equal(found.samples[0], pictures[7])


def test_denoising_leaves_less_error_than_the_noise_and_resumes_exactly(tmp_path):
    project = steps(CATALOG["denoising-autoencoder"].project, 60)
    whole = run_to_end(project)
    assert whole.test.metrics["mse"] < project.hparams.noise**2 / 2
    assert same_weights(interrupted(project, 25, tmp_path / "cut.nnx").checkpoint.weights, whole.checkpoint.weights)


def test_any_network_can_be_switched_to_it_and_keeps_a_last_sigmoid():
    project = with_task(digits_project(Flatten(), Dense(units=8), Dense(), Sigmoid()), "autoencoder")
    assert isinstance(project.plan.in_use[-2].node.layer, Reshape)
    project = trained(project, 30)
    errors = Autoencoder(project).errors(sources.load("mnist").test.inputs)
    assert errors.mean() == pytest.approx(project.runs[0].test.metrics["mse"], rel=1e-4)


def test_a_narrow_layer_that_a_skip_goes_around_is_no_latent_space():
    sketch = Sketch()
    start = sketch.add(Input(shape=(8,)))
    sketch.add(Output(), sketch.add(Add(), start, sketch.chain(start, Dense(units=2), Dense(units=8))))
    with pytest.raises(UserError, match="no latent space"):
        bottleneck(plan(sketch.graph()))


def test_the_command_line_finds_the_odd_row_of_a_table_without_labels(tmp_path, monkeypatch, capsys):
    def command(line):
        monkeypatch.setattr(sys, "argv", ["nn-explorer", *shlex.split(line)])
        with pytest.raises(SystemExit, match="0"):
            main()
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    np.savetxt("parts.csv", np.c_[a, b, a + b, a - b], delimiter=",", header="w,x,y,z", comments="")
    (tmp_path / "new.csv").write_text("w,x,y,z\n1,0.5,1.5,0.5\n1,0.5,1.5,-2\n1,,,0.5\n")
    command("train autoencoder --data parts.csv --steps 300 --out parts.nnx")
    assert file.load(tmp_path / "parts.nnx").task.id == "autoencoder"
    usual, odd, sparse = json.loads(command("predict parts.nnx new.csv --json"))
    assert odd["error"] > 10 * usual["error"]
    assert (usual.get("gaps"), sparse["gaps"]) == (None, 2)


def test_the_task_can_be_switched_back():
    project = CATALOG["small-cnn"].project
    back = with_task(with_task(project, "autoencoder"), "classification")
    assert structure(back.plan) == structure(project.plan)


def test_a_classifier_goes_on_as_an_autoencoder_of_values_from_0_to_1():
    project = with_task(trained(CATALOG["mlp"].project, 3), "autoencoder")
    run = run_to_end(steps(project, 3), continued_run)
    assert (run.preprocessing.mean, run.preprocessing.std) == ((0,), (1,))
