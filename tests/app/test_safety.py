"""Nothing is lost."""

import os
import sys
from dataclasses import replace

import pytest
import torch
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from explorer.app.safety import drafts, recovery
from explorer.app.safety.errors import ErrorReporter
from explorer.core.errors import OUT_OF_MEMORY
from explorer.data import sources
from explorer.interop.catalog import CATALOG
from explorer.project import file, training
from explorer.project.fitting import with_data
from explorer.training.trainer import Trainer
from explorer.widgets import dialogs
from tests.app.victim import kill_during
from tests.helpers import contents, node, steps, tiny_cnn


def edit(user, pasted):
    user.workspace.opened.edit("Paste", lambda project: replace(project, pasted=pasted))


def autosave(user):
    written = user.workspace.autosave
    written.catch_up()
    user.wait_until(lambda: not written._is_busy)


def crash(user):
    """Leaves behind what a killed process would."""
    user.workspace.autosave.draft.release()
    user.workspace.autosave.draft = drafts.Draft()
    user.leave()
    user.arrive()


def full_disk(_):
    raise OSError(28, "No space left on device")


def test_a_killed_process_leaves_its_recording_to_the_next(qapp, tmp_path, monkeypatch):
    monkeypatch.setenv("VICTIM_AUTOSAVE_MS", "100")
    assert kill_during("recording", tmp_path / "victim", 3)[1] > 0


def test_a_run_under_way_comes_back_and_goes_on(user, monkeypatch):
    monkeypatch.setattr(training, "KEEP_SECONDS", 0.2)
    user.open(steps(tiny_cnn(), 10**7))
    user.press("Ctrl+R")
    user.wait_until(lambda: (kept := user.workspace.training.job.as_if_stopped) and kept.clock.steps)
    autosave(user)
    crash(user)
    asked = user.will_answer(recovery.RESTORE)
    recovery.offer_recovery(user.window)
    (run,) = user.project.runs
    assert "test, from" in asked[0] and user.workspace.unsaved and run.state == "stopped" and user.project.is_usable
    job = user.workspace.training.commands()["continue"].run()
    assert job.latest.number == run.number and job.latest.clock.steps >= run.clock.steps > 0


@pytest.mark.parametrize(("answer", "left"), [(recovery.LATER, 1), (recovery.DISCARD, 0)])
def test_work_that_is_not_restored_goes_only_if_discarded(user, answer, left):
    user.open(tiny_cnn())
    edit(user, "mine")
    autosave(user)
    crash(user)
    user.will_answer(answer)
    recovery.offer_recovery(user.window)
    assert not user.window.workspaces and len(drafts.claim_abandoned()) == left


def test_an_open_windows_draft_is_left_alone_and_goes_when_it_is_saved(user, tmp_path):
    user.open(tiny_cnn())
    edit(user, "mine")
    autosave(user)
    assert user.workspace.autosave.draft.path.exists() and not drafts.claim_abandoned()
    user.workspace.save_to(tmp_path / "mine.nnx")
    user.settle()
    assert not user.workspace.autosave.draft.path.exists()


def test_saving_over_another_windows_work_asks_first(user, trained, tmp_path):
    file.save(tiny_cnn(), path := tmp_path / "shared.nnx")
    user.window.open(str(path))
    edit(user, "mine")
    file.save(trained, path)
    asked = user.will_answer("Cancel")
    assert not user.workspace.save() and "another window" in asked[0] and file.load(path).trained
    user.will_answer("Overwrite")
    assert user.workspace.save() and file.load(path).pasted == "mine"
    assert user.workspace.save()


def test_a_full_disk_stops_autosave_only_until_there_is_room(user, monkeypatch):
    user.open(tiny_cnn())
    edit(user, "mine")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        autosave(user)
    assert "Autosave is not working" in user.told and "No space left" in user.told
    autosave(user)
    assert user.workspace.autosave.draft.read().project.pasted == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="Not even root may write to /sys.")
def test_a_read_only_folder_loses_nothing(user, tmp_path):
    user.open(tiny_cnn())
    edit(user, "mine")
    asked = user.will_answer("Ok")
    assert not user.workspace.save_to(tmp_path / "/sys/mine.nnx") and "could not be saved" in asked[0]
    assert user.workspace.unsaved and user.workspace.save_to(tmp_path / "mine.nnx")


def test_a_failed_save_offers_another_place(user, tmp_path, monkeypatch):
    user.open(tiny_cnn())
    edit(user, "mine")
    monkeypatch.setattr(dialogs, "choose_target", lambda *_: tmp_path / "elsewhere.nnx")
    user.will_answer("Save somewhere else…")
    assert user.workspace.save_to(tmp_path / "unplugged" / "mine.nnx")
    assert file.load(tmp_path / "elsewhere.nnx").pasted == "mine"


@pytest.mark.parametrize("typed", ["old", "old.v2"])
@pytest.mark.parametrize(("answer", "is_replaced"), [("Cancel", False), ("Replace", True)])
def test_a_name_that_exists_once_it_has_its_suffix_is_asked_about(
    user, tmp_path, monkeypatch, typed, answer, is_replaced
):
    (old := tmp_path / f"{typed}.nnx").write_bytes(b"old")
    presses = iter([True, False])
    monkeypatch.setattr(QFileDialog, "exec", lambda _: next(presses))
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / typed)])
    user.open(tiny_cnn())
    user.will_answer(answer)
    user.workspace.save()
    assert (old.read_bytes() != b"old") == is_replaced


def test_blocks_cannot_be_nested_deeper_than_a_file_holds(user, tmp_path):
    user.open(tiny_cnn())
    user.workspace.build.editor.select([node(user.graph, "relu1").id])
    for _ in range(25):
        user.window.commands["group"].trigger()
    assert "more than 24 deep" in user.told
    assert user.workspace.save_to(tmp_path / "deep.nnx")


def test_running_out_of_memory_leaves_the_project_as_it_was(user, trained, monkeypatch):
    user.open(steps(trained, 3))
    before = contents(user.project)
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", lambda _: torch.empty(2**60, dtype=torch.uint8))
        user.press("Ctrl+R")
        user.settle()
    assert user.workspace.train.notice.text() == OUT_OF_MEMORY and contents(user.project) == before
    user.press("Ctrl+R")
    user.wait_until(lambda: len(user.project.runs) == 2)


def test_opening_a_project_reads_none_of_the_files_that_it_names(user, idx_folder, monkeypatch):
    project, read, load = with_data(tiny_cnn(), sources.load(str(idx_folder)).schema), [], sources.load
    monkeypatch.setattr(sources, "load", lambda *given: read.append(given[0]) or load(*given))
    user.open(project)
    user.settle()
    assert not read
    user.press("Ctrl+3")
    user.wait_until(lambda: read)


def test_an_unexpected_error_has_details_to_copy_and_a_log(user, tmp_path, monkeypatch):
    user.open(CATALOG["mlp"].project)
    monkeypatch.setattr(sys, "excepthook", (shown := ErrorReporter(user.window)).hook)
    monkeypatch.setattr(Trainer, "step", lambda _: 1 / 0)
    user.press("Ctrl+R")
    user.wait_until(shown.isVisible)
    user.push(shown.copy)
    assert "ZeroDivisionError" in shown.summary.text() and "Traceback" in QGuiApplication.clipboard().text()
    assert QGuiApplication.clipboard().text() in (tmp_path / "state" / "errors.log").read_text()
    assert user.window.commands["new_run"].isEnabled()
    shown.close()
