"""Building a first network: steps that can each be checked, and the strip above the pages that leads through them."""

from collections.abc import Callable
from typing import NamedTuple

from explorer.data.sources import schema_of
from explorer.graph import edits
from explorer.graph.layout import ROW
from explorer.graph.sketch import chain
from explorer.layers.activation import Activation
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.layer import Layer
from explorer.layers.shaping import Flatten
from explorer.project.project import Project
from explorer.training.hyperparameters import Hyperparameters
from explorer.widgets.open_project import OpenProject
from explorer.widgets.parts import Grow, Pane, button, column, label, row

_FAREWELL = (
    "That is a neural network, built, trained and used.",
    "Try more units or a Convolution, and train again. The Runs list keeps every score.",
)
_GOOD_ENOUGH = 0.8


class Exercise(NamedTuple):
    """One step of the guide."""

    task: str
    why: str
    is_done: Callable[[Project], bool] = lambda _: False
    """Whether the project shows it. The last exercise leaves no trace there."""


def _has(*kinds: type[Layer]) -> Callable[[Project], bool]:
    """In that order, on the way from the input to the output."""

    def check(project: Project) -> bool:
        layers = (step.node.layer for step in project.plan.in_use)
        return all(any(isinstance(layer, kind) for layer in layers) for kind in kinds)

    return check


def _is_accurate(project: Project) -> bool:
    run = project.run_in_use
    return bool(project.is_usable and run and run.held_out and run.held_out.metrics.get("accuracy", 0) > _GOOD_ENOUGH)


EXERCISES = (
    Exercise(
        "Drag Flatten from the list on the left onto the wire.",
        "A digit is a picture of 28×28 pixels. Flatten lays them out in one row of 784.",
        _has(Flatten),
    ),
    Exercise(
        "Drag Dense onto the wire below Flatten.",
        "Each of its units weighs all 784 pixels. Those weights are what the network learns.",
        _has(Flatten, Dense),
    ),
    Exercise(
        "Drag ReLU onto the wire below Dense.",
        "It turns negative values into zero. Without such a bend, two layers can do no more than one.",
        _has(Flatten, Dense, Activation),
    ),
    Exercise(
        "Drag another Dense onto the wire below ReLU.",
        "This one will give the prediction: a logit, or score, for each digit.",
        _has(Flatten, Dense, Activation, Dense),
    ),
    Exercise(
        "Give the last Dense 10 units: on the right, or with the button in the red note.",
        "There are ten digits. The red note goes away when every shape fits.",
        lambda project: not project.plan.problems,
    ),
    Exercise(
        f"Press Train or New run, and watch the accuracy pass {_GOOD_ENOUGH:.0%}.",
        "It is shown digits, and after each batch its weights move a little towards the right answers.",
        _is_accurate,
    ),
    Exercise(
        "Go to the Play page, and draw a digit in the square.",
        "The bars show how sure it is of each. It has never seen your handwriting.",
    ),
)


def exercises_done(project: Project) -> int:
    """How many of the first exercises the project shows to be done."""
    return next(index for index, exercise in enumerate(EXERCISES) if not exercise.is_done(project))


def blank() -> Project:
    """An input wired to an output, far enough apart to drop a first network in between."""
    graph = chain(Input(), Output())
    return Project(edits.move(graph, {graph.nodes[1].id: (0, 6 * ROW)}), schema_of("mnist"), Hyperparameters(length=5))


class Guide(Pane):
    """A strip that shows the next exercise."""

    def __init__(self, opened: OpenProject) -> None:
        super().__init__("guide")
        self._opened = opened
        self.done = 0
        self.count, self.task, self.why = label(role="heading"), label(role="heading", wrap=True), label(wrap=True)
        self.leave = button("Close the guide", self.hide, role="link")
        self.setLayout(row(self.count, Grow(column(self.task, self.why, spacing=0)), self.leave, margin=8, spacing=18))
        opened.changed.connect(self.check)
        self.check()

    def check(self, has_predicted: bool = False) -> None:
        if self.done == len(EXERCISES):
            return
        self.done = exercises_done(self._opened.project)
        if has_predicted and self.done == len(EXERCISES) - 1:
            self.done += 1
        task, why = (*(each[:2] for each in EXERCISES), _FAREWELL)[self.done]
        marks = "✓" * self.done + "○" * (len(EXERCISES) - self.done)
        self.count.setText(f"{f'Step {self.done + 1} of {len(EXERCISES)}' if '○' in marks else 'Done'}\n{marks}")
        self.task.setText(task)
        self.why.setText(why)
