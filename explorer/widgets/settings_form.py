"""A form made from the fields of any Settings."""

from collections.abc import Callable, Collection
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLabel, QLineEdit, QSpinBox, QWidget

from explorer.core.settings import Settings
from explorer.core.wording import choice_text
from explorer.widgets.parts import button, column, combo, label, tip
from explorer.widgets.theme import fix_height, theme

_LABEL_WIDTH, _ROW_HEIGHT = 104, 26


class SettingsForm(QWidget):
    """A form with an editor for each field of some Settings."""

    edited = Signal(str, object)
    """The setting's name and what the user entered, not yet validated."""

    def __init__(self, kind: type[Settings]) -> None:
        super().__init__()
        self.kind = kind
        self.editors: dict[str, QWidget] = {}
        self._setters: dict[str, Callable[[Any], None]] = {}
        self._rare = QWidget(visible=False)
        common, rare = self._forms = form_layout(), form_layout()
        self._rare.setLayout(rare)
        self._captions: dict[str, QLabel] = {}
        for name in kind.names():
            field = kind.model_fields[name]
            self.editors[name], self._setters[name] = self._editor(name, field, kind.choices(name))
            self.editors[name].setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.editors[name].installEventFilter(self)
            form = rare if name in kind.rare else common
            self._captions[name] = add_row(form, name, self.editors[name], field.description or "")
        self.more = button("More", self._toggle_rare, "caret-right", role="link")
        self.setLayout(column(common, self.more, self._rare, spacing=4))
        self.more.setVisible(rare.rowCount() > 0)

    def display(self, settings: Settings) -> None:
        for name, editor in self.editors.items():
            _entitle(self._captions[name], editor, settings.title_of(name))
            value = settings.text_of(name) if isinstance(editor, TextField) else getattr(settings, name)
            with QSignalBlocker(editor):
                self._setters[name](value)

    def show_only(self, names: Collection[str]) -> None:
        for name, editor in self.editors.items():
            for form in self._forms:
                if form.indexOf(editor) >= 0:
                    form.setRowVisible(editor, name in names)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling past an editor must not change it."""
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False

    def _toggle_rare(self) -> None:
        self._rare.setVisible(self._rare.isHidden())
        self.more.setIcon(theme.icon("caret-right" if self._rare.isHidden() else "caret-down"))

    def _editor(self, name: str, field: FieldInfo, choices: list[str]) -> tuple[QWidget, Callable[[Any], None]]:
        def send(value: object) -> None:
            self.edited.emit(name, value)

        if choices:
            listed = combo(name)
            listed.addItems(list(map(choice_text, choices)))
            listed.currentIndexChanged.connect(lambda index: send(choices[index]))
            return listed, lambda value: listed.setCurrentText(choice_text(value))
        if field.annotation is bool:
            box = QCheckBox()
            box.toggled.connect(send)
            return box, box.setChecked
        if field.annotation is int:
            spin = QSpinBox()
            spin.setKeyboardTracking(False)
            spin.setRange(_limit(field, "ge"), _limit(field, "le"))
            spin.setMinimumWidth(60)
            spin.valueChanged.connect(send)
            return spin, lambda value: spin.setValue(value) if value != spin.value() else None
        line = TextField()
        line.entered.connect(send)
        return line, line.display


class TextField(QLineEdit):
    """A line of text that reports each finished change."""

    entered = Signal(str)
    """Once per change, on Enter or on leaving the field."""

    def __init__(self) -> None:
        super().__init__()
        self.editingFinished.connect(self._finish)

    def display(self, text: str) -> None:
        """What the user is in the middle of typing is left alone."""
        if not self.isModified():
            self.setText(text)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())


def form_layout() -> QFormLayout:
    """An empty form layout with no margins, whose fields fill its width."""
    form = QFormLayout(verticalSpacing=5, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.setContentsMargins(0, 0, 0, 0)
    return form


def add_row(form: QFormLayout, name: str, editor: QWidget, description: str) -> QLabel:
    """Adds the editor with a caption, which it returns. Both have the description as their tooltip."""
    caption = label(role="muted")
    caption.setMinimumSize(_LABEL_WIDTH, _ROW_HEIGHT)
    fix_height(editor, _ROW_HEIGHT)
    _entitle(caption, editor, name)
    for widget in (caption, editor):
        widget.setToolTip(tip(description))
    form.addRow(caption, editor)
    return caption


def _entitle(caption: QLabel, editor: QWidget, title: str) -> None:
    caption.setText(title[:1].upper() + title[1:])
    editor.setAccessibleName(caption.text())


def _limit(field: FieldInfo, bound: str) -> int:
    return next(int(getattr(rule, bound)) for rule in field.metadata if hasattr(rule, bound))
