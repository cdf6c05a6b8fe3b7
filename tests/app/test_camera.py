import os
import random
from threading import Event
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image
from PySide6.QtCore import QByteArray, QCoreApplication, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtMultimedia import QMediaCaptureSession, QMediaRecorder, QtVideo, QVideoFrame, QVideoFrameInput
from PySide6.QtTest import QTest

from explorer.app.guide import blank
from explorer.interop.catalog import CATALOG
from explorer.interop.export_file import export
from explorer.project import file
from explorer.tasks.classification.game import Match
from explorer.tasks.classification.ui import game_view
from explorer.widgets import capture, feed
from explorer.widgets.painted import from_picture
from tests.app.stand_in import StandInCamera
from tests.app.user import LEFT, PLAIN
from tests.helpers import contents, node, with_hparams
from tests.scenes import scene, write_scenes


@pytest.fixture
def camera(monkeypatch):
    stand_in = StandInCamera(scene("none"))
    stand_in.plug_in(monkeypatch.setattr)
    monkeypatch.setattr(game_view, "BEAT_MS", 30)
    return stand_in


@pytest.fixture
def play(user):
    user.window.open("rps")
    return user.workspace.play


@pytest.fixture
def knows_drawn_hands(user, play, tmp_path):
    """The bundled weights know real hands, and rightly take our drawings for none."""
    play.teach_view.import_folders(write_scenes(tmp_path / "taught", ("rock", "paper", "scissors", "none"), 4))
    user.wait_until(lambda: user.project.trained.origin.startswith("Taught"))


def turn_on(user, play):
    user.push(play.input.camera)
    user.wait_until(lambda: play.asker.answer)


def wait_for_new_frames(user, play, count=3):
    for _ in range(count):
        seen = play.feed.taken_at
        user.wait_until(lambda seen=seen: play.feed.taken_at > seen)


def record(user, play, camera, thing, index):
    camera.show(scene(thing))
    wait_for_new_frames(user, play)
    button = play.teach_view.rows[index].record
    QTest.mousePress(button, LEFT)
    user.wait_until(lambda: len(play.teacher.take) >= 4)
    QTest.mouseRelease(button, LEFT)


def test_a_whole_match(user, play, camera, knows_drawn_hands):
    assert user.window.page == "Play" and not camera.is_open and not play.game.play.isEnabled()
    turn_on(user, play)
    play.game.match = Match(best_of=1, rng=random.Random(0))
    assert random.Random(0).choice(["rock", "paper", "scissors"]) == "paper"

    user.push(play.game.play)
    user.wait_until(lambda: play.game.last and not play.game.in_round)
    assert (play.game.call.text(), play.game.score.text()) == ("No hand", "0 : 0")

    camera.show(scene("scissors"))
    play.game.match = Match(best_of=1, rng=random.Random(0))
    user.push(play.game.play)
    user.wait_until(lambda: play.game.match.is_over)
    assert play.game.last == ("win", "scissors", "paper")
    assert (play.game.score.text(), play.game.remark.text()) == ("1 : 0", "You take the match.")
    assert play.game.yours.snapshot.width() == 128
    assert "frames/s" in play.input.rate.text() and user.project.recordings.count == 16

    user.press("Ctrl+2")
    user.wait_until(lambda: not camera.is_open)


@pytest.mark.parametrize(
    "layout", [QImage.Format.Format_RGB888, QImage.Format.Format_RGB32, QImage.Format.Format_RGBX8888]
)
def test_a_frame_with_padded_rows_converts_exactly(qapp, layout):
    pixels = np.random.default_rng(0).integers(0, 255, (31, 227, 3), np.uint8)
    frame = QVideoFrame(from_picture(Image.fromarray(pixels)).convertToFormat(layout))
    assert np.array_equal(capture.to_picture(frame), pixels)
    frame.setRotation(QtVideo.Rotation.Clockwise90)
    frame.setMirrored(True)
    assert np.array_equal(capture.to_picture(frame), np.rot90(pixels, -1))
    assert np.array_equal(capture.to_picture(frame, may_mirror=True), np.rot90(pixels, -1)[:, ::-1])


def test_two_cameras_of_one_name_are_told_apart(user, play, camera, monkeypatch):
    twins = [SimpleNamespace(description=lambda: "USB Camera", id=lambda n=n: QByteArray(n)) for n in (b"1", b"2")]
    opened = []
    monkeypatch.setattr(capture, "cameras", lambda: twins)
    monkeypatch.setattr(capture, "open_camera", lambda device, *rest: opened.append(device) or camera.open(*rest))
    turn_on(user, play)
    play.input.devices.setCurrentIndex(1)
    play.input.devices.activated.emit(1)
    user.wait_until(lambda: opened[1:])
    assert opened == twins


