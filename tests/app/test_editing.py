"""Pasting, replacing, the notes and the summary on the Build page."""

from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from explorer.app.editor.items import BODY
from explorer.graph import edits
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import ReLU
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten, Permute
from tests.app.user import LEFT, PLAIN
from tests.helpers import digits_project, feeders, names, node, run_to_end, steps, tiny_cnn


@pytest.fixture
def small(user):
    user.open(digits_project(Conv2d(), ReLU(), Flatten(), Dense(units=10)))
    return user


@pytest.fixture
def summary(user):
    user.open(CATALOG["small-cnn"].project)
    return user.workspace.build.summary


def listed(summary):
    return [step.path for step in summary.steps]


@pytest.mark.parametrize("offset", [(0, -100), (-150, 0), (120, 30)])
def test_pasted_layers_cover_no_others(small, offset):
    piece = edits.extract(small.graph, [each.id for each in small.graph.ordered[1:4]])
    x, y = node(small.graph, "input").position
    for _ in range(2):
        small.workspace.build.editor.paste(piece, (x + offset[0], y + offset[1]))
    boxes = [BODY.translated(*each.position) for each in small.graph.nodes]
    assert len(boxes) == 12
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


def test_an_activation_dropped_on_another_replaces_it(small):
    small.drop_layer("Tanh", small.at("relu1"))
    assert names(small.graph) == ["input", "conv1", "tanh1", "flatten1", "dense1", "output"]
    assert feeders(small.graph, "flatten1") == ["tanh1"]
    small.press("Ctrl+Z")
    assert node(small.graph, "relu1").layer == ReLU()


def test_a_loose_activation_dragged_onto_another_replaces_it(small):
    small.drop_layer("Tanh", small.at("input") + QPoint(-300, 0))
    small.drag(small.at("tanh1"), small.at("relu1"))
    assert names(small.graph) == ["input", "conv1", "tanh1", "flatten1", "dense1", "output"]


def test_another_layer_dropped_on_an_activation_is_inserted(small):
    small.drop_layer("Dropout", small.at("relu1"))
    assert {"relu1", "dropout1"} < set(names(small.graph))


@pytest.mark.parametrize("preset", ["lenet5", "alexnet"])
def test_a_note_is_whole_and_hides_no_layer(user, preset):
    user.open(CATALOG[preset].untrained)
    editor, canvas = user.workspace.build.editor, user.canvas
    editor.select([user.graph.of_kind(Flatten)[0].id])
    editor.delete()
    note = canvas.items_scene.note
    box = note.box.translated(canvas.viewportTransform().map(note.pos()))
    layers = [canvas.viewportTransform().mapRect(BODY.translated(*each.position)) for each in user.graph.nodes]
    assert canvas.viewport().rect().toRectF().contains(box)
    assert not any(map(box.intersects, layers))


def test_the_tints_have_a_legend_while_they_show(user):
    project = steps(tiny_cnn(), 10)
    user.open(project.with_run(run_to_end(project)))
    assert user.workspace.build.legend.text().startswith("Gradient norm")
    user.drop_layer("Tanh", user.at("relu1"))
    assert not user.workspace.build.legend.text()


def test_a_click_on_a_heading_sorts_the_summary_and_another_undoes_it(user, summary):
    header, in_order = summary.horizontalHeader(), listed(summary)
    parameters = QPoint(header.sectionViewportPosition(3) + 30, 8)
    QTest.mouseClick(header.viewport(), LEFT, PLAIN, parameters)
    counts = [step.parameters for step in summary.steps if not step.trail]
    assert counts == sorted(counts, reverse=True)
    assert not user.selected
    QTest.mouseClick(header.viewport(), LEFT, PLAIN, parameters)
    assert listed(summary) == in_order


def test_the_summary_sorts_by_every_column(summary):
    rows = sorted(listed(summary))
    for column in range(summary.model().columnCount()):
        summary.horizontalHeader().sectionClicked.emit(column)
        assert sorted(listed(summary)) == rows


def test_a_block_folds_by_its_arrow_and_unfolds_when_it_is_entered(user, summary):
    arrow = QPoint(8, summary.rowViewportPosition(listed(summary).index("stage1")) + 8)
    QTest.mouseClick(summary.viewport(), LEFT, PLAIN, arrow)
    assert listed(summary)[:3] == ["input", "stage1", "stage2"]
    user.double_click(user.at("stage1"))
    assert "stage1.conv1" in listed(summary)


def test_a_block_folds_by_the_keyboard(summary):
    summary.selectRow(listed(summary).index("stage1"))
    QTest.keyClick(summary, Qt.Key.Key_Left)
    assert "stage1.conv1" not in listed(summary)
    QTest.keyClick(summary, Qt.Key.Key_Right)
    assert "stage1.conv1" in listed(summary)


def test_a_permutation_is_shown_as_a_list_of_axes(user):
    user.open(digits_project(Permute(order=(2, 3, 1)), Flatten(), Dense(units=10)))
    user.click(user.at("permute1"))
    order = user.workspace.build.inspector.form.settings.editors["order"]
    assert order.text() == "2, 3, 1"
    user.fill(order, "3, 2, 1")
    assert node(user.graph, "permute1").layer.order == (3, 2, 1)


def test_the_formula_of_a_convolution_squares_its_kernel(small):
    small.click(small.at("conv1"))
    texts = [each.text() for each in small.workspace.build.inspector.findChildren(QLabel)]
    assert any("(kernel²·channels + 1)·filters" in text for text in texts)
