"""The selected layer: what it does, its settings, and the arithmetic behind its numbers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from explorer.app.editor.editor import Editor
from explorer.app.editor.plots import ActivationPlot, StatisticsView
from explorer.core.errors import refusal_of
from explorer.core.wording import listing, plural
from explorer.graph import edits, sharing
from explorer.graph.blocks import EXPLANATIONS
from explorer.graph.fixes import fix_for
from explorer.graph.model import Block, Graph, Node
from explorer.graph.plan import Step
from explorer.graph.receptive_field import field_text
from explorer.graph.summary import figures
from explorer.layers.activation import Activation
from explorer.layers.analysis import Formula
from explorer.project.project import Project
from explorer.widgets import parts
from explorer.widgets.actions import Actions
from explorer.widgets.parts import STRETCH, Part, aside, button, clear, column, combo, facts, frame, label, row
from explorer.widgets.settings_form import SettingsForm, TextField, add_row, form_layout

_HOW_TO = {
    "Add a layer": "drag it in, or Tab",
    "Connect": "drag from a dot",
    "Select several": "drag a box",
    "Pan": "scroll, or right-drag",
    "Zoom": "Ctrl + scroll",
}


class Inspector(QFrame):
    """The panel that shows the selected layer, or else the whole network's totals."""

    def __init__(self, editor: Editor, actions: Actions) -> None:
        super().__init__()
        self._editor, self._actions = editor, actions
        self._shown: object = None
        self.form: NodeForm | None = None
        self._top, self._facts = column(), column()
        self.curve = ActivationPlot(editor.opened.runner)
        self.statistics = StatisticsView(editor)
        content = frame(column(self._top, self.statistics, self.curve, self._facts, STRETCH, margin=14))
        self.setLayout(column(parts.scrolling(content)))
        editor.changed.connect(self._follow)
        self._follow()

    def focus_first_setting(self) -> None:
        if self.form:
            next(iter(self.form.settings.editors.values()), self.form.name).setFocus()

    def _follow(self) -> None:
        editor, node = self._editor, self._editor.node
        # The form outlives edits to its own node, or it would lose the focus with every change.
        if not (self.form and node and self.form.node_id == node.id):
            clear(self._top)
            self.form = NodeForm(editor, node) if node else None
            if self.form:
                self._top.addWidget(self.form)
        if self.form and node:
            self.form.display(node)
        self.curve.display(node.layer if node and isinstance(node.layer, Activation) else None)
        if self._shown != (editor.plan, editor.selection, editor.wire):
            self._shown = editor.plan, editor.selection, editor.wire
            clear(self._facts)
            self._facts.addLayout(column(*self._describe(node), spacing=3))

    def _describe(self, node: Node | None) -> list[Part]:
        editor, actions = self._editor, self._actions
        if node:
            return [*self._trouble(node), *_arithmetic(editor.plan.by_key[node.id]), *self._entry(node)]
        if editor.selection:
            parameters = sum(editor.plan.by_key[each].parameters for each in editor.selection)
            names = ("group", "repeat", "duplicate", "delete")
            return [
                label(plural(len(editor.selection), "layer"), "title"),
                label(plural(parameters, "parameter"), "muted"),
                8,
                *(button(actions[name].text(), actions[name].trigger) for name in names),
            ]
        return _overview(editor.opened.project, editor.opened.document.name)

    def _trouble(self, node: Node) -> list[Part]:
        step = self._editor.problem_in(node.id)
        if not step or not step.problem:
            return []
        fix = fix_for(self._editor.plan, step)
        remedy = [button(fix.label, partial(self._editor.apply, fix), "wrench")] if fix else []
        return [6, label(step.problem.message, "problem", wrap=True), *remedy]

    def _entry(self, node: Node) -> list[Part]:
        if not isinstance(node.layer, Block):
            return []
        return [10, row(button("Go inside", self._editor.enter), button("Ungroup", self._editor.ungroup))]


