"""What the inspector shows while nothing is selected."""

from explorer.core.errors import refusal_of
from explorer.graph.summary import figures
from explorer.project.project import Project
from explorer.widgets.parts import Part, facts, label

_HOW_TO = {
    "Add a layer": "drag it in, or Tab",
    "Connect": "drag from a dot",
    "Select several": "drag a box",
    "Pan": "scroll, or right-drag",
    "Zoom": "Ctrl + scroll",
}


def overview(project: Project, name: str) -> list[Part]:
    return [
        label(name, "title", wrap=True),
        label("Select a layer to see its settings and the arithmetic behind its numbers.", "muted", wrap=True),
        *(10, label("Totals", "heading"), facts(figures(project.plan))),
        *(10, label("Weights", "heading"), label(_weights_text(project), wrap=True)),
        *(10, label("On the canvas", "heading"), facts(_HOW_TO)),
    ]


def _weights_text(project: Project) -> str:
    return refusal_of(project.require_usable) or project.origin