def test_a_refusal_that_only_the_request_hears_of_is_shown(user, play, camera, monkeypatch):
    refused = SimpleNamespace(status=lambda: Qt.PermissionStatus.Denied)
    app = QCoreApplication.instance()
    monkeypatch.setattr(app, "checkPermission", lambda _: Qt.PermissionStatus.Undetermined)
    monkeypatch.setattr(app, "requestPermission", lambda _, __, hear: hear(refused))
    user.push(play.input.camera)
    assert "may not use the camera" in play.input.trouble.text()
    assert not camera.is_open


def test_camera_file_and_export_give_the_same_probabilities(user, play, camera, photo, tmp_path):
    with Image.open(photo) as picture:
        camera.show(picture)
        preprocessing = user.project.trained.preprocessing
        inputs = preprocessing.inputs(torch.from_numpy(preprocessing.pixels(picture))[None], (3, 128, 128))
    turn_on(user, play)
    live = play.asker.answer.probabilities
    user.drop_file(photo)
    user.wait_until(lambda: not play.feed.is_live and play.asker.answer and user.window.runner.idle)
    export(user.project, "rps", tmp_path / "rps.onnx")
    (scores,) = onnxruntime.InferenceSession(tmp_path / "rps.onnx").run(None, {"input": inputs.contiguous().numpy()})
    assert (
        play.asker.answer.probabilities == live == pytest.approx(torch.tensor(scores[0]).softmax(0).tolist(), abs=1e-4)
    )


def test_the_game_is_ready_before_any_teaching(user, play, camera):
    turn_on(user, play)
    assert play.game.play.isEnabled() and play.game.remark.text() == "It sees: none"
    assert not user.workspace.unsaved


def test_no_camera_is_explained(user, play, monkeypatch):
    monkeypatch.setattr(capture, "cameras", list)
    user.push(play.input.camera)
    assert play.input.trouble.text() == f"No camera was found. {feed.ALTERNATIVES}"


@pytest.mark.parametrize("blocks", [False, True])
def test_a_camera_that_is_silent_or_blocks_times_out_while_the_window_stays_live(
    user, play, camera, monkeypatch, blocks
):
    released, opening = Event(), camera.open
    monkeypatch.setattr(feed, "PATIENCE_MS", 200)
    monkeypatch.setattr(camera, "open", lambda *hooks: (released.wait(60 * blocks), opening(*hooks))[1])
    camera.show(None)
    user.push(play.input.camera)
    user.wait_until(lambda: play.input.trouble.isVisible())
    assert "sends no pictures" in play.input.trouble.text() and feed.ALTERNATIVES in play.input.trouble.text()
    released.set()
    user.qtbot.wait(300)
    assert not camera.is_open


def test_unplugging_is_explained(user, play, camera, monkeypatch):
    turn_on(user, play)
    monkeypatch.setattr(feed, "PATIENCE_MS", 500)
    wait_for_new_frames(user, play, 1)
    camera.show(None)
    user.wait_until(lambda: "unplugged" in play.input.trouble.text())


def test_a_video_and_a_folder_play_like_a_camera(user, play, tmp_path, knows_drawn_hands):
    session, source, recorder = QMediaCaptureSession(), QVideoFrameInput(), QMediaRecorder()
    session.setVideoFrameInput(source)
    session.setRecorder(recorder)
    recorder.setOutputLocation(QUrl.fromLocalFile(str(tmp_path / "hand.mp4")))
    recorder.record()
    for number in range(10):
        frame = QVideoFrame(from_picture(scene("scissors")))
        frame.setStartTime(40_000 * number)
        frame.setEndTime(40_000 * (number + 1))
        user.wait_until(lambda frame=frame: source.sendVideoFrame(frame))
    recorder.stop()
    user.wait_until(lambda: recorder.recorderState() == QMediaRecorder.RecorderState.StoppedState)

    user.drop_file(recorder.actualLocation().toLocalFile())
    user.wait_until(lambda: play.asker.answer and play.asker.answer.label == "scissors")
    user.drop_file(write_scenes(tmp_path / "scenes", ["none"], 2))
    user.wait_until(lambda: play.asker.answer and play.asker.answer.label == "none")
    (tmp_path / "broken.mp4").write_text("not a video")
    user.drop_file(tmp_path / "broken.mp4")
    user.wait_until(lambda: "broken.mp4 cannot be played" in play.input.trouble.text())


