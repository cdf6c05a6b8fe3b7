"""Ready-made projects. Listing and building them needs no torch, so the gallery paints at once."""

from explorer.catalog import camera, classics, small
from explorer.catalog.entry import Entry

CATALOG: dict[str, Entry] = {entry.name: entry for entry in (camera.RPS, *small.ENTRIES, *classics.ENTRIES)}
