"""Cameras and video files, through QtMultimedia. It is imported only when one is wanted."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image
from PySide6 import QtMultimedia
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage

from explorer.widgets.feed import Deliver, Fail

_WIDTH, _HEIGHT = 640, 480


def cameras() -> list[QtMultimedia.QCameraDevice]:
    """The connected cameras, the default one first."""
    return sorted(QtMultimedia.QMediaDevices.videoInputs(), key=lambda device: not device.isDefault())


def open_camera(device: QtMultimedia.QCameraDevice, deliver: Deliver, fail: Fail) -> Callable[[], None]:
    """Delivers the camera's frames, and gives the function that stops it."""
    camera, session, sink = QtMultimedia.QCamera(device), QtMultimedia.QMediaCaptureSession(), sink_for(deliver)
    if formats := device.videoFormats():
        camera.setCameraFormat(min(formats, key=_unsuitability))  # Qt would take the largest
    session.setCamera(camera)
    session.setVideoSink(sink)
    camera.errorOccurred.connect(lambda _, text: fail(f"The camera reports: {text.rstrip('.')}."))
    camera.start()

    def close() -> None:
        camera.stop()
        sink.videoFrameChanged.disconnect()
        session.deleteLater()

    return close


def open_video(path: Path, deliver: Deliver, fail: Fail) -> Callable[[], None]:
    """Delivers a video's frames in a loop, and gives the function that stops it."""
    player, sink = QtMultimedia.QMediaPlayer(), sink_for(deliver, may_mirror=True)
    player.setVideoSink(sink)
    player.setLoops(QtMultimedia.QMediaPlayer.Loops.Infinite)
    player.errorOccurred.connect(lambda _, text: fail(f"{path.name} cannot be played: {text.rstrip('.')}."))
    player.setSource(QUrl.fromLocalFile(str(path.resolve())))
    player.play()

    def close() -> None:
        sink.videoFrameChanged.disconnect()
        player.stop()

    return close


def sink_for(deliver: Deliver, may_mirror: bool = False) -> QtMultimedia.QVideoSink:
    """A video sink that delivers each frame as a picture."""

    def convert(frame: QtMultimedia.QVideoFrame) -> None:
        if picture := to_picture(frame, may_mirror):
            deliver(picture)

    sink = QtMultimedia.QVideoSink()
    sink.videoFrameChanged.connect(convert)
    return sink


def to_picture(frame: QtMultimedia.QVideoFrame, may_mirror: bool = False) -> Image.Image | None:
    """The frame, upright. Qt leaves its rotation to us, pads its rows, and varies its pixel format.

    A video that asks to be mirrored is. A front camera asks only for the sake of a preview, which does its own.
    """
    image = frame.toImage()
    if image.isNull():
        return None
    if min(image.width(), image.height()) > 2 * _HEIGHT:
        image = image.scaledToHeight(image.height() // 2, Qt.TransformationMode.SmoothTransformation)
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    picture = Image.frombytes(
        "RGB", (image.width(), image.height()), image.constBits(), "raw", "RGB", image.bytesPerLine()
    )
    picture = picture.rotate(-frame.rotation().value, expand=True) if frame.rotation().value else picture
    return picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if may_mirror and frame.mirrored() else picture


def _unsuitability(candidate: QtMultimedia.QCameraFormat) -> tuple[bool, int]:
    size = candidate.resolution()
    return candidate.maxFrameRate() < 24, abs(size.width() - _WIDTH) + abs(size.height() - _HEIGHT)
