import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from explorer.app.train.preview import SamplesDialog
from explorer.app.train.sweep_dialog import SweepDialog
from explorer.app.train.table_choices import ColumnTypes
from explorer.core.paths import ASSETS
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import Sigmoid
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from tests.app.user import LEFT, PLAIN
from tests.data.test_photos import write_photos
from tests.helpers import digits_project, node, steps, tiny_cnn, trained_on

PENGUINS = ASSETS / "data" / "penguins.csv"


def stroke(widget, *points, button=LEFT):
    QTest.mousePress(widget, button, PLAIN, points[0].toPoint())
    for point in points[1:]:
        QTest.mouseMove(widget, point.toPoint())
    QTest.mouseRelease(widget, button, PLAIN, points[-1].toPoint())


def test_a_dropped_table_is_shown_trained_and_asked(user):
    user.open(CATALOG["mlp"].project)
    user.drop_file(PENGUINS)
    user.settle()
    data = user.workspace.train.data
    assert data.look.classes.rows == [("Adelie", 152), ("Chinstrap", 68), ("Gentoo", 124)]
    assert "Predicts species from island" in data.look.counts.text()
    user.choose(data.table.targets[0], "body_mass_g")
    user.settle()
    user.press("Ctrl+R")
    user.settle()
    assert user.workspace.train.preview.agreement.isVisible()
    user.press("Ctrl+4")
    page = user.workspace.play
    user.settle()
    usual = float(page.answer.text())
    user.fill(page.editors["flipper_length_mm"], "230")
    user.settle()
    assert float(page.answer.text()) > usual > 2500
    user.fill(page.editors["flipper_length_mm"], "long")
    user.settle()
    assert "“long” in flipper_length_mm is not a number" in page.trouble.text()
    user.drop_file(PENGUINS)
    user.settle()
    assert len(page.results.columns["predicted body_mass_g"]) == 344


def test_a_columns_type_is_changed_and_outlasts_a_change_of_target(user, monkeypatch):
    def choose(dialog):
        dialog.boxes["year"].setCurrentText("category")
        dialog.boxes["island"].setCurrentText("ignore")
        return True

    monkeypatch.setattr(ColumnTypes, "exec", choose)
    user.open(CATALOG["mlp"].project)
    user.drop_file(PENGUINS)
    user.settle()
    table = user.workspace.train.data.table
    table.columns.click()
    user.settle()
    user.choose(table.targets[0], "body_mass_g")
    user.settle()
    types = {each.name: each.type for each in user.project.data.columns}
    assert types["year"] == "category"
    assert "island" not in types


def test_a_series_is_forecast(user):
    user.open(trained_on(CATALOG["forecaster"].project, "co2", length=2))
    user.press("Ctrl+4")
    user.settle()
    assert 370 < float(user.workspace.play.next.text().split()[-1]) < 373


def test_a_few_photos_get_a_proposal_and_an_augmented_preview(user, tmp_path):
    folder = write_photos(tmp_path / "things")
    (folder / "red" / "broken.jpg").write_text("no picture")
    user.window.start_torch()
    user.open(tiny_cnn())
    user.drop_file(folder)
    user.settle()
    page = user.workspace.train
    assert page.data.look.skipped.text() == "Skipped 1 file…" and user.project.plan.input_shape == (3, 64, 64)
    assert (
        "MobileNet v2 in colour works, and takes about" in page.forecast.warning.text()
        and page.forecast.fine_tune.isVisible()
    )
    user.choose(page.hparams.editors["augmentation"], "mirrored")
    user.settle()
    tiles = page.data.look.pictures.tiles
    assert 0 < np.abs(tiles[0].pixels - tiles[8].pixels.astype(int)).mean() < 60


def test_a_sweep_is_overlaid_and_its_winner_restored(user):
    user.open(steps(tiny_cnn(), 30))
    user.press("Ctrl+Alt+R")
    dialog = user.window.findChild(SweepDialog)
    dialog.values.setText("1e-6, 0.01, fast")
    user.push(dialog.go)
    assert "learning rate should be a valid number" in dialog.trouble.text()
    dialog.values.setText("1e-6, 0.01, 1e9")
    user.push(dialog.go)
    user.settle()
    page = user.workspace.train
    assert [run.state for run in user.project.runs] == ["finished", "finished", "diverged"]
    assert user.told.startswith("Run 2 (learning rate 0.01) did best")
    assert page.runs.differences.model().cells(0) == ("Learning rate", "1e-06", "0.01", "1e+09")
    page.runs.table.selectRow(1)
    user.push(page.runs.restore)
    assert (user.project.hparams.learning_rate, user.project.require_usable().run) == (0.01, 2)


def test_stop_ends_the_whole_sweep(user):
    user.open(steps(tiny_cnn(), 1_000_000))
    user.workspace.training.start_sweep("seed", "1, 2, 3")
    user.wait_until(lambda: user.workspace.training.job.latest.clock.steps)
    user.press("Shift+F5")
    user.settle()
    assert [run.state for run in user.project.runs] == ["stopped"]


