"""The Train page's list of runs and its plots."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from explorer.graph import edits
from explorer.project import file, starting
from explorer.project.comparing import sweep_projects, usual_values
from explorer.project.document import Document
from explorer.widgets.theme import theme
from tests.app.user import LEFT, PLAIN
from tests.helpers import node, run_to_end, steps, tiny_cnn

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture(scope="module")
def eight_runs():
    project = tiny_cnn()
    for length in range(3, 11):
        run = run_to_end(project := steps(project, length))
        project = project.with_run(run).using(run)
    return project


@pytest.fixture
def page(user, eight_runs):
    user.open(eight_runs)
    user.press("Ctrl+3")
    user.settle()
    return user.workspace.train


def click_row(user, row, modifier=PLAIN):
    table = user.workspace.train.runs.table
    QTest.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(table.model().index(row, 0)).center())
    user.settle()


def test_the_first_step_is_plotted(user):
    user.open(tiny_cnn())
    user.press("F10")
    dots = lambda: user.workspace.train.charts.plots["loss"].dots["training"].data  # noqa: E731
    user.wait_until(lambda: user.workspace.train.charts.plots and len(dots()))
    assert dots()["x"].tolist() == [1]


def test_an_undone_edit_can_be_redone_after_a_run_and_keeps_the_new_weights(eight_runs):
    document = Document(eight_runs, "test")
    relu = node(eight_runs.graph, "relu1").id
    document.commit("Delete", eight_runs.with_graph(edits.remove(eight_runs.graph, [relu])))
    document.undo()
    document.record(run_to_end(document.project))
    document.redo()
    assert relu not in document.project.graph
    assert document.project.trained.run == 9


def test_an_undone_choice_of_weights_is_redone_as_it_was_after_a_run(eight_runs):
    document = Document(eight_runs, "test")
    document.commit("Use the weights of Run 1", eight_runs.using(eight_runs.runs[0]))
    document.undo()
    document.record(run_to_end(document.project))
    document.redo()
    assert document.project.trained.run == 1


def test_early_stopping_says_that_it_ended_the_run():
    run = run_to_end(steps(tiny_cnn(), 100_000, patience=1, learning_rate=0.3, schedule="constant"))
    assert run.findings[0].title == "Early stopping"
    assert f"ended at step {run.clock.steps:,}" in run.findings[0].advice


def test_compared_runs_keep_their_training_curves(user, page):
    click_row(user, 1, CTRL)
    assert set(page.charts.plots["loss"].curves) == {"Run 7", "Run 8", "Run 7, training", "Run 8, training"}


def test_a_compared_run_has_a_colour_of_its_own(user, page):
    def color():
        return page.charts.plots["loss"].curves["Run 8"].opts["pen"].color().name()

    click_row(user, 1, CTRL)
    first = color()
    click_row(user, 2, CTRL)
    assert color() == first
    assert first not in (theme.colors.accent, theme.colors.contrast)


def test_the_table_stays_under_the_mouse_during_ctrl_click(user, page):
    table = page.runs.table

    def place():
        return table.viewport().mapToGlobal(table.visualRect(table.model().index(6, 0)).center())

    table.scrollToBottom()
    before = place()
    click_row(user, 6, CTRL)
    user.workspace.opened.changed.emit()
    user.settle()
    assert place() == before


def test_a_renamed_run_is_saved_with_its_name(user, page, monkeypatch, tmp_path):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (" Wide ", True))
    click_row(user, 0)
    user.press("F2")
    user.workspace.save_to(path := tmp_path / "named.nnx")
    saved = file.load(path)
    assert saved.runs[-1].name == "Wide"
    assert saved.origin.startswith("Wide, best at")


def test_selected_runs_are_deleted_after_a_question(user, page):
    click_row(user, 1)
    click_row(user, 2, CTRL)
    asked = user.will_answer("Delete")
    user.press("Del")
    assert asked[0].startswith("Delete Run 6 and Run 7?")
    assert [run.number for run in user.project.runs] == [1, 2, 3, 4, 5, 8]


def test_the_weights_of_a_deleted_run_are_not_credited_to_the_next(eight_runs):
    document = Document(eight_runs, "test")
    document.delete_run(eight_runs.runs[-1])
    assert document.project.is_usable
    assert starting.next_number(document.project) == 8
    document.record(run_to_end(document.project))
    document.undo()
    assert document.project.trained.run is None
    assert document.project.origin.startswith("A deleted run")


def test_optimisers_are_spelt_as_in_their_papers(user, page):
    assert page.runs.table.model().cells(0)[1:4:2] == ("Custom", "AdamW 0.003, batch 64")
    user.choose(page.hparams.editors["optimizer"], "L-BFGS")
    assert user.project.hparams.optimizer == "lbfgs"


def test_a_sweep_takes_the_optimisers_that_it_suggests():
    project = tiny_cnn()
    entrants = sweep_projects(project, "optimizer", ", ".join(usual_values(project, "optimizer")))
    assert [each.hparams.optimizer for each in entrants.values()] == project.hparams.choices("optimizer")


def test_a_run_s_length_is_named_by_its_unit(user, page):
    length = page.hparams.editors["length"]
    assert length.accessibleName() == "Steps"
    user.choose(page.hparams.editors["unit"], "seconds")
    assert length.accessibleName() == "Time limit, s"
