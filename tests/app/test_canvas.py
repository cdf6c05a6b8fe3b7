import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from explorer.app.guide import blank
from explorer.graph.layout import ROW
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import ReLU
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from tests.app.user import LEFT, PLAIN
from tests.helpers import digits_project, feeders, names, node

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def small(user):
    user.open(digits_project(Conv2d(), ReLU(), Flatten(), Dense(units=10)))
    return user


def scroll(user, amount, modifier=PLAIN):
    at = QPointF(200, 150)
    event = QWheelEvent(
        at, at, QPoint(), QPoint(0, amount), Qt.MouseButton.NoButton, modifier, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(user.canvas.viewport(), event)


def inspector_text(user):
    QApplication.processEvents()
    return "\n".join(label.text() for label in user.workspace.build.inspector.findChildren(QLabel) if label.isVisible())


def test_a_layer_lands_under_the_cursor_after_scrolling_and_zooming(small):
    scroll(small, -240)
    under_cursor = small.canvas.point_at(QPointF(200, 150))
    while small.canvas.zoom > 0.5:
        scroll(small, -30, CONTROL)
    assert small.canvas.point_at(QPointF(200, 150)) == pytest.approx(under_cursor, abs=20)
    small.drop_layer("Tanh", QPoint(700, 300))
    assert (small.at("tanh1") - QPoint(700, 300)).manhattanLength() <= 2
    assert small.canvas.items_scene.note.text.startswith("Nothing is wired into this layer")
    assert small.project.plan.obstacle is None


def test_add_delete_add_connect_and_undo_everything(small):
    start, aside = small.graph, QPoint(120, 200)
    small.drop_layer("Tanh", aside)
    small.press("Del")
    assert small.graph == start
    small.drop_layer("Sigmoid", aside)
    small.drag(small.output_of("conv1"), small.at("sigmoid1"))
    assert feeders(small.graph, "sigmoid1") == ["conv1"]
    end = small.graph
    small.press(*["Ctrl+Z"] * 4)
    assert small.graph == start and not small.workspace.document.modified
    small.press(*["Ctrl+Shift+Z"] * 4)
    assert small.graph == end


def test_dropping_on_a_wire_inserts_and_deleting_heals(small):
    small.drop_layer("Batch normalisation", (small.at("conv1") + small.at("relu1")) / 2)
    assert names(small.graph)[1:4] == ["conv1", "norm1", "relu1"]
    small.press("Del")
    assert feeders(small.graph, "relu1") == ["conv1"]


def test_dropping_near_an_open_end_connects(user):
    user.open(blank())
    user.click(user.pixel((0, 3 * ROW)))
    user.press("Del")
    user.drop_layer("Flatten", user.pixel((30, 1.3 * ROW)))
    user.drop_layer("Dense", user.pixel((-20, 5 * ROW)))
    assert [feeders(user.graph, name) for name in ("flatten1", "dense1", "output")] == [["input"], [None], ["dense1"]]


def test_a_loose_layer_dragged_onto_a_wire_is_inserted(small):
    small.drop_layer("Tanh", QPoint(120, 200))
    small.drag(small.at("tanh1"), (small.at("relu1") + small.at("flatten1")) / 2)
    assert (feeders(small.graph, "tanh1"), feeders(small.graph, "flatten1")) == (["relu1"], ["tanh1"])


def test_a_whole_network_can_be_typed(user):
    user.open(blank())
    for typed in ("conv 8 5", "relu", "pool", "flat", "linear", "drop 0.5", "dense 10"):
        user.press("Tab")
        user.type(typed)
    assert names(user.graph)[1:-1] == ["conv1", "relu1", "pool1", "flatten1", "dense1", "dropout1", "dense2"]
    assert node(user.graph, "conv1").layer == Conv2d(filters=8, kernel=5)
    assert not user.project.plan.problems


def test_a_wire_let_go_on_empty_canvas_opens_quick_add_and_a_skip_can_be_drawn(small):
    small.drag(small.output_of("relu1"), small.at("relu1") + QPoint(260, 40))
    small.type("add")
    small.drag(small.output_of("conv1"), small.at("add1"))
    small.drag(small.output_of("add1"), small.at("flatten1"))
    assert (feeders(small.graph, "add1"), feeders(small.graph, "flatten1")) == (["relu1", "conv1"], ["add1"])
    assert not small.project.plan.problems


def test_a_wire_can_be_picked_up_and_dropped(small):
    small.drag(small.input_of("flatten1"), QPoint(100, 100))
    assert feeders(small.graph, "flatten1") == [None]


def test_an_illegal_wire_is_refused_with_the_reason(small):
    before = small.graph
    small.drag(small.output_of("flatten1"), small.at("conv1"))
    assert small.graph is before
    assert small.told == "That would make a loop: conv1 already feeds flatten1."


def test_one_click_on_the_note_fixes_a_shape_error(small):
    small.click(small.at("flatten1"))
    small.press("Del")
    assert small.canvas.items_scene.note.text == "Dense needs a flat row, such as 25088, but gets 32×28×28."
    assert small.canvas.viewport().rect().toRectF().contains(small.canvas.fix_button())
    small.click(small.canvas.fix_button().center().toPoint())
    assert not small.project.plan.problems


def test_lasso_move_copy_paste_and_duplicate(small):
    small.drag(small.at("conv1") - QPoint(200, 10), small.at("relu1"))
    assert small.selected == {"conv1", "relu1"}
    before = small.at("conv1")
    small.drag(small.at("relu1"), small.at("relu1") - QPoint(100, 0))
    assert small.at("conv1").x() == pytest.approx(before.x() - 100, abs=2)
    small.press("Ctrl+C", "Ctrl+D")
    assert (small.selected, feeders(small.graph, "relu2")) == ({"conv2", "relu2"}, ["conv2"])
    small.open(blank())
    small.press("Ctrl+V")
    assert small.selected == {"conv1", "relu1"}


def test_group_repeat_enter_undo_from_inside_and_ungroup(small):
    small.click(small.at("conv1"))
    small.click(small.at("relu1"), SHIFT)
    small.press("Ctrl+G")
    small.fill(small.workspace.build.inspector.form.settings.editors["repeat"], "3")
    assert small.project.plan.by_key[node(small.graph, "block1").id].parameters == 320 + 2 * 9248
    small.double_click(small.at("block1"))
    assert names(small.graph) == ["in", "conv1", "relu1", "out"]
    small.canvas.setFocus()
    small.press("Ctrl+Z", "Ctrl+Z")
    assert names(small.graph)[0] == "input"
    small.press("Ctrl+Shift+Z", "Ctrl+Shift+Z")
    small.click(small.at("block1"))
    small.press("Ctrl+Shift+G")
    assert len(small.graph.of_kind(Conv2d)) == 3


def test_find_goes_into_blocks_and_the_summary_selects_in_step(user):
    user.open(CATALOG["small-cnn"].project)
    user.press("Ctrl+F")
    user.type("stage2 conv")
    summary = user.workspace.build.summary
    assert [summary.steps[row].path for row in summary.selected_rows()] == ["stage2.conv1"]
    QTest.mouseClick(
        summary.viewport(),
        LEFT,
        PLAIN,
        summary.visualRect(summary.model().index(summary.selected_rows()[0] - 1, 0)).center(),
    )
    assert user.selected == {"stage2"}


def test_the_minimap_appears_when_needed_and_pans(small):
    minimap = small.canvas.minimap
    assert not minimap.isVisible()
    small.drag(QPoint(50, 400), QPoint(50, 20), Qt.MouseButton.MiddleButton)
    assert minimap.isVisible()
    QTest.mouseClick(minimap, LEFT)
    assert small.canvas.visible.contains(small.canvas.items_scene.extent.center())


def test_the_inspector_shows_the_arithmetic_and_edits_the_layer(small):
    small.click(small.at("conv1"))
    assert "(3·3·1 + 1)·32 = 320" in inspector_text(small)
    kernel = small.workspace.build.inspector.form.settings.editors["kernel"]
    small.fill(kernel, "1x7")
    assert "(1·7·1 + 1)·32 = 256" in inspector_text(small)
    small.fill(kernel, "huge")
    assert (kernel.text(), small.told[:26]) == ("1×7", "Convolution: kernel should")


def test_a_value_typed_but_not_entered_goes_to_its_own_layer(small):
    small.click(small.at("conv1"))
    kernel = small.workspace.build.inspector.form.settings.editors["kernel"]
    kernel.setFocus()
    kernel.selectAll()
    QTest.keyClicks(kernel, "5")
    small.click(small.at("dense1"))
    assert (node(small.graph, "conv1").layer.kernel, small.selected) == (5, {"dense1"})


def test_an_activation_shows_its_curve_and_derivative(small):
    small.click(small.at("relu1"))
    small.settle()
    curves = small.workspace.build.inspector.curve.plot.curves
    assert (curves["value"].getData()[1].max(), set(curves["derivative"].getData()[1])) == (7, {0, 1})


def test_weights_are_shared_in_the_inspector(user):
    user.open(digits_project(Flatten(), Dense(units=10), Dense(units=10), Dense(units=10)))
    QTest.mouseClick(user.canvas.viewport(), LEFT, PLAIN, user.at("dense3"))
    owner = user.workspace.build.inspector.form.owner
    assert list(map(owner.itemText, range(owner.count()))) == ["Its own", "Shared with dense2"]
    QTest.keyClick(owner, Qt.Key.Key_Down)
    assert user.project.plan.parameters == 7850 + 110
    assert "without those shared with dense2" in inspector_text(user)
    user.press("Ctrl+Z")
    assert owner.currentText() == "Its own"