def test_a_gallery_network_is_used_with_the_open_projects_data(user, trained):
    user.open(trained)
    user.press("Ctrl+1")
    details = user.window.gallery.details
    details.display("gpt")
    assert not details.swap.isEnabled() and "does not suit" in details.swap.toolTip()
    details.display("small-cnn")
    user.push(details.swap)
    assert (user.project.catalog_name, user.project.data, user.project.runs) == (
        "small-cnn",
        trained.data,
        trained.runs,
    )


def test_a_finding_leads_to_its_layer_on_the_tinted_canvas(user):
    user.open(steps(digits_project(Flatten(), *(Dense(units=8), Sigmoid()) * 9, Dense(units=10)), 40))
    user.press("Ctrl+R")
    user.settle()
    findings = user.workspace.train.findings
    findings.layer_wanted.emit(findings.shown[0].key)
    assert (user.window.page, user.selected) == ("Build", {"dense1"})
    first, last = (
        user.canvas.items_scene.nodes[node(user.graph, name).id].look.gradient for name in ("dense1", "dense10")
    )
    assert 1000 * first < last
    assert all(each.isVisible() for each in user.workspace.build.inspector.statistics.histograms.values())
    user.press("Del")
    assert all(item.look.gradient is None for item in user.canvas.items_scene.nodes.values())


def test_a_cell_of_the_confusion_matrix_shows_its_samples(user, trained):
    user.open(trained)
    user.press("Ctrl+3")
    user.settle()
    matrix = user.workspace.train.preview.confusion
    wrong = matrix.counts * (1 - np.eye(10, dtype=int))
    truth, answer = divmod(int(wrong.argmax()), 10)
    pixel = next(
        QPoint(x, y)
        for x in range(0, 300, 5)
        for y in range(0, 300, 5)
        if matrix.cell_at(QPoint(x, y)) == (truth, answer)
    )
    QTest.mouseClick(matrix, LEFT, PLAIN, pixel)
    dialog = user.window.findChild(SamplesDialog)
    assert dialog.samples.targets.tolist() == [truth] * wrong.max()
    dialog.close()


def test_drawn_points_are_parted_live(user, monkeypatch):
    monkeypatch.setattr("explorer.project.training._PLAYGROUND_SECONDS", 0.3)
    user.open(steps(CATALOG["playground"].project, 100))
    user.press("Ctrl+4")
    page = user.workspace.play
    user.push(page.clear)
    stroke(page.plane, *(page.plane.pixel(-2, y) for y in range(-2, 3)))
    assert "each colour" in page.trouble.text()
    stroke(page.plane, *(page.plane.pixel(2, y) for y in range(-2, 3)), button=Qt.MouseButton.RightButton)
    user.settle()
    assert user.window.page == "Play" and page.plane.answers[36, [10, 60]].argmax(axis=1).tolist() == [0, 1]
    assert [len(panel.pictures) for panel in page.units.panels] == [12, 8]


def test_a_drawn_curve_is_fitted(user, monkeypatch):
    monkeypatch.setattr("explorer.project.training._PLAYGROUND_SECONDS", 0)
    user.open(steps(CATALOG["curve-fitter"].project, 300))
    user.press("Ctrl+4")
    plane = user.workspace.play.plane
    stroke(plane, plane.pixel(-2, 2), plane.pixel(0, -1), plane.pixel(2, 2))
    user.settle()
    np.testing.assert_allclose(plane.answers.ravel()[[60, 120, 180]], [1.25, -1, 1.25], atol=0.25)


def test_a_maze_is_redrawn_steered_and_walked(user):
    user.open(steps(CATALOG["q-table"].project, 1_000_000))
    user.press("Ctrl+4")
    page = user.workspace.play
    screen = page.stage.display
    user.wait_until(lambda: screen.frame)
    stroke(screen, screen.box_of((0, 3)).center())
    assert user.project.drawing.maze[0, 3] == "."
    user.fill(page.hparams.editors["discount"], "0.5")
    user.wait_until(
        lambda: user.workspace.training.job.latest.hparams.discount == 0.5 and screen.frame.table is not None
    )
    user.press("Shift+F5")
    page.setFocus()
    user.press("Right")
    user.wait_until(lambda: screen.frame.cell == (0, 0) and page.stage.player == "You" and not page.stage.tapped)
    user.press("Down")
    user.wait_until(lambda: screen.frame.cell[0] == 1)


def test_the_agent_plays_while_it_trains_and_scores_are_kept_by_player(user):
    user.open(steps(CATALOG["dqn"].project, 1_000_000))
    user.press("Ctrl+R")
    train = user.workspace.train
    user.wait_until(lambda: train.preview.monitor.values.bars and train.preview.monitor.display.frame.age > 2)
    assert list(train.charts.plots) == ["return", "loss", "mean_q", "exploration"]
    user.press("Shift+F5", "Ctrl+4")
    page = user.workspace.play
    page.players["Random"].click()
    user.wait_until(lambda: page.scores["Random"] and page.layers.panels)
    assert 7 < page.scores["Random"][0] < 200
