import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from explorer.cli.main import main
from explorer.data import sources
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import ReLU
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project import file
from explorer.project.fitting import with_data
from explorer.tools.compression import compressing, pruning
from explorer.tools.compression.compressing import Compress
from explorer.tools.compression.retraining import Retraining
from explorer.tools.compression.search import Limits
from tests.helpers import digits_project, run_to_end, same_weights, tiny_cnn, with_hparams


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Gives the exit code or message, the output and the notes."""
    monkeypatch.chdir(tmp_path)

    def ran(line):
        monkeypatch.setattr(sys, "argv", ["nn-explorer", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return ran


def after_training(project, **hparams):
    project = with_hparams(project, **hparams)
    return project.with_run(run := run_to_end(project)).using(run)


def test_the_classic_network_shrinks_forty_times_and_the_file_gives_the_reported_score(command, tmp_path):
    layers = (Flatten(), Dense(units=300), ReLU(), Dense(units=100), ReLU(), Dense(units=10))
    file.save(after_training(digits_project(*layers), length=500, unit="steps"), tmp_path / "big.nnx")
    report = json.loads(command("compress big.nnx --out small.nnx --json")[1])
    sizes = [stage["bytes"] for stage in report["stages"]]
    assert sizes == sorted(set(sizes), reverse=True) and len(sizes) == 4
    assert sizes[-1] == report["bytes"] == (tmp_path / "small.nnx").stat().st_size <= 4 * 266_610 / 40
    assert report["metrics"]["accuracy"] >= report["stages"][0]["metrics"]["accuracy"] - 0.003

    small, (pictures, truths) = file.load(tmp_path / "small.nnx"), sources.load("mnist").test
    values = (
        pictures.reshape(len(truths), -1) / 255 - small.trained.preprocessing.mean
    ) / small.trained.preprocessing.std
    for held in (small.weights[step.key] for step in small.plan.in_use if step.parameters):
        values = (scores := values @ held["weight"].T + held["bias"]).clip(min=0)
    assert (scores.argmax(axis=1) == truths).mean() == pytest.approx(report["metrics"]["accuracy"])
    Image.fromarray(pictures[0, 0]).save(tmp_path / "digit.png")
    assert json.loads(command("predict small.nnx digit.png --json")[1])[0]["label"] == str(truths[0])


@pytest.mark.parametrize("name", ["two-heads", "char-gru", "gpt", "transformer", "table-net", "forecaster"])
def test_every_kind_of_network_stays_pruned_and_shared_through_retraining(name, tmp_path, monkeypatch):
    dataset = sources.load(CATALOG[name].data.source)
    little = replace(dataset, validation=dataset.validation.part(slice(200)), test=None)
    monkeypatch.setattr(sources, "load", lambda *_: little)
    project = after_training(CATALOG[name].untrained, length=3, unit="steps", batch_size=4)
    compressed = Compress(project, Limits(keep=0.5, bits=3, steps=3)).work().saved(tmp_path / "small.nnx")
    small = file.load(tmp_path / "small.nnx")
    assert small.is_usable and not compressed.notes
    assert pruning.share_kept(small.plan, small.weights) == pytest.approx(0.5, abs=0.01)
    assert all(len(np.unique(each)) <= 9 for each in pruning.matrices(small.plan, small.weights).values())


@pytest.mark.parametrize("is_shared", [False, True])
def test_retraining_lowers_the_loss_and_keeps_the_form(trained, is_shared):
    plan, retraining = trained.plan, Retraining(trained.runs[0], sources.load("mnist"), lambda: None, steps=150)
    before = pruning.pruned(plan, trained.weights, 0.2)
    before = pruning.shared(plan, before, 2) if is_shared else before
    after, score = retraining.retrain(before, is_shared, lambda _: None)
    assert score.metrics["loss"] < 0.95 * retraining.validate(before).metrics["loss"]
    for old, new in zip(*(pruning.matrices(plan, each).values() for each in (before, after)), strict=True):
        assert np.array_equal(old == 0, new == 0)
        assert not is_shared or len(set(zip(old.flat, new.flat, strict=True))) == len(set(old.flat))


def test_validation_sets_the_limit_and_the_test_split_chooses_nothing(trained, monkeypatch):
    honest, daring = (Compress(trained, Limits(steps=20, tolerance=points)).work() for points in (3, 30))
    accuracies = [stage.validation.metrics["accuracy"] for stage in honest.stages]
    assert min(accuracies) >= accuracies[0] - 0.03
    assert 1 > honest.stages[-1].kept > daring.stages[-1].kept

    dataset = sources.load("mnist")
    wrong = replace(dataset, test=dataset.test._replace(targets=9 - dataset.test.targets))
    monkeypatch.setattr(compressing, "load_data", lambda *_: wrong)
    misled = Compress(trained, Limits(steps=20, tolerance=3)).work()
    assert misled.stages[-1].test.metrics["accuracy"] < 0.1
    assert same_weights(misled.project.weights, honest.project.weights)


def test_an_agent_is_shared_and_scored_but_not_retrained():
    compressed = Compress(after_training(CATALOG["dqn"].project, length=5, unit="steps"), Limits()).work()
    assert [(stage.kept, stage.bits) for stage in compressed.stages] == [(1, 32), (1, 8), (1, 8)]
    assert "Test return went from" in compressed.summary and "not retrained" in compressed.notes[0]


def test_it_says_when_the_data_is_gone_and_can_be_told_where(command, idx_folder, tmp_path):
    project = with_data(tiny_cnn(), sources.load(str(idx_folder)).schema)
    file.save(after_training(project, length=20, unit="steps"), tmp_path / "big.nnx")
    idx_folder.rename(tmp_path / "moved")
    code, output, notes = command("compress big.nnx --out small.nnx --json")
    assert not code and "no longer at" in notes and "neither retrained nor scored" in notes
    assert [json.loads(output)[name] for name in ("kept", "bits", "metrics")] == [1, 8, {}]
    code, output, notes = command("compress big.nnx --out small.nnx --data moved --force")
    assert not code and "Pruned and retrained" in output and "neither" not in notes


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mlp --out small.nnx", "has not been trained"),
        ("big.nnx --out small.zip", "as a .nnx file"),
        ("big.nnx --out big.nnx", "is an input"),
        ("big.nnx --out small.nnx --keep 33", "keep should be less than or equal to 1"),
    ],
)
def test_refusals(command, trained, tmp_path, line, message):
    file.save(trained, tmp_path / "big.nnx")
    assert message in command(f"compress {line}")[0]
    assert [path.name for path in tmp_path.iterdir()] == ["big.nnx"]