def test_teaching_by_mouse_and_key_then_saving(user, play, camera, tmp_path):
    turn_on(user, play)
    play.modes.setCurrentWidget(play.teach_view)
    for name in ("scissors", "none"):
        next(each for each in play.teach_view.rows if each.name == name).remove.trigger()
    user.fill(play.teach_view.rows[0].title, "wall")
    record(user, play, camera, "none", 0)
    assert play.teach_view.status.text() == "Record paper too."

    camera.show(scene("paper"))
    wait_for_new_frames(user, play)
    play.setFocus()
    QTest.keyPress(play, Qt.Key.Key_2)
    user.wait_until(lambda: len(play.teacher.take) >= 4)
    QTest.keyRelease(play, Qt.Key.Key_2)
    user.wait_until(lambda: play.asker.answer and play.asker.answer.labels == ("wall", "paper"))
    assert play.asker.answer.label == "paper" and node(user.project.graph, "dense1").layer.units == 2
    play.modes.setCurrentWidget(play.game)
    assert "does not know rock and scissors" in play.game.remark.text() and not play.game.play.isEnabled()

    assert user.workspace.save_to(tmp_path / "taught.nnx")
    assert contents(file.load(tmp_path / "taught.nnx")) == contents(user.project)
    user.press("Ctrl+Z")
    assert (len(user.project.data.labels), user.project.recordings.samples("paper")) == (4, [])


def test_releasing_outside_the_button_stops_recording(user, play, camera):
    turn_on(user, play)
    play.modes.setCurrentWidget(play.teach_view)
    button = play.teach_view.rows[0].record
    QTest.mousePress(button, LEFT)
    user.wait_until(lambda: play.teacher.take)
    QTest.mouseMove(button, QPoint(-80, 90))
    QTest.mouseRelease(button, LEFT, PLAIN, QPoint(-80, 90))
    count = user.project.recordings.count
    wait_for_new_frames(user, play, 5)
    assert user.project.recordings.count == count > 0 and not play.teacher.recording


def test_a_drawn_network_trains_on_imported_samples_and_a_full_disk_loses_none(user, tmp_path, monkeypatch):
    user.open(with_hparams(blank(), length=25, batch_size=8))
    for typed in ("conv 8 5 4", "relu", "pool 4 4", "flat", "dense"):
        user.press("Tab")
        user.type(typed)
    user.press("Ctrl+4")
    play = user.workspace.play
    play.modes.setCurrentWidget(play.teach_view)
    user.drop_file(write_scenes(tmp_path / "scenes", ("none", "paper"), 15))
    user.settle()
    assert play.teach_view.base.isVisible() and user.workspace.save_to(tmp_path / "mine.nnx")
    user.push(play.teach_view.full)
    user.wait_until(lambda: user.project.runs)
    assert user.window.page == "Train" and user.project.runs[0].held_out.metrics["accuracy"] == 1

    before = (tmp_path / "mine.nnx").read_bytes()
    monkeypatch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
    user.will_answer("Ok")
    assert not user.workspace.save_to(tmp_path / "mine.nnx")
    assert (tmp_path / "mine.nnx").read_bytes() == before and user.project.recordings.count == 30


def test_looking_inside(user, play, knows_drawn_hands):
    play.input.show_picture(scene("paper"))
    user.settle()
    inside, plan = play.inside, CATALOG["rps"].project.plan
    inside.layers.setCurrentRow(0)
    user.choose(inside.explain, "Grad-CAM: paper")
    user.settle()
    assert (inside.maps.pictures.shape, inside.filters.pictures.shape) == ((32, 1, 64, 64), (32, 3, 3, 3))
    assert inside.seen.heat.shape == (4, 4) and inside.seen.heat.max() == 1
    QTest.mouseMove(inside.maps, (inside.maps.cell(1).center() + QPointF(1, 1)).toPoint())
    user.wait_until(lambda: inside.seen.region)
    assert inside.seen.region.width() == 3 / 128 and inside.caption.text().startswith("Channel 2")

    dialog = inside.step_through()
    dialog.position.setValue(64 * 10 + 7)
    assert dialog.sum.text().endswith(f"= {inside.inspection.values[0, 10, 7]:.3g}")
    dialog.source.setCurrentIndex(1)
    dialog.position.setValue(0)
    assert dialog.sum.text() == "The products add up to 5"
    dialog.cells[8].setValue(2)
    assert dialog.sum.text() == "The products add up to 8"
    dialog.close()

    inside.pick(next(step.key for step in plan.layers if step.path == "dropout1"))
    user.settle()
    assert np.all(inside.inspection.values != 0)
    inside.training.click()
    user.settle()
    assert 0.1 < np.mean(inside.inspection.values == 0) < 0.3