class NodeForm(QWidget):
    """A form for one layer's name, sharing and settings."""

    def __init__(self, editor: Editor, node: Node) -> None:
        super().__init__()
        self.node_id, self._editor = node.id, editor
        self._heading = label(role="title", wrap=True)
        self.name, self.frozen, self.settings = TextField(), QCheckBox(), SettingsForm(type(node.layer))
        self._common = form_layout()
        add_row(self._common, "name", self.name, "What the summary and the weights call this layer")
        add_row(self._common, "frozen", self.frozen, "Training leaves frozen weights as they are")
        self.owner = combo("weights")
        add_row(self._common, "weights", self.owner, "Layers that share their weights learn as one")
        self.owner.activated.connect(self._share)
        explanation = aside(EXPLANATIONS.get(node.layer.heading) or node.layer.explanation())
        self.setLayout(column(self._heading, explanation, 4, self._common, self.settings, spacing=5))
        self.name.entered.connect(lambda name: self._edit("Rename", partial(edits.rename, name=name)))
        self.settings.edited.connect(self._configure)
        self.frozen.clicked.connect(self._freeze)

    def display(self, node: Node) -> None:
        self._heading.setText(node.layer.heading)
        self.name.display(node.name)
        self.frozen.setChecked(node.frozen)
        step = self._editor.plan.by_key[node.id]
        self._common.setRowVisible(self.frozen, node.frozen or step.parameters > 0)
        self.settings.display(node.layer)
        owners = sharing.possible_owners(self._editor.plan, step) if step.parameters or node.shares else []
        self.owner.clear()
        self.owner.addItem("Tied" if getattr(node.layer, "tied", False) else "Its own", "")
        for owner in owners:
            self.owner.addItem(f"Shared with {owner.path}", owner.key)
        self.owner.setCurrentIndex(self.owner.findData(node.shares))
        self._common.setRowVisible(self.owner, bool(owners or node.shares))

    def _share(self) -> None:
        self._edit("Share weights", partial(edits.share, owner=self.owner.currentData()))

    def _configure(self, name: str, value: object) -> None:
        self._edit(f"Change {name.replace('_', ' ')}", lambda *node: edits.configure(*node, **{name: value}))

    def _freeze(self, frozen: bool) -> None:
        self._edit("Freeze" if frozen else "Unfreeze", lambda graph, node_id: edits.freeze(graph, [node_id], frozen))

    def _edit(self, label: str, edit: Callable[[Graph, str], Graph]) -> None:
        """A field also reports when it loses the focus, by when its node may have gone."""
        if self.node_id in self._editor.graph:
            self._editor.edit(label, lambda graph: edit(graph, self.node_id))


def _arithmetic(step: Step) -> list[Part]:
    if not step.signal:
        return []
    arriving, leaving = ([spec.text for spec in side if spec] for side in (step.inputs, step.outputs))
    formulas = [Formula("Shape", "", "  →  ".join(filter(None, map(listing, (arriving, leaving)))))]
    for dynamic in step.signal.dynamic:
        formulas.append(Formula("Variable length", "", f"axis {dynamic.axis + 1} is as long as the text"))
    if step.analysis:
        formulas += step.analysis.formulas
    elif step.repeats:
        formulas.append(Formula("Parameters", "", f"{step.parameters:,}"))
        formulas.append(Formula("Multiply-adds", "", f"{step.macs:,}"))
    if step.signal.field and step.inputs:
        formulas.append(Formula("Receptive field", "", f"each unit sees {field_text(step.signal.field)} of the input"))
    lines: list[Part] = []
    for subject, formula, numbers in formulas:
        lines += [7, label(subject, "heading"), *([aside(formula)] if formula else [])]
        lines.append(label(numbers, wrap=True))
    return lines


def _overview(project: Project, name: str) -> list[Part]:
    return [
        label(name, "title", wrap=True),
        aside("Select a layer to see its settings and the arithmetic behind its numbers."),
        *(10, label("Totals", "heading"), facts(figures(project.plan))),
        *(10, label("Weights", "heading"), label(refusal_of(project.require_usable) or project.origin, wrap=True)),
        *(10, label("On the canvas", "heading"), facts(_HOW_TO)),
    ]
