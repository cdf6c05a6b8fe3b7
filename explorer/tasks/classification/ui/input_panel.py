"""Where the picture comes from: the pad, a file, a sample, the camera, a video or a folder."""

import random
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
from PIL import Image
from PySide6.QtCore import QCameraPermission, QCoreApplication, QPermission, Qt, Signal
from PySide6.QtWidgets import QStackedWidget

from explorer.core.jobs import Call
from explorer.data.dataset import NO_DATA
from explorer.data.folders import files_in
from explorer.data.images.pictures import open_picture
from explorer.project.loading import load_data
from explorer.project.project import Project
from explorer.tasks.classification.ui.square import SIDE, Pad, Viewfinder
from explorer.widgets import dialogs
from explorer.widgets.feed import ALTERNATIVES, Feed, Opener, open_pictures
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import STRETCH, Pane, aside, button, column, combo, label, row, show_text
from explorer.widgets.runner import Newest

_VIDEOS = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi")
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".heic", ".heif", ".avif")
WATCHABLE = _PICTURES + _VIDEOS
_NOT_ALLOWED = (
    "This program may not use the camera. Allow it in the system's privacy settings. "
    + ("If it is not listed there, start it with packaging/start.py. " if sys.platform == "darwin" else "")
    + ALTERNATIVES
)


class InputPanel(Pane):
    """The panel in which the picture is drawn, opened or filmed."""

    used = Signal()
    """Something was opened, perhaps from another page."""

    def __init__(self, opened: OpenProject, feed: Feed) -> None:
        super().__init__()
        self._opened, self._feed = opened, feed
        self._reading = Newest(opened.runner, self)
        self.pad, self.viewfinder = Pad(), Viewfinder(feed)
        self._screen = QStackedWidget()
        self._screen.setFixedSize(SIDE, SIDE)
        self._screen.addWidget(self.pad)
        self._screen.addWidget(self.viewfinder)
        self.camera = button("", self.toggle_camera, "video-camera")
        self.devices = combo("Camera")
        self.devices.hide()
        self.draw = button("", self._start_drawing, "pencil-simple")
        self.sample = button("Try a sample", self._try_sample, "shuffle")
        self.rate, self.trouble = label(role="muted"), label(role="problem", wrap=True)
        files = row(button("Open…", self.choose_file, "image"), button("Play a folder…", self._choose_folder, "folder"))
        privacy = aside("Frames stay on this computer, and are kept only when you record.")
        sources = (self._screen, self.camera, self.devices, row(self.draw, self.sample), files)
        heading = row(label("Input", "heading"), STRETCH, self.rate)
        self.setLayout(column(heading, *sources, self.trouble, STRETCH, privacy, margin=14))

        self.pad.changed.connect(lambda: feed.show(self.pad.picture))
        self.devices.activated.connect(self._open_camera)
        feed.switched.connect(self._refresh)
        opened.changed.connect(self._refresh)
        trained = opened.project.trained
        takes_photos = trained.takes_photos if trained else opened.project.data.shape[0] == 3
        self._screen.setCurrentWidget(self.viewfinder if takes_photos else self.pad)
        self._refresh()

    def toggle_camera(self) -> None:
        self.used.emit()
        app = QCoreApplication.instance()
        if self._feed.is_live:
            self._feed.stop()
        elif app and app.checkPermission(QCameraPermission()) == Qt.PermissionStatus.Undetermined:
            app.requestPermission(QCameraPermission(), self, self._hear_permission)
        else:
            self._open_camera()

    def choose_file(self) -> None:
        kinds = f"Pictures and videos ({' '.join(f'*{each}' for each in WATCHABLE)});;All files (*)"
        if path := dialogs.choose_file(self, "Open a picture or a video", kinds):
            self.open([path])

    def open(self, paths: Sequence[Path]) -> None:
        """One picture is shown still. A video, a folder or several pictures play like a camera."""
        self.used.emit()
        first, levels = paths[0], self._opened.project.data.levels
        if first.suffix.lower() in _VIDEOS:
            if capture := self._multimedia():
                self._start(partial(capture.open_video, first))
        elif len(paths) > 1 or first.is_dir():
            job = Call("", lambda: [each for path in paths for each in (files_in(path) if path.is_dir() else [path])])
            self._reading.submit(job, lambda found: self._start(partial(open_pictures, found, levels)), self._feed.stop)
        else:
            self._reading.submit(Call("", partial(open_picture, first, levels)), self.show_picture, self._feed.stop)

    def show_picture(self, picture: Image.Image) -> None:
        self._screen.setCurrentWidget(self.viewfinder)
        self._feed.show(picture)

    def _start(self, opener: Opener, is_camera: bool = False) -> None:
        self._screen.setCurrentWidget(self.viewfinder)
        self._feed.start(opener, is_camera)

    def _hear_permission(self, permission: QPermission) -> None:
        """macOS refuses a program that is in no bundle without asking anyone, and tells only this callback."""
        if permission.status() == Qt.PermissionStatus.Granted:
            self._open_camera()
        else:
            self._feed.stop(_NOT_ALLOWED)

    def _open_camera(self) -> None:
        app, capture = QCoreApplication.instance(), self._multimedia()
        if not app or not capture:
            return
        found, chosen = capture.cameras(), self.devices.currentData()
        self.devices.clear()
        for device in found:  # two cameras may have one name
            self.devices.addItem(device.description(), device.id())
        self.devices.setCurrentIndex(max(0, self.devices.findData(chosen)))
        self.devices.setVisible(len(found) > 1)
        if app.checkPermission(QCameraPermission()) == Qt.PermissionStatus.Denied:
            self._feed.stop(_NOT_ALLOWED)
        elif not found:
            self._feed.stop(f"No camera was found. {ALTERNATIVES}")
        else:
            self._start(partial(capture.open_camera, found[self.devices.currentIndex()]), is_camera=True)

    def _multimedia(self) -> ModuleType | None:
        try:
            from explorer.widgets import capture
        except ImportError as error:
            self._feed.stop(f"Cameras and videos need a system library: {error}. Folders and pictures still work.")
            return None
        return capture

    def _choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "Play a folder of pictures"):
            self.open([folder])

    def _start_drawing(self) -> None:
        self._screen.setCurrentWidget(self.pad)
        self.pad.clear()

    def _try_sample(self) -> None:
        job = Call("", partial(_held_out_picture, self._opened.project))
        self._reading.submit(job, self.show_picture, self._feed.stop)

    def _refresh(self) -> None:
        feed, trained = self._feed, self._opened.project.trained
        self.camera.setText(
            "Turn the camera on" if not feed.is_live else "Turn the camera off" if feed.is_camera else "Stop playing"
        )
        self.draw.setText("Clear" if self._screen.currentWidget() is self.pad else "Draw")
        self.sample.setVisible(self._opened.project.data.source != NO_DATA)
        self.viewfinder.preprocessing = trained.preprocessing if trained else None
        self.rate.setVisible(feed.is_live)
        show_text(self.trouble, feed.trouble)


def _held_out_picture(project: Project) -> Image.Image:
    pixels = random.choice(load_data(project.data.source, project).validation.inputs)
    return Image.fromarray(pixels[0] if len(pixels) == 1 else np.moveaxis(pixels, 0, 2))
