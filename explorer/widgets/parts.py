"""Short ways to make and lay out the plain widgets."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from explorer.widgets.theme import theme


class Grow(NamedTuple):
    """A part of a row or column that takes this share of the spare room."""

    part: QWidget | QLayout
    share: int = 1


STRETCH = None
Part = QWidget | QLayout | Grow | int | None
"""A number is a gap, and STRETCH takes up what is left."""


class Pane(QFrame):
    """A frame that the style sheet draws by its role."""

    def __init__(self, role: str = "panel") -> None:
        super().__init__()
        self.setProperty("role", role)


class Dialog(QDialog):
    """A dialog that is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


def named[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """The widget with a name for a screen reader, for where no label stands beside it."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", wrap: bool = False, centred: bool = False) -> QLabel:
    """A label. It is always plain text, since names and labels come from users and their files."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if centred:
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made.setProperty("role", role)
    return made


def aside(text: str = "") -> QLabel:
    """A quiet label that wraps."""
    return label(text, "muted", wrap=True)


def show_text(target: QLabel, text: str) -> None:
    """Sets a label's text, and hides the label while it has nothing to say."""
    target.setText(text)
    target.setVisible(bool(text))


def tip(text: str) -> str:
    """A tooltip that wraps, and shows markup as the text that it is."""
    return f"<p>{escape(text)}</p>" if text else ""


def allow(control: QWidget, refusal: str | None, purpose: str = "") -> None:
    """Enables a control, or disables it with the refusal as its tooltip."""
    control.setEnabled(not refusal)
    control.setToolTip(tip(refusal or purpose))


def literal(text: str) -> str:
    """The text with & escaped, for buttons, tabs and menus, where it would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, clicked: Callable[[], object], icon: str = "", role: str = "") -> QPushButton:
    """A push button that calls `clicked`."""
    made = QPushButton(literal(text))
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        made.setIcon(theme.icon(icon, "on_accent" if role == "primary" else "text"))
    made.clicked.connect(lambda: clicked())
    return made


def action_button(action: QAction, role: str = "", text: str = "") -> QPushButton:
    """A labelled button that follows an action's state."""
    made = button("", action.trigger, role=role)

    def follow() -> None:
        made.setText(text or action.text())
        made.setEnabled(action.isEnabled())
        made.setToolTip(action.toolTip())
        made.setIcon(theme.icon(action.property("icon_name"), "on_accent" if role == "primary" else "text"))

    # Through a child, the connection ends when the button does.
    relay = QAction(made)
    relay.changed.connect(follow)
    action.changed.connect(relay.changed)
    follow()
    return made


def tool(action: QAction) -> QToolButton:
    """A tool button for the action, which takes no focus."""
    made = QToolButton()
    made.setDefaultAction(action)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


def search_box(placeholder: str) -> QLineEdit:
    """A search field with an icon and a button that clears it."""
    box = named(QLineEdit(placeholderText=placeholder, clearButtonEnabled=True), placeholder)
    box.addAction(theme.icon("magnifying-glass", "muted"), QLineEdit.ActionPosition.LeadingPosition)
    return box


def tabs(views: dict[str, QWidget]) -> QTabWidget:
    """A tab for each view, under its title."""
    made = QTabWidget(documentMode=True)
    made.tabBar().setDrawBase(False)
    made.tabBar().setAccessibleName(", ".join(views))
    for title, view in views.items():
        made.addTab(view, title)
    return made


def combo(name: str) -> QComboBox:
    """A combo box whose longest choice does not widen its panel."""
    policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
    return named(QComboBox(sizeAdjustPolicy=policy, maxVisibleItems=24), name)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    """A layout of the parts from top to bottom."""
    return _filled(QVBoxLayout(), parts, margin, spacing)


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    """A layout of the parts from left to right."""
    return _filled(QHBoxLayout(), parts, margin, spacing)


def _filled[Box: QBoxLayout](box: Box, parts: tuple[Part, ...], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for each in parts:
        part, share = each if isinstance(each, Grow) else (each, 0)
        if isinstance(part, QWidget):
            box.addWidget(part, share)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        elif part is STRETCH:
            box.addStretch(1)
        else:
            box.addSpacing(part)
    return box


def frame(layout: QLayout, role: str = "panel") -> QFrame:
    """A pane of this role around the layout."""
    made = Pane(role)
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    """The content in a panel that scrolls up and down."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setProperty("role", "panel")
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def clear(layout: QLayout) -> None:
    """Empties the layout, and deletes its widgets."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def facts(values: dict[str, str]) -> QVBoxLayout:
    """A column of rows, each with a name on the left and its value on the right."""
    return column(*(row(label(name, "muted"), STRETCH, label(value)) for name, value in values.items()), spacing=4)
