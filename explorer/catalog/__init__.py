"""Ready-made projects. Listing and building them needs no torch, so the gallery paints at once."""

from explorer.catalog import classics, small
from explorer.catalog.entry import Entry

CATALOG: dict[str, Entry] = {entry.name: entry for entry in (*small.ENTRIES, *classics.ENTRIES)}
