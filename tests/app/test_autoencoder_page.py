"""An autoencoder in the window."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from explorer.interop.catalog import CATALOG
from tests.helpers import steps


def train_and_play(user):
    user.press("Ctrl+R")
    user.settle()
    user.press("Ctrl+4")
    page = user.workspace.play
    user.wait_until(lambda: page.survey)
    user.settle()
    return page


def test_the_point_under_the_mouse_is_decoded(user):
    user.open(steps(CATALOG["autoencoder"].project, 60))
    page = train_and_play(user)
    assert [each.title for each in user.workspace.train.preview.panels.panels] == ["Inputs", "Reconstructions"]
    assert len(page.worst.tiles) == 32
    (middle,) = page.picture.tiles
    QTest.mouseMove(page.plane, page.plane.rect().center() + QPoint(90, 60))
    user.wait_until(lambda: not np.array_equal(page.picture.tiles[0].pixels, middle.pixels))


def test_a_table_network_becomes_an_autoencoder_by_its_task(user):
    user.open(steps(CATALOG["table-net"].project, 60))
    user.press("Ctrl+3")
    user.choose(user.workspace.train.data.task, "Reconstruction (autoencoder)")
    user.settle()
    assert "noise" in user.workspace.train.hparams.editors
    page = train_and_play(user)
    assert page.worst_rows.isVisible()
    assert page.survey.anomalies.errors[0] > page.survey.anomalies.median
