"""The gallery, the manual, and what the window offers and asks."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QUrl
from PySide6.QtTest import QTest

from explorer.app.manual import Manual
from explorer.core.paths import MANUAL
from explorer.graph import edits
from explorer.interop.catalog import CATALOG
from explorer.layers.convolution import Conv2d
from explorer.tasks.classification.sliding import Sliding
from explorer.tasks.classification.ui.slide_dialog import SlideDialog
from explorer.widgets import dialogs
from tests.helpers import tiny_cnn


@pytest.mark.parametrize("words", ["teach", "Teach it anything"])
def test_the_search_finds_teaching(user, words):
    QTest.keyClicks(user.window.gallery.search, words)
    assert user.window.gallery.cards.chosen == "teach"


def test_use_with_my_data_asks_for_the_data_and_opens_a_new_project(user, monkeypatch, tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text("x,y,kind\n" + "".join(f"{at % 7}.5,{at % 11}.5,{'ab'[at % 2]}\n" for at in range(60)))
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: table)
    user.open(first := tiny_cnn())
    user.window.gallery.details.display("mlp")
    user.window.gallery.details.own_data.menu().actions()[0].trigger()
    user.settle()
    assert user.project.catalog_name == "mlp"
    assert user.project.data.source == str(table)
    assert user.window.workspaces[0].document.project is first


def test_an_open_preset_has_its_published_error_until_it_is_edited(user):
    def error():
        dialog = user.window.compare()
        dialog.close()
        return dialog.columns[0].cells["Published top-5 error"].text()

    user.open(CATALOG["resnet50"].untrained)
    assert error() == "7.1%"
    stage = user.graph.ordered[3].id
    user.workspace.build.editor.edit("Delete", lambda graph: edits.remove(graph, [stage]))
    assert error() == "–"


def test_quitting_shows_the_project_that_it_asks_about(user):
    user.open(tiny_cnn())
    unsaved = user.workspace
    unsaved.opened.edit("Paste", lambda project: replace(project, pasted="mine"))
    user.open(tiny_cnn())
    user.press("Ctrl+1")
    user.will_answer("Cancel")
    user.window.close()
    assert unsaved.isVisible()


def test_help_opens_the_manual_and_follows_its_links(user):
    user.press("F1")
    manual = user.window.findChild(Manual)
    assert "Each open project is a tab" in manual.text.toPlainText()
    manual.text.setSource(QUrl("training.md"))
    assert manual.contents.currentItem().text().startswith("Training")
    assert "Comparing runs" in manual.text.toPlainText()


def test_the_manual_shows_every_word_of_every_page(user):
    manual = Manual(user.window)
    for index in range(manual.contents.count()):
        manual.contents.setCurrentRow(index)
        page = MANUAL / manual.text.source().fileName()
        written = re.sub(r"\]\(\S+?\)|```\w+", "", page.read_text(encoding="utf-8"))
        assert set(re.findall("[a-z]{4,}", written)) <= set(re.findall("[a-z]{4,}", manual.text.toPlainText())), page


@pytest.mark.parametrize(("preset", "is_offered"), [("lenet5", False), ("rps", True)])
def test_the_game_is_offered_to_a_network_that_knows_its_moves(user, preset, is_offered):
    user.open(CATALOG[preset].project)
    play = user.workspace.play
    assert play.modes.isTabVisible(play.modes.indexOf(play.game)) == is_offered


def test_a_text_network_lists_its_layers_in_words(user):
    user.open(CATALOG["gpt"].project)
    user.press("Ctrl+4")
    user.settle()
    assert user.workspace.play.inside.layers.findText("Attention in causal transformer #1") >= 0


def test_stepping_through_a_convolution_shows_the_numbers_that_it_multiplies(user):
    rng = np.random.default_rng(0)
    picture, kernel = rng.normal(size=(1, 28, 28)), rng.normal(size=(1, 1, 3, 3))
    real = Sliding(Conv2d(filters=1, padding=0, bias=False), {"weight": kernel}, picture)
    dialog = SlideDialog(user.window, real, "conv1", None)
    dialog.position.setValue(2 * 26 + 5)
    assert dialog.read.values == pytest.approx(picture[0, 2:5, 5:8])
    assert dialog.terms.values == pytest.approx(dialog.read.values * dialog.kernel.values)
