from dataclasses import replace

import numpy as np
import pytest

from explorer.core.errors import UserError
from explorer.data.sources import schema_of
from explorer.graph import edits
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import ReLU, Sigmoid
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project import comparing, starting
from explorer.project.fitting import with_data, with_fitted_head
from explorer.tasks.classification.predictor import PicturePredictor
from explorer.training.hyperparameters import OPTIMIZERS, Hyperparameters
from tests.helpers import digits_project, interrupted, node, run_to_end, same_weights, steps, trained_on, with_hparams
from tests.scenes import scene

SMALL = digits_project(Flatten(), Dense(units=32), ReLU(), Dense(units=10))


def with_loss(project, loss):
    return with_fitted_head(
        project.with_graph(edits.configure(project.graph, node(project.graph, "output").id, loss=loss))
    )


def titles(run):
    return [finding.title for finding in run.findings]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_learns_digits_with_its_defaults(optimizer):
    run = run_to_end(with_hparams(SMALL, optimizer=optimizer, length=2 if optimizer == "line-search" else 1))
    assert run.test.metrics["accuracy"] > 0.8


@pytest.mark.parametrize("loss", ["cross-entropy", "binary cross-entropy", "mean squared error", "huber"])
def test_every_loss_learns_classes_and_gives_probabilities(loss):
    project = trained_on(with_loss(SMALL, loss), "mnist", length=3)
    assert project.runs[0].test.metrics["accuracy"] > 0.8
    assert sum(PicturePredictor(project)(scene("rock")).probabilities) == pytest.approx(1)


def test_a_loss_for_classes_is_refused_for_a_number():
    with pytest.raises(UserError, match="predicts a number, and cross-entropy is for classes"):
        run_to_end(with_loss(CATALOG["curve-fitter"].project, "cross-entropy"))


def test_the_perceptron_parts_blobs_but_not_xor_which_takes_a_hidden_layer():
    perceptron = CATALOG["perceptron"].project
    assert perceptron.plan.parameters == 3
    assert run_to_end(perceptron).test.metrics["accuracy"] > 0.98
    assert trained_on(perceptron, "xor").runs[0].test.metrics["accuracy"] < 0.8
    assert trained_on(CATALOG["playground"].project, "xor", length=200).runs[0].test.metrics["accuracy"] > 0.97


def test_more_hidden_units_fit_a_curve_better():
    wide = steps(CATALOG["curve-fitter"].project, 800)
    narrow = wide.with_graph(edits.configure(wide.graph, node(wide.graph, "dense1").id, units=2))
    assert 3 * run_to_end(wide).test.metrics["rmse"] < run_to_end(narrow).test.metrics["rmse"]


@pytest.mark.parametrize(
    ("schedule", "rates"), [("steps", [1, 0.1, 0.01]), ("constant", [1, 1, 1]), ("linear", [0.79, 0.42, 0.11])]
)
def test_schedules(schedule, rates):
    hparams = Hyperparameters(learning_rate=1, schedule=schedule)
    assert list(map(hparams.rate_at, (0.25, 0.6, 0.9))) == pytest.approx(rates, abs=0.01)


def test_clipping_bounds_a_step_and_decay_shrinks_the_weights():
    def moved(**settings):
        project = steps(SMALL, 1, optimizer="none", learning_rate=1, schedule="constant", **settings)
        before, after = (
            run_to_end(each).checkpoint.weights for each in (with_hparams(project, learning_rate=1e-12), project)
        )
        return np.linalg.norm(
            np.concatenate([(after[key][name] - before[key][name]).ravel() for key in after for name in after[key]])
        )

    assert moved(clip=0.01) == pytest.approx(0.01, rel=0.01)
    assert moved(clip=0.01, weight_decay=0.5) > 1


def test_patience_ends_a_run_that_has_stopped_improving():
    run = run_to_end(steps(CATALOG["table-net"].project, 100_000, patience=5, schedule="constant"))
    assert (run.state, run.clock.steps < 2000, run.test is not None) == ("finished", True, True)
    assert (run.curves["validation loss"][:, 0] > run.best.step).sum() == 5


