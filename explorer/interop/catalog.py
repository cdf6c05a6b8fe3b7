"""Every task's presets. Listing and building them needs no torch, so the gallery paints at once."""

from explorer.interop.preset import Preset
from explorer.training.registry import TASKS, task_spec

_PRESETS: list[Preset] = [preset for task in TASKS for preset in task_spec(task).presets.get()]
# Those that have neither data nor weights without a download come last.
CATALOG = {each.name: each for each in sorted(_PRESETS, key=lambda each: not (each.data.source or each.bundled))}
