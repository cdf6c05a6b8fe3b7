from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QLabel, QScrollArea, QWidget

from explorer.app.downloads_dialog import DownloadsDialog
from explorer.app.guide import EXERCISES
from explorer.interop.pretrained import PRETRAINED
from explorer.widgets.theme import theme
from tests.app.user import LEFT

ONE_OF_EACH_PAGE = ["rps", "char-lstm", "transformer", "table-net", "forecaster", "playground", "q-table"]


@pytest.fixture
def presenting(user):
    yield
    theme.present(False)


def test_the_first_offers_work_at_once(user):
    offers = user.window.gallery.welcome.offers
    user.push(offers["first_game"])
    assert user.workspace.play.game.isVisible() and user.project.is_usable and not user.workspace.play.feed.is_live
    user.press("Ctrl+1")
    user.push(offers["first_text"])
    user.wait_until(lambda: len(user.workspace.play.text.text) > 100)


def test_the_guide_checks_each_step(user):
    user.push(user.window.gallery.welcome.offers["first_network"])
    guide = user.workspace.guide
    user.drop_layer("ReLU", user.input_of("output"))
    assert guide.done == 0
    user.press("Ctrl+Z")
    for done, title in enumerate(("Flatten", "Dense", "ReLU", "Dense"), 1):
        user.drop_layer(title, user.input_of("output") - QPoint(0, 12))
        assert guide.done == done
    user.fill(user.workspace.build.inspector.form.settings.editors["units"], "10")
    assert "Press Train" in guide.task.text()
    user.push(user.workspace.build.train)
    user.wait_until(lambda: "draw a digit" in guide.task.text())
    user.press("Ctrl+4")
    QTest.mouseClick(user.workspace.play.input.pad, LEFT)
    user.wait_until(lambda: guide.done == len(EXERCISES))


def test_the_welcome_and_the_panels_widths_are_remembered(user):
    gallery = user.window.gallery
    user.push(gallery.welcome.dismiss)
    gallery.moveSplitter(300, 1)
    user.leave()
    user.arrive()
    assert user.window.gallery.welcome.isHidden() and user.window.gallery.sizes()[0] == 300


def test_presentation_mode_enlarges_text_and_lines_and_a_panel_takes_the_page(user, trained, presenting):
    user.open(trained)
    user.press("Ctrl+3")
    train = user.workspace.train

    def sizes():
        pen = train.charts.plots["loss"].curves["training"].opts["pen"]
        return train.runs.use.fontInfo().pixelSize(), pen.widthF(), train.preview.examples.height(), user.canvas.zoom

    usual = sizes()
    user.press("F11")
    assert all(now > 1.2 * before for now, before in zip(sizes(), usual, strict=True))
    user.press("F9")
    user.wait_until(lambda: train.preview.width() == train.width())
    user.press("F9", "F11")
    assert sizes() == pytest.approx(usual) and train.charts.isVisible()


def test_weights_are_fetched_ahead_and_deleted(user, published_squeezenet):
    dialog, record = DownloadsDialog(user.window, user.window.runner), PRETRAINED["squeezenet1.1"]
    dialog.show()
    dialog.table.selectRow([each.folder for each in dialog.downloads].index(record.path.parent))
    user.push(dialog.fetch)
    user.settle()
    assert not record.bytes_to_fetch and not dialog.fetch.isEnabled()
    user.push(dialog.delete)
    user.settle()
    assert not record.path.exists() and dialog.fetch.isEnabled()
    dialog.close()


@pytest.mark.parametrize("name", ONE_OF_EACH_PAGE)
def test_every_page_fits_a_small_screen_and_names_its_controls(user, name):
    user.window.open(name)
    for key in "1234":
        user.press(f"Ctrl+{key}")
        user.wait_until(lambda: not user.window.runner.long_jobs)
        reachable = [
            each
            for each in user.window.findChildren(QWidget)
            if each.isVisible()
            and each.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not each.focusProxy()
            and not isinstance(each.parent(), QAbstractSpinBox)
        ]
        names = {
            each: each.accessibleName() or QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name)
            for each in reachable
        }
        assert len(names) > 5 and [each for each, name in names.items() if not name] == []
        needed = user.window.findChild(QScrollArea).widget().minimumSizeHint()
        assert not user.window.findChild(QScrollArea).verticalScrollBar().isVisible()
        assert needed.width() <= 1300 and needed.height() <= 620


def test_names_and_labels_stay_text(user, trained):
    markup = "<img src='x'><b>bold</b>"
    project = trained.with_each_data(lambda data: replace(data, labels=(markup, *data.labels[1:])))
    first = project.graph.nodes[1]
    runs = tuple(replace(project.runs[0], number=number, note=markup) for number in (1, 2))
    user.open(replace(project, runs=runs).with_graph(project.graph.with_nodes(replace(first, name=markup))))
    user.workspace.build.editor.select([first.id])
    user.press("Ctrl+3")
    user.workspace.train.runs.table.selectAll()
    user.press("Ctrl+4")
    user.settle()
    rich = [each.text() for each in user.window.findChildren(QLabel) if each.textFormat() != Qt.TextFormat.PlainText]
    rich += [each.toolTip() for each in user.window.findChildren(QWidget)]
    assert any("&lt;b&gt;bold" in text for text in rich) and not any("<b>bold" in text for text in rich)
