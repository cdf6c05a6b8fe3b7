"""The network's PyTorch source, live, with the selected layers' lines lit."""

from typing import Any

from pygments.lexers.python import PythonLexer
from pygments.token import Token
from PySide6.QtGui import QFontDatabase, QShowEvent, QSyntaxHighlighter, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from explorer.app.editor.editor import Editor
from explorer.core.errors import UserError
from explorer.graph.model import Graph
from explorer.graph.planner import plan
from explorer.interop.pytorch.code import Code, write_code
from explorer.widgets.theme import theme

_ROLES: dict[Any, str] = {
    Token.Keyword: "accent",
    Token.Operator.Word: "accent",
    Token.Name.Class: "good",
    Token.Name.Function: "good",
    Token.Literal: "contrast",
    Token.Comment: "muted",
}


class CodeView(QPlainTextEdit):
    """A read-only view of the network's PyTorch code."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setAccessibleName("Code")
        self._editor = editor
        self._graph: Graph | None = None
        self._code = Code("", {}, [])
        self._colors = _Highlighter(self.document())
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        editor.changed.connect(self._follow)
        theme.changed.connect(self._colors.rehighlight)
        theme.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        if (graph := self._editor.opened.project.graph) is not self._graph:
            self._graph, before = graph, self._code.text
            try:
                self._code = write_code(plan(graph))
            except UserError as error:
                self._code = Code(f"# There is no code yet. {' '.join(str(error).split())}", {}, [])
            if self._code.text != before:
                scrolled = self.verticalScrollBar().value()
                self.setPlainText(self._code.text)
                self.verticalScrollBar().setValue(scrolled)
        self._light(sorted(line for key in self._editor.selection for line in self._code.lines.get(key, ())))

    def _light(self, lines: list[int]) -> None:
        selections = []
        for line in lines:
            selection = QTextEdit.ExtraSelection()
            selection.cursor = QTextCursor(self.document().findBlockByNumber(line))
            selection.format.setBackground(theme.color("selected"))
            selection.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            selections.append(selection)
        self.setExtraSelections(selections)
        if selections:
            self.setTextCursor(selections[0].cursor)
            self.centerCursor()


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for start, token, word in PythonLexer().get_tokens_unprocessed(text):
            if role := next((role for kind, role in _ROLES.items() if token in kind), None):
                self.setFormat(start, len(word), theme.color(role))
