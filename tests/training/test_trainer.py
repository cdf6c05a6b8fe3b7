import numpy as np
import pytest
import torch

from explorer.core.errors import UserError
from explorer.data import sources
from explorer.graph import edits
from explorer.layers.activation import ReLU, Softmax, Tanh
from explorer.layers.dense import Dense
from explorer.layers.normalisation import BatchNorm
from explorer.layers.pooling import AdaptiveAveragePool
from explorer.layers.shaping import Flatten
from explorer.project import starting
from explorer.project.fitting import with_data
from explorer.runtime.device import choose_device
from explorer.tasks.classification.predictor import PicturePredictor
from explorer.training.hyperparameters import OPTIMIZERS
from tests.helpers import (
    digits_project,
    interrupted,
    node,
    run_to_end,
    same_weights,
    steps,
    tiny_cnn,
    trainer_for,
    with_hparams,
    write_idx,
)

DENSE = (Flatten(), Dense(units=32), ReLU(), Dense(units=10))


def test_it_learns_and_scores_every_held_out_sample(trained):
    (run,) = trained.runs
    assert (run.state, run.clock.steps) == ("finished", 300)
    assert run.test.metrics["accuracy"] > 0.93
    assert (run.best.validation.confusion.sum(), run.test.confusion.sum()) == (1200, 2000)
    assert run.best.validation.metrics["accuracy"] == run.curves["validation accuracy"][:, 1].max()


def test_a_seed_and_a_step_count_fix_the_weights():
    project = tiny_cnn()
    first, again, other = (run_to_end(steps(project, 40, seed=seed)) for seed in (1, 1, 2))
    assert same_weights(first.best.weights, again.best.weights)
    assert not same_weights(first.best.weights, other.best.weights)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_run_that_was_stopped_saved_and_continued_equals_an_unbroken_one(optimizer, tmp_path):
    project = steps(tiny_cnn(), 24, optimizer=optimizer, batch_size=64)
    unbroken, resumed = run_to_end(project), interrupted(project, 11, tmp_path / "half.nnx")
    assert (resumed.number, resumed.clock.steps) == (1, 24)
    assert same_weights(resumed.checkpoint.weights, unbroken.checkpoint.weights)
    assert resumed.test.metrics["accuracy"] > 0.5


def test_continuing_a_finished_run_adds_another_length(trained):
    run = run_to_end(steps(trained, 10), starting.continued_run)
    assert (run.number, run.clock.steps) == (1, 310)


def test_watching_leaves_no_trace(trained):
    project = steps(tiny_cnn(), 12)
    watched = trainer_for(project)
    while not watched.done:
        watched.step()
        assert len(watched.report(with_preview=True).preview.examples) == 12
        watched.wants_statistics = True
        assert all(module.training for module in watched.task.network.modules())
        PicturePredictor(trained)
    assert same_weights(watched.finish().checkpoint.weights, run_to_end(project).checkpoint.weights)


@pytest.mark.parametrize(("samples", "validated"), [(3, 1), (4, 1), (6, 1)])
def test_batch_normalisation_survives_a_last_batch_of_one(tmp_path, samples, validated):
    images = np.random.default_rng(0).integers(0, 255, (samples, 4, 4), np.uint8)
    write_idx(tmp_path, images, np.arange(samples, dtype=np.uint8) % 2)
    write_idx(tmp_path, 255 - images[:3], np.arange(3, dtype=np.uint8) % 2, "t10k")
    project = with_data(digits_project(Flatten(), BatchNorm(), Dense()), sources.load(str(tmp_path)).schema)
    run = run_to_end(with_hparams(project, length=2, batch_size=2))
    assert (run.state, run.clock.samples) == ("finished", 2 * (samples - validated))
    assert (run.best.validation.confusion.sum(), run.test.confusion.sum()) == (validated, 3)


def test_a_drawn_softmax_is_not_applied_twice():
    plain, drawn = (run_to_end(steps(digits_project(*DENSE, *last), 30)) for last in ((), (Softmax(),)))
    assert drawn.test.metrics == plain.test.metrics


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
@pytest.mark.parametrize("hidden", [ReLU(), Tanh()])
def test_a_huge_learning_rate_stops_the_run_and_keeps_the_good_weights(optimizer, hidden):
    project = steps(digits_project(Flatten(), Dense(units=32), hidden, Dense(units=10)), 5000, optimizer=optimizer)
    trainer = trainer_for(with_hparams(project, schedule="constant"))
    for _ in range(40):
        trainer.step()
    good = trainer.report().best
    trainer.hparams = trainer.hparams.changed(learning_rate=1e6)
    while not trainer.done:
        trainer.step()
    run = trainer.finish()
    assert (run.state, run.best) == ("diverged", good)
    assert run.clock.steps < 200
    assert "diverged" in run.divergence


def test_a_run_that_diverges_at_once_leaves_earlier_weights_on_the_canvas(trained):
    run = run_to_end(steps(trained, 500, learning_rate=1e6))
    assert run.state == "diverged"
    assert trained.with_run(run).using(run).trained is trained.trained


def test_frozen_layers_keep_their_weights_and_statistics(trained):
    frozen = [node(trained.graph, name).id for name in ("conv1", "norm1")]
    run = run_to_end(steps(trained.with_graph(edits.freeze(trained.graph, frozen, True)), 5))
    for key in trained.weights:
        assert same_weights({key: run.best.weights[key]}, {key: trained.weights[key]}) == (key in frozen)


def test_ten_billion_parameters_are_refused_with_the_memory_needed():
    project = digits_project(Flatten(), Dense(units=100_000), Dense(units=100_000), Dense(units=10))
    with pytest.raises(UserError, match=r"10,079,600,010 parameters would need about 32\d GB"):
        run_to_end(project)


def test_a_network_without_weights_is_refused():
    with pytest.raises(UserError, match="nothing to learn"):
        run_to_end(digits_project(AdaptiveAveragePool(size=(2, 5)), Flatten()))


@pytest.mark.skipif(torch.cuda.is_available() or torch.backends.mps.is_available(), reason="needs a GPU that fails")
def test_auto_uses_the_cpu_and_says_why_when_cuda_fails(monkeypatch):
    with pytest.raises(UserError, match="CUDA is not available"):
        choose_device("cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    device = choose_device("auto")
    assert device.name == "CPU"
    assert device.note.startswith("CUDA is present, but its first operation failed")
    with pytest.raises(UserError, match="first operation failed"):
        choose_device("cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_a_run_on_cuda_learns_and_continues_on_the_cpu():
    project = steps(tiny_cnn(), 200, device="auto", learning_rate=0.01)
    run = run_to_end(project)
    assert run.device != "CPU"
    assert run.test.metrics["accuracy"] > 0.9
    continued = run_to_end(steps(project.with_run(run).using(run), 5), starting.continued_run)
    assert (continued.device, continued.clock.steps) == ("CPU", 205)
