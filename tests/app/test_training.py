import shutil
from dataclasses import replace

import pytest
from PIL import Image
from PySide6.QtTest import QTest

from explorer.data import sources
from explorer.data.sources import SOURCES
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project import file, starting
from explorer.project.fitting import with_data
from tests.helpers import digits_project, tiny_cnn, with_hparams


@pytest.fixture
def training(user):
    """In the middle of a run that would last an hour."""
    user.open(with_hparams(tiny_cnn(), length=3600, unit="seconds", schedule="constant"))
    user.press("Ctrl+R")
    user.wait_until(lambda: user.workspace.training.job.latest.best)
    return user


def push(user, name):
    user.push(user.workspace.train.buttons[name])


def choose_data(user, name):
    user.press("Ctrl+3")
    user.choose(user.workspace.train.data.choice, SOURCES[name].title)


def test_pause_step_continue_stop_and_continue(training):
    job = training.workspace.training.job
    push(training, "pause")
    training.wait_until(lambda: "paused" in training.window.status.job.text())
    training.qtbot.wait(200)
    paused_at = job.latest.clock.steps
    push(training, "step")
    training.wait_until(lambda: job.latest.clock.steps > paused_at)
    training.qtbot.wait(200)
    assert job.latest.clock.steps == paused_at + 1
    push(training, "continue")
    training.wait_until(lambda: job.latest.clock.steps > paused_at + 5)
    training.push(training.window.status.stop)
    training.settle()
    (stopped,) = training.project.runs
    assert stopped.state == "stopped" and training.project.require_usable()
    push(training, "continue")
    training.wait_until(lambda: training.workspace.training.job.latest.clock.steps > stopped.clock.steps)
    push(training, "stop")
    training.settle()
    assert [run.number for run in training.project.runs] == [1]


def test_start_and_stop_in_quick_succession(user):
    user.open(with_hparams(tiny_cnn(), length=3600, unit="seconds"))
    user.press(*["Ctrl+R", "Shift+F5"] * 5)
    user.settle()
    assert user.workspace.train.buttons["new_run"].isEnabled()
    assert not user.workspace.train.notice.isVisible()


@pytest.mark.parametrize("rate", ["1e6", "1e30"])
def test_a_huge_rate_typed_mid_run_ends_it_with_the_good_weights(training, rate):
    training.fill(training.workspace.train.hparams.editors["learning_rate"], rate)
    training.settle()
    assert "diverged" in training.workspace.train.notice.text()
    assert training.project.require_usable()
    assert not training.workspace.train.charts.grab().isNull()


def test_editing_and_playing_go_on_during_a_run(training):
    training.press("Ctrl+2")
    training.click(training.at("conv2"))
    training.press("Del", "Ctrl+4")
    play = training.workspace.play
    training.push(play.input.sample)
    training.wait_until(lambda: play.answer.answer.text().isdigit())
    assert play.weights.text().endswith("still training")
    training.press("Shift+F5")
    training.settle()
    assert play.answer.remark.text() == "dense1 has not been trained since the last change."


def test_closing_mid_run_offers_to_save_the_run(training, tmp_path):
    training.workspace.document.path = tmp_path / "mid.nnx"
    asked = training.will_answer("Cancel")
    assert not training.window.close()
    assert "still training" in asked[0] and training.workspace.training.job
    training.will_answer("Save")
    assert training.window.close()
    assert file.load(tmp_path / "mid.nnx").require_usable()


def test_a_second_projects_run_waits_in_view(training):
    training.open(with_hparams(tiny_cnn(), length=5, unit="steps"))
    training.press("Ctrl+R")
    assert training.window.status.job.text().endswith("1 more waiting")
    training.will_answer("Discard")
    training.window.close_project(training.window.workspaces[0])
    training.settle()
    assert training.project.runs[0].state == "finished"


def test_a_sketch_that_is_too_large_is_refused_with_its_memory(user):
    user.open(digits_project(Flatten(), Dense(units=100_000), Dense(units=100_000), Dense(units=10)))
    assert user.window.status.totals.text().startswith("10,079,600,010 parameters")
    user.push(user.workspace.build.train)
    user.settle()
    assert " GB of memory" in user.workspace.train.notice.text()


def test_a_disabled_train_button_says_why(user):
    user.open(digits_project(Dense()))
    assert not user.workspace.build.train.isEnabled()
    assert "Dense needs a flat row" in user.workspace.build.train.toolTip()


def test_a_dropped_picture_is_answered_until_the_labels_change(user, trained, tmp_path):
    held_out = sources.load("mnist").validation
    Image.fromarray(held_out.inputs[held_out.targets == 3][0, 0]).save(tmp_path / "three.png")
    user.open(trained)
    user.drop_file(tmp_path / "three.png")
    user.settle()
    assert (user.window.page, user.workspace.play.answer.answer.text()) == ("Play", "3")
    choose_data(user, "fashion-mnist")
    assert "dense1 were reset" in user.told
    user.press("Ctrl+4")
    user.settle()
    assert user.workspace.play.answer.answer.text() == "?"


def test_data_is_downloaded_only_on_request(user, publish, monkeypatch):
    remotes = tuple(publish(path.name, path.read_bytes()) for path in SOURCES["mnist"].folder.iterdir())
    monkeypatch.setitem(SOURCES, "mnist-full", replace(SOURCES["mnist-full"], remotes=remotes))
    user.open(tiny_cnn())
    choose_data(user, "mnist-full")
    user.settle()
    page = user.workspace.train
    assert page.notice.text() == "Download the data first." and not SOURCES["mnist-full"].folder.exists()
    user.push(page.data.download)
    user.settle()
    assert page.data.look.pictures.tiles and page.buttons["new_run"].isEnabled()


def test_data_that_moved_can_be_located(user, trained, idx_folder, monkeypatch):
    project = with_data(trained, sources.load(str(idx_folder)).schema)
    moved = shutil.move(idx_folder, idx_folder.with_name("elsewhere"))
    monkeypatch.setattr("explorer.widgets.dialogs.choose_folder", lambda *_: moved)
    user.open(project)
    user.press("Ctrl+3")
    user.settle()
    user.push(user.workspace.train.data.locate)
    user.settle()
    assert user.project.data.source == str(moved) and user.workspace.train.data.look.pictures.tiles


def test_a_run_cut_short_does_not_displace_better_weights_and_can_continue(user, trained):
    user.open(with_hparams(trained, length=3600, unit="seconds", learning_rate=1e-6))
    user.press("Ctrl+R")
    user.wait_until(lambda: user.workspace.training.job.latest.best)
    rate = user.workspace.train.hparams.editors["learning_rate"]
    rate.selectAll()
    QTest.keyClicks(rate, "0.07")
    user.workspace.training.stop()
    user.settle()
    assert (user.project.trained, user.told) == (trained.trained, "Run 1 did better, so its weights stay in use.")
    assert rate.text() == "0.07"
    assert starting.resumable(user.project).number == 2
