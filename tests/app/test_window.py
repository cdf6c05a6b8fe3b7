import subprocess
import sys
import textwrap

import pytest
from PySide6.QtTest import QTest

from explorer.app.guide import blank
from explorer.widgets.actions import PAGES
from tests.app.user import LEFT, PLAIN


def run_script(source, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    return subprocess.run([sys.executable, "-c", textwrap.dedent(source)], capture_output=True, text=True, timeout=180)


def test_a_card_previews_and_open_makes_a_copy_in_a_new_tab(user):
    gallery = user.window.gallery
    QTest.keyClicks(gallery.search, "cheques")
    QTest.mouseClick(
        gallery.cards.viewport(), LEFT, PLAIN, gallery.cards.visualItemRect(gallery.cards.item(0)).center()
    )
    assert (gallery.details.name, user.workspace) == ("lenet5", None)
    for _ in range(2):
        user.press("Ctrl+1")
        user.push(gallery.details.open)
    assert [each.document.path for each in user.window.workspaces] == [None, None]
    assert user.window.status.totals.text().startswith("61,706 parameters")


def test_unsaved_work_is_not_lost_without_a_question(user, tmp_path):
    user.open(blank())
    user.drop_layer("Flatten", user.pixel((0, 100)))
    asked = user.will_answer("Cancel")
    user.press("Ctrl+W")
    assert asked and user.workspace
    failure = user.will_answer("Ok")
    assert not user.workspace.save_to(tmp_path / "missing" / "work.nnx")
    assert "could not be saved" in failure[0] and user.workspace.unsaved
    assert user.workspace.save_to(tmp_path / "work.nnx")
    user.focus_window()
    user.press("Ctrl+W")
    assert not user.workspace


def test_a_damaged_file_is_explained(user, tmp_path):
    (tmp_path / "broken.nnx").write_text("not a zip")
    told = user.will_answer("Ok")
    user.drop_file(tmp_path / "broken.nnx")
    assert "damaged" in told[0] and not user.workspace


@pytest.mark.parametrize("page", PAGES)
def test_every_page_fits_a_small_screen(user, trained, page):
    user.open(trained)
    user.window.show_page(page)
    user.settle()
    needed = user.window.minimumSizeHint()
    assert needed.width() <= 1366 and needed.height() <= 700


def test_closing_the_application_mid_run_exits_cleanly(qapp, tmp_path, monkeypatch):
    source = """
        import sys, threading
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication, QMessageBox
        from explorer.app.launch import launch
        from explorer.app.window import Window

        def act():
            window = next(each for each in app.topLevelWidgets() if isinstance(each, Window))
            if box := app.activeModalWidget():
                box.button(QMessageBox.StandardButton.Discard).click()
            elif window.workspace and not window.workspace.training.job:
                window.commands["new_run"].trigger()
            elif window.workspace and window.workspace.training.job.latest.clock.steps:
                QTimer.singleShot(0, window.close)

        app = QApplication([])
        timer = QTimer(interval=100, timeout=act)
        timer.start()
        code = launch("small-cnn")
        print(threading.active_count())
        sys.exit(code)
    """
    ended = run_script(source, tmp_path, monkeypatch)
    assert (ended.returncode, ended.stdout) == (0, "1\n"), ended.stderr


def test_the_gallery_and_the_builder_need_no_torch(qapp, tmp_path, monkeypatch):
    source = """
        import sys
        sys.modules["torch"] = None
        from explorer.app.application import make_application, show_window

        app, window = make_application(), show_window()
        app.processEvents()
        window.open("lenet5")
        app.processEvents()
        print(window.status.totals.text())
    """
    ended = run_script(source, tmp_path, monkeypatch)
    assert ended.stdout.startswith("61,706") and "Traceback" not in ended.stderr, ended.stderr
