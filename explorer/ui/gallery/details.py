"""What the selected network introduced, its variants, and what can be done with it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame

from explorer.catalog import CATALOG
from explorer.catalog.entry import Entry
from explorer.data.sources import title_of
from explorer.ui.gallery.cards import BLANK
from explorer.ui.widgets.parts import STRETCH, Part, button, clear, column, facts, frame, label, row, scrolling
from explorer.wording import bytes_text, count_text, shape_text

_FIRST_STEPS = (
    "Drag Convolution, ReLU, Max pooling, Flatten and Dense onto the wire. Each shape appears as you go.",
    "Press Train, and watch it learn to read digits.",
    "On the Play page, draw a digit of your own.",
)


class Details(QFrame):
    opened = Signal(bool)
    """Whether to download the weights."""
    compared = Signal()
    shown = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.name: str | None = None
        self.open = button("Open", lambda: self.opened.emit(False), role="primary")
        self.download = button("", lambda: self.opened.emit(True), "download-simple")
        self.compare = button("Compare…", self.compared.emit, "columns")
        self.variants = QComboBox()
        self._title, self._text = label(role="title", wrap=True), column()
        self.setProperty("role", "panel")
        body = column(self._title, self.variants, self._text, STRETCH, margin=16)
        buttons = column(self.download, row(self.compare, self.open, spacing=6), margin=14, spacing=6)
        self.setLayout(column(scrolling(frame(body)), buttons, spacing=0))
        self.variants.activated.connect(lambda: self.display(self.variants.currentData()))

    def display(self, name: str | None) -> None:
        self.name, entry = name, CATALOG.get(name or "")
        self._title.setText(entry.title if entry else "Blank network" if name == BLANK else "No network matches")
        self.variants.clear()
        for variant in (each for each in CATALOG.values() if entry and each.card == entry.card):
            self.variants.addItem(variant.title, variant.name)
        self.variants.setCurrentIndex(self.variants.findData(name))
        self.variants.setVisible(self.variants.count() > 1)
        size = entry.pretrained.bytes_to_fetch if entry and entry.pretrained else 0
        self.download.setText(f"Open with trained weights ({bytes_text(size)})")
        for each, wanted in ((self.open, name is not None), (self.compare, entry), (self.download, size)):
            each.setVisible(bool(wanted))
        clear(self._text)
        nothing: list[Part] = [label("Try other words or another family.", "muted", wrap=True)]
        self._text.addLayout(column(*(_described(entry) if entry else _blank() if name == BLANK else nothing)))
        self.shown.emit(name)


def _blank() -> list[Part]:
    return [
        label("An input, an output, and room for your own idea.", "muted", wrap=True),
        8,
        label("A first network in a minute", "heading"),
        *(label(f"{number}.  {step}", wrap=True) for number, step in enumerate(_FIRST_STEPS, 1)),
    ]


def _described(entry: Entry) -> list[Part]:
    plan = entry.project.plan
    figures = {
        "Input": shape_text(plan.input_shape),
        "Parameters": f"{plan.parameters:,}",
        "Multiply-adds": count_text(plan.macs),
        **(
            {"ImageNet top-5 error": f"{entry.error.percent}%"}
            if entry.error
            else {"Data": title_of(entry.data.source)}
        ),
    }
    source = [label(f"One network, one crop; from {entry.error.source}.", "muted", wrap=True)] if entry.error else []
    return [
        label(" · ".join(filter(None, [str(entry.year or ""), entry.authors])), "muted", wrap=True),
        label(entry.idea, wrap=True),
        4,
        facts(figures),
        *source,
        *(4, label("One thing to try", "heading"), label(entry.experiment, wrap=True)),
    ]
