"""Offering back the work that a crash cut short."""

from datetime import datetime

from explorer.app.safety.drafts import Draft, claim_abandoned
from explorer.app.window import Window
from explorer.core.errors import UserError
from explorer.core.jobs import Call
from explorer.widgets import dialogs

RESTORE, DISCARD, LATER = "Restore", "Discard", "Ask next time"


def offer_recovery(window: Window) -> None:
    if not (drafts := claim_abandoned()):
        return
    lines = (
        f"{each.origin.name}, from {datetime.fromtimestamp(each.path.stat().st_mtime):%d %b, %H:%M}" for each in drafts
    )
    text = "\n".join(["NN Explorer did not close properly. This unsaved work was kept:", "", *lines])
    answer = dialogs.ask(window, "Unsaved work", text, RESTORE, DISCARD, LATER)
    for draft in drafts:
        if answer == RESTORE:
            _restore(window, draft)
        elif answer == DISCARD:
            draft.discard()
        else:
            draft.release()


def _restore(window: Window, draft: Draft) -> None:
    try:
        window.add(window.runner.call(Call("Restoring", draft.read))).autosave.take_over(draft)
    except UserError as error:
        draft.release()
        dialogs.tell(window, "Not restored", str(error))
