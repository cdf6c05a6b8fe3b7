"""A newcomer's first five minutes, with the X server's own mouse and keyboard."""

import shutil
import subprocess

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from explorer.graph.layout import ROW
from tests.helpers import contents, names

pytestmark = pytest.mark.skipif(not (shutil.which("xdotool") and shutil.which("Xvfb")), reason="needs Xvfb and xdotool")
LAYERS = {"Convolution": "32×28×28", "ReLU": "32×28×28", "Max pooling": "32×14×14", "Flatten": "6272", "Dense": "128"}


class Hands:
    def __init__(self, user):
        self.user = user

    def do(self, *words):
        with subprocess.Popen(["xdotool", *map(str, words)]) as process:
            self.user.wait_until(lambda: process.poll() is not None)
        assert process.returncode == 0

    def to(self, widget, pixel=None):
        place = widget.mapToGlobal(pixel or widget.rect().center())
        return "mousemove", place.x(), place.y(), "sleep", 0.06

    def click(self, widget, pixel=None):
        self.do(*self.to(widget, pixel), "click", 1, "sleep", 0.1)

    def drag(self, start, *stops):
        self.do(*start, "mousedown", 1, *(word for stop in stops for word in stop), "mouseup", 1, "sleep", 0.1)


def draw_seven(hands, pad):
    """Small, and in a corner."""
    corners = [(30, 30), (55, 30), (80, 30), (68, 60), (52, 100)]
    hands.drag(*(hands.to(pad, QPoint(*corner)) for corner in corners))
    hands.user.settle()


def when_open(user, kind, act):
    """Dialogs run an event loop of their own, so what is done in them has to be arranged beforehand."""
    timer = QTimer(user.window, interval=50)

    def look():
        if isinstance(dialog := QApplication.activeModalWidget(), kind) and dialog.windowHandle().isExposed():
            timer.stop()
            dialog.activateWindow()
            act(dialog)

    timer.timeout.connect(look)
    timer.start()


def test_build_train_draw_save_quit_and_reopen(user, tmp_path):
    hands, gallery = Hands(user), user.window.gallery
    hands.click(gallery.cards.viewport(), gallery.cards.visualItemRect(gallery.cards.item(0)).center())
    hands.click(gallery.details.open)
    user.wait_until(lambda: user.workspace and user.canvas.isVisible())

    palette = user.workspace.build.layers.list
    for number, (title, shape) in enumerate(LAYERS.items(), 1):
        start = palette.visualItemRect(palette.findItems(title, Qt.MatchFlag.MatchExactly)[0]).center()
        end = user.pixel((0, number * ROW))
        pulls = (hands.to(palette.viewport(), start + QPoint(pull, 0)) for pull in (0, 6, 20, 40))
        hands.drag(*pulls, *(hands.to(user.canvas.viewport(), end + QPoint(pull, 0)) for pull in (-60, -10, 0)))
        user.wait_until(lambda count=number + 2: len(user.graph.nodes) == count)
        assert user.canvas.items_scene.nodes[user.graph.nodes[-1].id].look.shapes == (shape,)
    assert names(user.graph) == ["input", "conv1", "relu1", "pool1", "flatten1", "dense1", "output"]

    hands.click(user.workspace.build.train)
    train, seen = user.workspace.train, user.workspace.train.preview
    user.wait_until(lambda: user.workspace.training.job and seen.examples.tiles and seen.confusion.counts is not None)
    user.wait_until(lambda: user.project.runs)
    assert user.window.page == "Train"
    losses = train.charts.plots["loss"].curves["training"].getData()[1]
    assert losses[-1] < losses[0] / 4
    assert float(train.charts.figures["Test"].text().rstrip("%")) > 94

    hands.click(user.window.page_buttons["Play"])
    draw_seven(hands, user.workspace.play.input.pad)
    assert user.workspace.play.answer.answer.text() == "7"
    before, probabilities = user.project, user.workspace.play.answer.bars.rows

    path = tmp_path / "my digits"
    when_open(user, QMessageBox, lambda box: hands.click(box.button(QMessageBox.StandardButton.Save)))
    when_open(user, QFileDialog, lambda _: (hands.do("sleep", 0.2, "type", path), hands.do("key", "Return")))
    hands.do("key", "ctrl+q")
    user.wait_until(lambda: not user.window.isVisible())

    user.leave()
    user.arrive()
    hands.click(user.window.gallery.recent.itemAt(0).widget())
    user.wait_until(lambda: user.workspace)
    assert user.workspace.document.path == path.with_suffix(".nnx")
    assert contents(user.project) == contents(before)
    hands.click(user.window.page_buttons["Train"])
    assert len(user.workspace.train.charts.plots["loss"].curves["training"].getData()[1]) == len(losses)
    hands.click(user.window.page_buttons["Play"])
    draw_seven(hands, user.workspace.play.input.pad)
    assert user.workspace.play.answer.bars.rows == probabilities