def test_rbms_learn_in_turn_without_labels_and_then_the_whole_network_does(tmp_path):
    project = steps(CATALOG["dbn"].project, 500, pretraining=0.36)
    run = run_to_end(project)
    curves = [run.curves[f"training reconstruction of rbm{number}"] for number in (1, 2, 3)]
    assert all(curve[-1, 1] < 0.7 * curve[0, 1] for curve in curves)
    assert [curve[-1, 0] for curve in curves] == pytest.approx([60, 120, 180], abs=1)
    assert run.curves["validation loss"][0, 0] > 180 and run.test.metrics["accuracy"] > 0.7
    assert same_weights(interrupted(project, 70, tmp_path / "half.nnx").checkpoint.weights, run.checkpoint.weights)
    more = run_to_end(steps(project.with_run(run).using(run), 20), starting.continued_run)
    assert len(more.curves["training reconstruction of rbm1"]) == len(curves[0])


def test_a_deep_sigmoid_stack_is_found_to_have_vanishing_gradients_and_relu_is_not():
    def deep(activation):
        return steps(digits_project(Flatten(), *(Dense(units=16), activation) * 9, Dense(units=10)), 20)

    project = deep(Sigmoid())
    (finding,) = run_to_end(project).findings
    assert (finding.title, finding.key) == ("Vanishing gradients", node(project.graph, "dense1").id)
    assert titles(run_to_end(deep(ReLU()))) == []


def test_gradients_that_explode_are_found():
    deep = digits_project(Flatten(), *(Dense(units=64), ReLU()) * 6, Dense(units=10))
    assert "Exploding gradients" in titles(run_to_end(steps(deep, 9, learning_rate=2, schedule="constant")))


def test_units_that_a_high_rate_killed_are_found():
    assert "Dead units" in titles(run_to_end(steps(SMALL, 130, learning_rate=0.3, schedule="constant")))
    assert titles(run_to_end(steps(SMALL, 130))) == []


def test_learning_noise_by_heart_is_found_to_be_overfitting(tmp_path):
    noise = np.random.default_rng(0).normal(size=(100, 9))
    np.savetxt(tmp_path / "noise.csv", noise, delimiter=",")
    assert titles(trained_on(CATALOG["table-net"].project, tmp_path / "noise.csv").runs[0]) == ["Overfitting"]


def test_trials_of_a_sweep_differ_in_one_thing_which_is_named():
    for setting, typed, expected in [
        ("learning_rate", "0.1, 0.01", {"Learning rate": ["0.1", "0.01"]}),
        ("activation", "relu; Tanh", {"relu1": ["ReLU", "Tanh"]}),
    ]:
        sweep_projects = comparing.sweep_projects(SMALL, setting, typed).values()
        assert comparing.differences([starting.new_run(each, 1) for each in sweep_projects]) == expected


@pytest.mark.parametrize("name", ["mlp", "dbn", "dqn", "gpt"])
def test_the_suggested_values_of_every_setting_can_race(name):
    project = CATALOG[name].project
    for setting in comparing.sweepable(project):
        assert len(comparing.sweep_projects(project, setting, ", ".join(comparing.usual_values(project, setting)))) > 1


def test_another_network_on_the_same_data_and_back(trained):
    fashion = with_data(replace(trained, trained=None), schema_of("fashion-mnist"))
    swapped = comparing.with_network_of(fashion, CATALOG["resnet18"].project)
    assert (swapped.data, swapped.hparams, swapped.runs) == (fashion.data, trained.hparams, trained.runs)
    assert not swapped.plan.problems and swapped.plan.input_shape == (1, 28, 28)
    back = comparing.restored(swapped, trained.runs[0])
    assert (back.graph, back.data) == (trained.graph, trained.data)
    assert same_weights(back.require_usable().weights, trained.weights)
