"""A seeded user who has no idea what anything is for. Its events go through the window system's own entrance."""

import random
import shutil
from collections import Counter
from time import perf_counter

import httpx2
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from explorer.app.editor import offers
from explorer.core.paths import ASSETS
from explorer.interop.catalog import CATALOG
from explorer.interop.pytorch import zoo
from explorer.widgets import dialogs
from explorer.widgets.actions import MENUS, PAGES
from explorer.widgets.painted import Painted
from tests.app.stand_in import StandInCamera
from tests.app.user import LEFT, PLAIN, drop, file_mime
from tests.scenes import scene, write_scenes

HANG_SECONDS = 30
SMALL = [name for name, entry in CATALOG.items() if entry.untrained.plan.macs < 6e7]
CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    Painted,
)
KEYS = ["Return", "Escape", "Tab", "Shift+Tab", "Up", "Down", "Left", "Right", "Space", "Del", "1", "2", "Ctrl+Z"]
TEXTS = [
    "0",
    "1",
    "3",
    "16",
    "-1",
    "0.5",
    "1e6",
    "nan",
    "3x5",
    "",
    "conv 8",
    "dense",
    "lstm",
    "<b>x</b>",
    "=1+1",
    "a&b",
]
COMMANDS = [entry.name for entries in MENUS.values() for entry in entries if entry and entry.name != "quit"]


class Monkey:
    def __init__(self, window, folder, seed, setattr):
        self.window, self.folder, self.rng = window, folder, random.Random(seed)
        self.done, self.while_training, self.longest_wait, self.trail = Counter(), 0, 0, []
        self._depth, self._busy_with, self._last = 0, None, perf_counter()
        write_scenes(folder / "photos", count=6)
        scene("rock", 0).save(folder / "hand.png")
        shutil.copy(ASSETS / "data" / "penguins.csv", folder)
        (folder / "verse.txt").write_text((ASSETS / "data" / "shakespeare.txt").read_text()[:5000])
        StandInCamera(scene("paper", 0)).plug_in(setattr)

        def offline(*_, **__):
            raise httpx2.ConnectError("there is no network")

        importing = zoo.import_model
        setattr(httpx2.HTTPTransport, "handle_request", offline)
        setattr(zoo, "import_model", lambda name, _, labels: importing(name, False, labels))
        # It must not wander off through the file dialogs.
        setattr(dialogs, "choose_file", lambda *_: self._some_file())
        setattr(dialogs, "choose_folder", lambda *_: self.rng.choice([None, folder / "photos"]))
        setattr(dialogs, "choose_target", lambda *given: folder / f"out{self.rng.choice(list(given[-1]))}")

    def play(self, count):
        self._left, self._loop = count, QEventLoop()
        QTimer.singleShot(0, self._turn)
        self._loop.exec()

    def _turn(self):
        """The next turn is booked first, since an action may open a dialog and wait for it."""
        popup, modal = QApplication.activePopupWidget(), QApplication.activeModalWidget()
        self.longest_wait = max(self.longest_wait, perf_counter() - self._last)
        if self._left <= 0 and not (popup or modal or self._depth):
            self._loop.quit()
            return
        QTimer.singleShot(4, self._turn)
        if (self._depth or self.window.runner.is_waiting) and (popup or modal) in (None, self._busy_with):
            return
        self._last = perf_counter()
        if self._left <= 0:
            (popup or modal).close()
            return
        self._left -= 1
        self.while_training += any(each.training.job for each in self.window.workspaces)
        self._depth += 1
        outer, self._busy_with = self._busy_with, popup or modal
        try:
            self._act(popup or modal)
        finally:
            self._depth, self._busy_with = self._depth - 1, outer

    def _act(self, blocking):
        others = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        top = blocking or (others[-1] if others else self.window)
        assert not isinstance(top, QFileDialog)
        odds = {self._click: 30, self._drag: 8, self._type: 10, self._press: 10}
        if top is not self.window:
            odds[QWidget.close] = 12
        else:
            odds |= {self._command: 14, self._turn_page: 7, self._train: 3, self._drop_layer: 3}
            odds |= {self._open: 2, self._drop_file: 1}
        (action,) = self.rng.choices(list(odds), list(odds.values()))
        self.done[action.__name__.strip("_")] += 1
        self.trail = [*self.trail[-30:], action.__name__]
        action(top)

    def _spot(self, top, kinds=CONTROLS):
        seen = [
            each
            for each in top.findChildren(QWidget)
            if isinstance(each, kinds) and each.isVisible() and each.window() is top
        ]
        target = self.rng.choice(seen or [top])
        self.trail[-1] += f" {type(target).__name__} {target.accessibleName() or target.property('text')}"
        return [
            target.mapTo(top, QPoint(*(int(side * self.rng.random()) for side in target.size().toTuple())))
            for _ in range(2)
        ]

    def _click(self, top):
        button = self.rng.choice([LEFT] * 9 + [Qt.MouseButton.RightButton])
        modifier = self.rng.choice([PLAIN] * 9 + [Qt.KeyboardModifier.ControlModifier])
        QTest.mouseClick(top.windowHandle(), button, modifier, self._spot(top)[0])

    def _drag(self, top):
        (start, end), handle = self._spot(top, (QGraphicsView, Painted)), top.windowHandle()
        if not isinstance(top.childAt(start), Painted) and not isinstance(
            top.childAt(start) and top.childAt(start).parent(), QGraphicsView
        ):
            return
        QTest.mousePress(handle, LEFT, PLAIN, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(handle, point)
        QTest.mouseRelease(handle, LEFT, PLAIN, end)

    def _type(self, top):
        fields = [each for each in top.findChildren(QLineEdit) + top.findChildren(QPlainTextEdit) if each.isVisible()]
        if fields:
            (field := self.rng.choice(fields)).setFocus()
            field.selectAll()
            QTest.keyClicks(field, text := self.rng.choice(TEXTS))
            self.trail[-1] += f" {field.accessibleName()} {text}"
            self._press(top, "Return")

    def _press(self, top, key=None):
        combination = QKeySequence(key := key or self.rng.choice(KEYS))[0]
        self.trail[-1] += f" {key}"
        QTest.keyClick(top.windowHandle(), combination.key(), combination.keyboardModifiers())

    def _command(self, _, name=None):
        name = name or self.rng.choice([each for each in COMMANDS if self.window.commands[each].isEnabled()])
        self.trail[-1] += f" {name}"
        self.window.commands[name].trigger()

    def _turn_page(self, top):
        self._command(top, self.rng.choice(PAGES + PAGES[1:] * 2))

    def _train(self, top):
        self._command(top, "new_run")

    def _open(self, _):
        if len(self.window.workspaces) > 2:
            self.window.close_project(self.window.workspaces[0])
        else:
            self.trail[-1] += f" {(name := self.rng.choice(SMALL))}"
            self.window.open(name)

    def _drop_layer(self, top):
        if (workspace := self.window.workspace) and (canvas := workspace.build.canvas).isVisible():
            spot = QPoint(canvas.width() // 2, self.rng.randrange(max(1, canvas.height())))
            drop(canvas.viewport(), offers.to_mime(self.rng.choice(list(offers.OFFERS.values()))), spot)

    def _drop_file(self, top):
        drop(top, file_mime(self._some_file()), QPoint(400, 400))

    def _some_file(self):
        return self.rng.choice(sorted(each for each in self.folder.iterdir() if not each.name.startswith(".")))
