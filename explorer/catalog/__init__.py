"""Ready-made projects. Listing and building them needs no torch, so the gallery paints at once."""

from explorer.interop.preset import Preset
from explorer.tasks.classification.presets.camera import RPS
from explorer.tasks.classification.presets.classics import ENTRIES as CLASSICS
from explorer.tasks.classification.presets.small import ENTRIES as SMALL
from explorer.tasks.language.presets import ENTRIES as TEXT
from explorer.tasks.reinforcement.presets import ENTRIES as AGENTS
from explorer.tasks.tabular.presets import ENTRIES as TABLES

CATALOG: dict[str, Preset] = {entry.name: entry for entry in (RPS, *SMALL, *TABLES, *TEXT, *AGENTS, *CLASSICS)}
