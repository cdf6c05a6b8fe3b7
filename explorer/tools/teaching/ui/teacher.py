"""Recording samples, and teaching the open project's network with them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from explorer.core.arrays import Array
from explorer.core.errors import refusal_of
from explorer.core.jobs import Call
from explorer.data.images.recordings import MOST_SAMPLES, Recordings, encode
from explorer.project.project import Project
from explorer.tools.teaching.edits import trunk_end
from explorer.tools.teaching.teaching import Features, Head, Teach
from explorer.widgets.feed import Feed
from explorer.widgets.open_project import OpenProject
from explorer.widgets.runner import Newest

_SECONDS_BETWEEN_SAMPLES = 0.09
_MOST_SUGGESTED = 6


class Teacher(QObject):
    """The recorder of samples, which fits a new head after each change."""

    changed = Signal()

    def __init__(self, opened: OpenProject, feed: Feed) -> None:
        super().__init__(feed)
        self._opened, self._feed = opened, feed
        self.recording: str | None = None
        """The class whose button is held."""
        self.take: list[Array] = []
        self.teaching = Newest(opened.runner, self, "data")
        self._features = Features()
        self._sampled_at = 0.0
        feed.changed.connect(self._sample)
        feed.switched.connect(self.stop_recording)
        if (trained := opened.project.trained) and trained.awaits_teaching:
            self.teach()  # it was saved before teaching had ended

    @property
    def recordings(self) -> Recordings:
        """Until there are any, empty classes to start from: the network's own, if it knows a few from photos."""
        project = self._opened.project
        if project.recordings.classes:
            return project.recordings
        labels = project.data.labels
        own = not self.lacks_features and 2 <= len(labels) <= _MOST_SUGGESTED
        return Recordings(tuple((name, ()) for name in (labels if own else ("class 1", "class 2"))))

    @property
    def lacks_features(self) -> str | None:
        return refusal_of(partial(trunk_end, self._opened.project))

    @property
    def lacks_samples(self) -> str | None:
        return refusal_of(self.recordings.schema)

    def start_recording(self, name: str) -> None:
        self.stop_recording()
        if not self._feed.picture:
            self._opened.said.emit("Turn the camera on, or open a picture, to have something to record.")
            return
        self.recording, self._sampled_at = name, 0
        self._sample()

    def stop_recording(self) -> None:
        name, take, self.recording, self.take = self.recording, self.take, None, []
        if name and take:
            self.edit(f"Record {name}", lambda recordings: recordings.with_take(name, take))
        self.changed.emit()

    def edit(self, label: str, edit: Callable[[Recordings], Recordings]) -> None:
        def edited(project: Project) -> Project:
            trained = project.trained
            if trained and not self.lacks_features:
                trained = replace(trained, awaits_teaching=True)
            return replace(project, recordings=edit(self.recordings), trained=trained)

        if self._opened.edit(label, edited):
            self.teach()

    def teach(self) -> None:
        """Fits a new head, if the network and the samples allow it."""
        project = self._opened.project
        self.teaching.drop()
        if not (self.lacks_features or self.lacks_samples):
            self.teaching.submit(Teach(project, self._features), partial(self._adopt, project), self._opened.said.emit)
        self.changed.emit()

    def _adopt(self, asked: Project, head: Head) -> None:
        now = self._opened.project
        if now.recordings is not asked.recordings:
            self.changed.emit()  # undone meanwhile
        elif now.graph is not asked.graph or now.trained is not asked.trained:
            self.teach()
        else:
            self._opened.edit("Teach", head.into, joins_last=True)

    def _sample(self) -> None:
        feed, project = self._feed, self._opened.project
        if not self.recording or not feed.picture or feed.taken_at - self._sampled_at < _SECONDS_BETWEEN_SAMPLES:
            return
        if project.recordings.count + len(self.take) >= MOST_SAMPLES:
            self.stop_recording()
            self._opened.said.emit(f"A project holds at most {MOST_SAMPLES:,} samples.")
            return
        self._sampled_at = feed.taken_at
        self.take.append(encode(feed.picture))
        if not self.lacks_features:
            # Looking at each frame as it comes leaves nothing but the fit for when the button is let go.
            looking = Call("", partial(self._features.of, project, self.take[-1:]))
            self._opened.runner.submit(looking, self, done=lambda _: None, lane="data")
        self.changed.emit()
