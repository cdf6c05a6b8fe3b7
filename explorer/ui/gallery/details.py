"""What the selected network introduced."""

from PySide6.QtWidgets import QFrame, QPushButton

from explorer.catalog import CATALOG
from explorer.data.sources import title_of
from explorer.ui.gallery.cards import BLANK, plan_of
from explorer.ui.widgets.parts import STRETCH, Part, clear, column, facts, frame, label, scrolling
from explorer.wording import count_text, shape_text

_FIRST_STEPS = (
    "Drag Convolution, ReLU, Max pooling, Flatten and Dense onto the wire. Each shape appears as you go.",
    "Press Train, and watch it learn to read digits.",
    "On the Play page, draw a digit of your own.",
)


class Details(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.name: str | None = None
        self.open = QPushButton("Open")
        self.open.setProperty("role", "primary")
        self._text = column(margin=16)
        self.setProperty("role", "panel")
        self.setLayout(column(scrolling(frame(self._text)), column(self.open, margin=16), spacing=0))

    def display(self, name: str | None) -> None:
        self.name = name
        self.open.setVisible(name is not None)
        clear(self._text)
        if name is None:
            parts: list[Part] = [label("No network matches. Try other words or another family.", "muted", wrap=True)]
        else:
            parts = _blank() if name == BLANK else _described(name)
        self._text.addLayout(column(*parts, STRETCH))


def _blank() -> list[Part]:
    return [
        label("Blank network", "title"),
        label("An input, an output, and room for your own idea.", "muted", wrap=True),
        8,
        label("A first network in a minute", "heading"),
        *(label(f"{number}.  {step}", wrap=True) for number, step in enumerate(_FIRST_STEPS, 1)),
    ]


def _described(name: str) -> list[Part]:
    entry, plan = CATALOG[name], plan_of(name)
    figures = {
        "Input": shape_text(plan.input_shape),
        "Parameters": f"{plan.parameters:,}",
        "Multiply-adds": count_text(plan.macs),
        "Data": title_of(entry.data.source),
    }
    return [
        label(entry.title, "title", wrap=True),
        label(" · ".join(filter(None, [str(entry.year or ""), entry.authors])), "muted", wrap=True),
        label(entry.idea, wrap=True),
        4,
        facts(figures),
        4,
        label("One thing to try", "heading"),
        label(entry.experiment, wrap=True),
    ]
