"""What the selected network introduced, its variants, and what can be done with it."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton

from explorer.app.gallery.starters import STARTERS, Starter
from explorer.core.wording import bytes_text, count_text, shape_text
from explorer.data.sources import title_of
from explorer.interop.catalog import CATALOG
from explorer.interop.preset import Preset
from explorer.widgets import parts
from explorer.widgets.parts import Pane, Part, allow, aside, button, clear, column, combo, facts, frame, label, row


class Details(Pane):
    """The gallery's right panel, which describes a preset and offers ways to open it."""

    opened = Signal(bool)
    """Whether to download the weights."""
    compared = Signal()
    swapped_in = Signal()
    opened_with_data = Signal(str)
    """The action that chooses the data."""
    shown = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.name: str | None = None
        self.open = button("Open", lambda: self.opened.emit(False), role="primary")
        self.download = button("", lambda: self.opened.emit(True), "download-simple")
        self.compare = button("Compare…", self.compared.emit, "columns")
        self.swap = button("Swap into the open project", self.swapped_in.emit, "swap")
        self.own_data = QPushButton("Use with my data")
        self.own_data.setMenu(menu := QMenu(self))
        menu.addAction("A file…", lambda: self.opened_with_data.emit("choose_file"))
        menu.addAction("A folder…", lambda: self.opened_with_data.emit("choose_folder"))
        self.refusal_to_swap: Callable[[Preset], str | None] = lambda _: None
        self.variants = combo("Variant")
        self._title, self._text = label(role="title", wrap=True), column()
        body = column(self._title, self.variants, self._text, parts.STRETCH, margin=16)
        last_row = row(self.compare, self.open, spacing=6)
        buttons = column(self.download, self.own_data, self.swap, last_row, margin=14, spacing=6)
        self.setLayout(column(parts.scrolling(frame(body)), buttons, spacing=0))
        self.variants.activated.connect(lambda: self.display(self.variants.currentData()))

    def display(self, name: str | None) -> None:
        self.name, entry, starter = name, CATALOG.get(name or ""), STARTERS.get(name or "")
        self._title.setText(entry.title if entry else starter.title if starter else "No network matches")
        self.variants.clear()
        for variant in (each for each in CATALOG.values() if entry and each.card == entry.card):
            self.variants.addItem(variant.title, variant.name)
        self.variants.setCurrentIndex(self.variants.findData(name))
        self.variants.setVisible(self.variants.count() > 1)
        size = entry.pretrained.bytes_to_fetch if entry and entry.pretrained else 0
        self.download.setText(f"Open with trained weights ({bytes_text(size)})")
        self.open.setVisible(name is not None)
        self.download.setVisible(bool(size))
        for each in (self.compare, self.swap, self.own_data):
            each.setVisible(entry is not None)
        refusal = self.refusal_to_swap(entry) if entry else None
        allow(self.swap, refusal, "Puts this network into the open project. Its data, hyperparameters and runs stay.")
        clear(self._text)
        nothing: list[Part] = [aside("Try other words or another family.")]
        self._text.addLayout(column(*(_described(entry) if entry else _steps(starter) if starter else nothing)))
        self.shown.emit(name)


def _steps(starter: Starter) -> list[Part]:
    steps = (label(f"{number}.  {step}", wrap=True) for number, step in enumerate(starter.steps, 1))
    return [aside(starter.introduction), 8, label("In a minute", "heading"), *steps]


def _described(entry: Preset) -> list[Part]:
    plan = entry.project.plan
    figures = {
        "Input": shape_text(plan.input_shape),
        "Parameters": f"{plan.parameters:,}",
        "Multiply-adds": count_text(plan.macs),
    }
    if entry.error:
        figures["ImageNet top-5 error"] = f"{entry.error.percent}%"
    elif entry.data.source:
        figures["Data"] = title_of(entry.data.source)
    source = [aside(f"One network, one crop; from {entry.error.source}.")] if entry.error else []
    byline = aside(" · ".join(filter(None, [str(entry.year or ""), entry.authors])))
    experiment = (label("One thing to try", "heading"), label(entry.experiment, wrap=True))
    return [byline, label(entry.idea, wrap=True), 4, facts(figures), *source, 4, *experiment]
