import pytest
import torch
from PIL import Image
from PySide6.QtWidgets import QDialogButtonBox
from torch import nn

from explorer.app.interpretation_dialog import InterpretationDialog
from explorer.interop.opening import open_network

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def play(user, tmp_path):
    """The Play page of a model that gives the mean of its input."""
    model = nn.Sequential(nn.Flatten(), nn.Linear(192, 1, bias=False))
    nn.init.constant_(model[1].weight, 1 / 192)
    torch.onnx.export(model, (torch.zeros(1, 3, 8, 8),), tmp_path / "mean.onnx", dynamo=False)
    user.open(open_network(str(tmp_path / "mean.onnx")).project)
    user.press("Ctrl+4")
    user.workspace.play.input.show_picture(Image.new("RGB", (8, 8), (2, 2, 2)))
    user.settle()
    return user.workspace.play


def set_in_dialog(user, **settings):
    dialog = InterpretationDialog(user.window, user.workspace.opened)
    for name, value in settings.items():
        dialog.form.edited.emit(name, value)
    dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).click()
    user.settle()
    return dialog


def test_play_names_what_is_assumed(play):
    assert "assuming ImageNet's scaling" in play.weights.text()
    assert "8×8 RGB" in play.preparation.text()
    assert play.change.isVisible()


def test_the_answer_follows_the_scaling_and_labels(user, play):
    set_in_dialog(user, scaling="0-255")
    assert float(play.answer.answer.text()) == pytest.approx(2, abs=1e-4)
    set_in_dialog(user, labels="dark,light")
    assert play.answer.answer.text() == "light"
    assert play.answer.remark.text() == "88.1% sure"


def test_a_wrong_entry_is_explained_and_changes_nothing(user, play):
    before = user.project
    dialog = set_in_dialog(user, labels="a,b,c")
    assert "needs 2 labels" in dialog.problem.text()
    assert user.project is before
