import pytest

from explorer.core.errors import Cancelled
from explorer.core.wording import bytes_text
from explorer.project import file
from explorer.tools.compression.ui.dialog import CompressDialog
from tests.helpers import tiny_cnn


def dialog_for(user, project):
    user.open(project)
    dialog = CompressDialog(user.window, user.workspace.opened)
    dialog.show()
    return dialog


def test_stages_fill_in_and_the_file_is_saved(user, trained, tmp_path):
    dialog = dialog_for(user, trained)
    table = dialog.table.model()
    user.choose(dialog.keep, "50%")
    user.choose(dialog.bits, "5")
    assert not dialog.save.isEnabled()
    user.push(dialog.start)
    user.wait_until(lambda: 0 < table.rowCount() < 4)
    user.settle()
    assert dialog.save.isEnabled() and user.project is trained
    dialog.save_to(tmp_path / "small.nnx")
    user.settle()
    last = [table.index(3, column).data() for column in range(4)]
    assert last == ["Huffman-coded", "50.0%", "5", bytes_text((tmp_path / "small.nnx").stat().st_size)]
    assert file.load(tmp_path / "small.nnx").is_usable
    dialog.close()


@pytest.mark.parametrize(
    "end",
    [
        lambda user, dialog: user.push(dialog.stop),
        lambda user, dialog: user.push(user.window.statusBar().stop),
        lambda user, dialog: dialog.close(),
        lambda user, dialog: user.window.close_project(user.workspace),
    ],
)
def test_stopping_or_closing_ends_the_job(user, trained, end):
    dialog = dialog_for(user, trained)
    user.push(dialog.start)
    (job,) = user.window.runner.long_jobs
    user.wait_until(lambda: "retraining" in job.status.text)
    end(user, dialog)
    user.settle()
    assert isinstance(job.future.exception(), Cancelled)


def test_an_untrained_network_is_refused_with_the_reason(user):
    dialog = dialog_for(user, tiny_cnn())
    assert not dialog.start.isEnabled() and "not been trained" in dialog.problem.text()
    dialog.close()
