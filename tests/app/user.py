"""Does to the window what a person would, through Qt's own events."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from explorer.app.application import show_window
from explorer.app.editor import offers
from explorer.graph.geometry import input_point, output_point
from explorer.project.document import Document
from tests.helpers import node

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def file_mime(path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(path))])
    return mime


def drop(target, mime, pixel):
    for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        QApplication.sendEvent(target, kind(QPointF(pixel), Qt.DropAction.CopyAction, mime, LEFT, PLAIN))


class User:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.arrive()

    def arrive(self):
        self.window = show_window()
        self.focus_window()

    def focus_window(self):
        self.window.activateWindow()
        self.wait_until(self.window.isActiveWindow)

    def leave(self):
        for workspace in self.window.workspaces:
            workspace.release()
        self.window.runner.close()
        self.window.hide()
        self.window.deleteLater()

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)

    def settle(self):
        self.wait_until(lambda: self.window.runner.idle)
        QApplication.processEvents()

    def open(self, project):
        self.window.add(Document(project, "test"))
        QApplication.processEvents()

    @property
    def workspace(self):
        return self.window.workspace

    @property
    def project(self):
        return self.workspace.document.project

    @property
    def graph(self):
        return self.workspace.build.editor.graph

    @property
    def canvas(self):
        return self.workspace.build.canvas

    @property
    def selected(self):
        return {self.graph[each].name for each in self.workspace.build.editor.selection}

    @property
    def told(self):
        return self.window.toast.text()

    def pixel(self, point):
        return self.canvas.mapFromScene(QPointF(*point))

    def at(self, name):
        return self.pixel(node(self.graph, name).position)

    def output_of(self, name):
        return self.pixel(output_point(node(self.graph, name), 0))

    def input_of(self, name, slot=0):
        return self.pixel(input_point(node(self.graph, name), slot))

    def click(self, pixel, modifier=PLAIN):
        QTest.mouseClick(self.canvas.viewport(), LEFT, modifier, pixel)

    def double_click(self, pixel):
        QTest.mouseDClick(self.canvas.viewport(), LEFT, PLAIN, pixel)

    def push(self, button):
        assert button.isVisible() and button.isEnabled(), button.toolTip()
        QTest.mouseClick(button, LEFT)

    def drag(self, start, end, button=LEFT):
        viewport = self.canvas.viewport()
        QTest.mousePress(viewport, button, PLAIN, start)
        QTest.mouseMove(viewport, (start + end) / 2)
        QTest.mouseMove(viewport, end)
        QTest.mouseRelease(viewport, button, PLAIN, end)

    def drop_layer(self, title, pixel):
        drop(self.canvas.viewport(), offers.to_mime(offers.OFFERS[title]), pixel)

    def drop_file(self, path):
        drop(self.window, file_mime(path), QPoint(400, 400))

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._focused(), combination.key(), combination.keyboardModifiers())
            QApplication.processEvents()

    def type(self, text):
        QTest.keyClicks(self._focused(), text)
        self.press("Return")

    def fill(self, editor, text):
        editor.setFocus()
        editor.selectAll()
        self.type(text)

    def choose(self, combo, text):
        index = combo.findText(text, Qt.MatchFlag.MatchStartsWith)
        combo.setCurrentIndex(index)
        combo.activated.emit(index)

    def will_answer(self, button):
        """Presses that button of the next message box, and gives a list that will hold the box's text."""
        asked, timer = [], QTimer(self.window, interval=10)

        def answer():
            if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
                timer.stop()
                asked.append(box.text())
                standard = getattr(QMessageBox.StandardButton, button, None)
                named = (each for each in box.buttons() if each.text() == button)
                ((standard and box.button(standard)) or next(named)).click()

        timer.timeout.connect(answer)
        timer.start()
        return asked

    def _focused(self):
        popup = QApplication.activePopupWidget()
        return (popup and popup.focusWidget()) or self.window.focusWidget() or self.window
