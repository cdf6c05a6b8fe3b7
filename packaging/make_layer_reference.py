"""Writes docs/layers.md from the layers' own declarations."""

from itertools import groupby
from pathlib import Path

from explorer.core.settings import setting_text
from explorer.graph.blocks import EXPLANATIONS
from explorer.layers import PALETTE

PAGE = Path(__file__).resolve().parent.parent / "docs" / "layers.md"
INTRODUCTION = """# Layers

Shapes leave out the batch: `features`, `channels×length` or `channels×height×width`. Input widths are never typed.
Quick-add fills the settings in the order given here. `packaging/make_layer_reference.py` writes this page.
"""


def settings(kind):
    fields = ((name, kind.model_fields[name]) for name in kind.names())
    return "<br/>".join(f"`{name}` = {setting_text(field.default)}: {field.description}" for name, field in fields)


def page():
    lines = [INTRODUCTION]
    for family, kinds in groupby(PALETTE, key=lambda kind: kind.family):
        lines += [f"## {family}\n", "| Layer | What it does | Settings and defaults |", "|---|---|---|"]
        lines += [f"| {kind.title} (`{kind.__name__}`) | {kind.explanation()} | {settings(kind)} |" for kind in kinds]
        lines.append("")
    lines += ["## Blocks\n", "A block is made of the layers above. Go inside to change its widths.\n"]
    lines += ["| Block | What it does |", "|---|---|", *(f"| {kind} | {text} |" for kind, text in EXPLANATIONS.items())]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
