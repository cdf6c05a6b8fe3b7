"""The commands of the View menu that change how the window looks."""

from functools import partial

from PySide6.QtCore import QSettings

from explorer.widgets.actions import PANELS, Command
from explorer.widgets.page import Page
from explorer.widgets.theme import theme


def look_commands(page: Page) -> dict[str, Command]:
    """The commands for the theme, presentation mode and maximising the page's panels."""
    commands = {
        mode: Command(partial(_set_theme, mode), checked=mode == theme.mode) for mode in ("system", "light", "dark")
    }
    for index, panel in enumerate(PANELS):
        refusal = None if index < page.count() else "This page has no such panel."
        commands[panel] = Command(partial(page.maximise, index), refusal, checked=page.maximised == index)
    return commands | {"present": Command(partial(theme.present, not theme.presenting), checked=theme.presenting)}


def _set_theme(mode: str) -> None:
    QSettings().setValue("theme", mode)
    theme.apply(mode)
