import re
import runpy
from pathlib import Path

from explorer.interop.catalog import CATALOG

ROOT = Path(__file__).parent.parent


def test_the_layer_reference_is_current():
    script = runpy.run_path(str(ROOT / "packaging" / "make_layer_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"]()


def test_the_catalog_page_has_every_network_with_its_counts():
    page = (ROOT / "docs" / "catalog.md").read_text(encoding="utf-8")
    for name, entry in CATALOG.items():
        plan = entry.project.plan
        assert re.search(rf"\| `{name}` \|.*\| {plan.parameters:,} \| {plan.macs:,} \|", page), name
