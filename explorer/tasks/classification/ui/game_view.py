"""Rock, paper, scissors against the computer."""

from time import perf_counter

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QHideEvent, QImage, QPainter, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from explorer.tasks.classification import game
from explorer.tasks.classification.ui.asker import Asker
from explorer.widgets.feed import Feed
from explorer.widgets.painted import CENTRE, Painted, draw_box, draw_picture, draw_text, to_image
from explorer.widgets.parts import STRETCH, allow, button, column, label, named, row
from explorer.widgets.theme import font, theme

BEAT_MS = 700
_CALLS = ("Rock…", "Paper…", "Scissors…", "Shoot!")
_TIME_TO_FORM_A_HAND = 0.4
"""As a share of a beat."""
_MOST_REPLAYS = 2
_ICONS = {"rock": "hand-fist", "paper": "hand", "scissors": "scissors", None: "question"}
_VERDICTS = {"win": "You win!", "lose": "You lose", "draw": "A draw", "no hand": "No hand", "unsure": "Not sure"}


class GameView(QWidget):
    """A game of rock, paper, scissors through the camera."""

    def __init__(self, asker: Asker, feed: Feed) -> None:
        super().__init__()
        self._asker, self._feed = asker, feed
        self.match = game.Match(best_of=3)
        self.last: game.Round | None = None
        self._calls: list[str] = []
        self._shoot_at: float | None = None
        self._frames: list[dict[str, float]] = []
        self._replays = 0
        self._beat, self._pause = QTimer(self), QTimer(self, singleShot=True)
        self.call, self.score = label("Ready?", "answer", centred=True), label(role="figure", centred=True)
        self.remark = label(role="muted", wrap=True, centred=True)
        self.yours, self.computers = _Hand("You"), _Hand("Computer")
        self.length = named(QComboBox(), "Length of the match")
        for rounds in (1, 3, 5, 7):
            self.length.addItem(f"Best of {rounds}", rounds)
        self.length.setCurrentIndex(1)
        self.play = button("", self._play, "play", "primary")
        self.remark.setMinimumHeight(36)
        hands = row(self.yours, self.computers, spacing=16)
        controls = row(STRETCH, self.length, self.play, STRETCH)
        self.setLayout(column(STRETCH, self.call, self.remark, hands, 6, self.score, 6, controls, STRETCH, margin=20))

        self._beat.timeout.connect(self._count)
        self._pause.timeout.connect(self._begin)
        self.length.activated.connect(self._new_match)
        asker.changed.connect(self._watch)
        feed.switched.connect(self._abandon)

    @property
    def in_round(self) -> bool:
        return self._beat.isActive() or self._pause.isActive() or self._shoot_at is not None

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._abandon()

    def _new_match(self) -> None:
        self.match, self.last = game.Match(self.length.currentData()), None
        self._abandon()

    def _play(self) -> None:
        if self.match.is_over:
            self._new_match()
        self._replays = 0
        self._begin()

    def _begin(self) -> None:
        self.match.begin_round()
        self.last, self._calls = None, list(_CALLS)
        self._beat.start(BEAT_MS)
        self._count()

    def _count(self) -> None:
        self.call.setText(self._calls.pop(0))
        if not self._calls:
            self._beat.stop()
            self._shoot_at, self._frames = perf_counter() + _TIME_TO_FORM_A_HAND * BEAT_MS / 1000, []
        self._refresh()

    def _watch(self) -> None:
        answer = self._asker.answer
        if answer and self._shoot_at is not None and self._asker.taken_at > self._shoot_at:
            self._frames.append(dict(zip(answer.labels, answer.probabilities, strict=True)))
            if len(self._frames) == game.FRAMES:
                self._settle(to_image(answer.seen))
        elif not answer and self._shoot_at is not None:
            self._abandon()
        self._refresh()

    def _settle(self, snapshot: QImage) -> None:
        self.last, self._shoot_at = self.match.settle(self._frames), None
        self.yours.snapshot = snapshot.flipped(Qt.Orientation.Horizontal) if self._feed.is_camera else snapshot
        self.call.setText(_VERDICTS[self.last.outcome])
        if not self.last.yours and self._replays < _MOST_REPLAYS:
            self._replays += 1
            self._pause.start(2 * BEAT_MS)

    def _abandon(self) -> None:
        self._beat.stop()
        self._pause.stop()
        self._shoot_at = None
        if not self.last:
            self.call.setText("Ready?")
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        match, last, answer, project = self.match, self.last, self._asker.answer, self._asker.project
        refusal = game.refusal(project.data.labels) or (None if self._feed.is_live else "Turn the camera on to play.")
        refusal = refusal or (None if answer else self._asker.reason)
        self.play.setText("New match" if match.is_over else "Play a round")
        allow(self.play, refusal or ("A round is under way." if self.in_round else None))
        self.score.setText(f"{match.yours} : {match.computers}")
        self.remark.setText(refusal or self._commentary(f"It sees: {answer.label}" if answer else ""))
        self.yours.display(last.yours if last else None, with_snapshot=last is not None)
        self.computers.display(last.computers if last and last.yours else None, with_snapshot=False)

    def _commentary(self, otherwise: str) -> str:
        if self.match.is_over:
            return "You take the match." if self.match.yours > self.match.computers else "The computer takes the match."
        if self.last and not self.last.yours:
            return "That round does not count. Hold your hand inside the white frame."
        return "The computer has picked its move." if self.in_round else otherwise


class _Hand(Painted):
    def __init__(self, who: str) -> None:
        super().__init__()
        self.snapshot: QImage | None = None
        self._who = who
        self._shown: tuple[str | None, bool] = (None, False)
        self.setMinimumHeight(230)

    def display(self, move: str | None, with_snapshot: bool) -> None:
        if (move, with_snapshot) != self._shown:
            self._shown = move, with_snapshot
            self.update()

    def draw(self, painter: QPainter) -> None:
        (move, with_snapshot), box = self._shown, self.area.adjusted(0.5, 0.5, -0.5, -0.5)
        draw_box(painter, box, "canvas", 10, "border")
        picture = box.adjusted(12, 12, -12, -40)
        if with_snapshot and self.snapshot:
            draw_picture(painter, picture, self.snapshot)
        else:
            icon = QRectF(0, 0, 120, 120)
            icon.moveCenter(picture.center())
            theme.icon(f"{_ICONS[move]}-thin", "text" if move else "faint").paint(painter, icon.toRect())
        caption = QRectF(0, box.bottom() - 34, self.area.width(), 26)
        draw_text(painter, caption, f"{self._who}: {move}" if move else self._who, font(14, bold=True), align=CENTRE)
