"""A camera that shows whatever picture it is given, through Qt's real capture pipeline."""

from time import perf_counter
from types import SimpleNamespace

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtMultimedia import QMediaCaptureSession, QVideoFrame, QVideoFrameInput

from explorer.widgets import capture
from explorer.widgets.painted import from_picture


class StandInCamera:
    def __init__(self, picture, milliseconds=33):
        self.is_open = False
        self.sent_at = 0.0
        self._milliseconds = milliseconds
        self.show(picture)

    def show(self, picture):
        """With None, it goes silent."""
        self._image = picture and from_picture(picture)

    def plug_in(self, setattr):
        setattr(
            capture, "cameras", lambda: [SimpleNamespace(description=lambda: "Stand-in", id=lambda: QByteArray(b"0"))]
        )
        setattr(capture, "open_camera", lambda _, deliver, fail: self.open(deliver, fail))

    def open(self, deliver, fail):
        session, source, sink = QMediaCaptureSession(), QVideoFrameInput(), capture.sink_for(deliver)
        session.setVideoFrameInput(source)
        session.setVideoSink(sink)

        def send():
            if image := self._image:
                self.sent_at = perf_counter()
                source.sendVideoFrame(QVideoFrame(image))

        timer = QTimer(interval=self._milliseconds, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(send)
        timer.start()
        self.is_open = True

        def close():
            timer.stop()
            timer.timeout.disconnect()
            sink.videoFrameChanged.disconnect()
            session.deleteLater()
            self.is_open = False

        return close
