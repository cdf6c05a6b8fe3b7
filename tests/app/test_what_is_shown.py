"""What the window says about runs and weights is true."""

import json
from threading import Event

import pytest
from PySide6.QtTest import QTest

from explorer.graph import edits
from explorer.graph.sketch import chain_block
from explorer.layers.activation import Sigmoid
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project import file
from explorer.tools.teaching.teaching import Teach
from explorer.training.diagnostics import gradient_of
from explorer.widgets import dialogs
from tests.app.user import LEFT, PLAIN
from tests.helpers import digits_project, node, run_to_end, steps, tiny_cnn
from tests.scenes import write_scenes


def test_a_block_whose_first_layer_starves_looks_starved():
    block = chain_block("stack", Dense(units=16), Sigmoid(), repeat=10)
    project = steps(digits_project(Flatten(), Dense(units=16), block, Dense(units=10)), 20, optimizer="sgd")
    statistics = run_to_end(project).statistics
    step = next(each for each in project.plan.steps if each.repeats)
    first = next(each for each in step.walk() if isinstance(each.node.layer, Dense))
    assert gradient_of(step, statistics) == statistics[first.key].gradient_norm
    assert gradient_of(step, statistics) < 1e-6


@pytest.fixture
def three_runs(user, tmp_path, monkeypatch):
    project = tiny_cnn()
    for length in (3, 4, 5):
        run = run_to_end(project := steps(project, length))
        project = project.with_run(run).using(run)
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: tmp_path)
    user.open(project)
    user.press("Ctrl+3")
    user.settle()
    return user.workspace.train.runs.table


@pytest.mark.parametrize(("page", "exported"), [("Train", "Run 1"), ("Build", "Run 3")])
def test_export_results_takes_the_selected_run_on_the_train_page(user, three_runs, tmp_path, page, exported):
    oldest = three_runs.visualRect(three_runs.model().index(2, 0)).center()
    QTest.mouseClick(three_runs.viewport(), LEFT, PLAIN, oldest)
    user.window.show_page(page)
    user.press("Ctrl+Shift+E")
    user.settle()
    (metrics,) = tmp_path.glob("*/scores.json")
    assert json.loads(metrics.read_text())["weights"].startswith(exported)
    assert user.project.trained.run == 3


def test_export_results_does_not_choose_among_several_selected_runs(user, three_runs):
    three_runs.selectAll()
    assert "Select one" in user.window.commands["export_results"].toolTip()


def test_a_sweep_that_is_stopped_has_no_winner(user):
    user.open(steps(tiny_cnn(), 1_000_000))
    user.workspace.training.start_sweep("seed", "1, 2, 3, 4, 5")
    user.wait_until(lambda: user.workspace.training.job.latest.best)
    user.press("Shift+F5")
    user.settle()
    assert user.told == "The sweep has no winner, since only 0 of its 5 runs reached their end."


def test_a_trained_network_is_marked_for_as_long_as_it_differs_from_its_run(user, trained):
    user.open(trained)
    relu = node(trained.graph, "relu1").id
    user.workspace.opened.edit("Delete", lambda project: project.with_graph(edits.remove(project.graph, [relu])))
    assert "changed since Run 1" in user.told
    assert user.project.origin.endswith("the network has changed since")
    user.press("Ctrl+3")
    assert "changed since Run 1" in user.workspace.train.runs.note.text()
    user.press("Ctrl+Z")
    assert user.project.origin == trained.origin


def test_moving_a_layer_is_no_change_to_the_network(trained):
    assert not trained.with_graph(edits.move(trained.graph, {node(trained.graph, "relu1").id: (9, 9)})).changed_since


def test_a_project_that_was_saved_during_teaching_is_taught_when_it_opens(user, tmp_path, monkeypatch):
    user.window.open("rps")
    closed, work = Event(), Teach.work
    monkeypatch.setattr(Teach, "work", lambda job: closed.wait(20) and work(job))
    monkeypatch.setattr(dialogs, "choose_target", lambda *_: tmp_path / "mine.nnx")
    user.workspace.play.teach_view.import_folders(
        write_scenes(tmp_path / "taught", ("rock", "paper", "scissors", "none"), 4)
    )
    user.wait_until(lambda: user.workspace.play.teacher.teaching.job)
    user.will_answer("Save")
    user.window.close_project(user.workspace)
    closed.set()
    user.window.open(str(tmp_path / "mine.nnx"))
    user.settle()
    assert user.project.origin.startswith("Taught with 16 samples")
    assert user.workspace.save()
    assert not file.load(tmp_path / "mine.nnx").trained.awaits_teaching
