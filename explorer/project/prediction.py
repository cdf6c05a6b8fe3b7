"""What the predict command asks of a task, and what it gets."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from explorer.core.wording import share_text

Note = Callable[[str], None]
"""Tells the user something about an input. It ignores an empty text."""


class Prediction(NamedTuple):
    """The prediction for one sample, as JSON and as a line of text."""

    record: dict[str, object]
    line: str


class Predictor(Protocol):
    """A trained network that predicts for what the user names. It is made from a Project."""

    def inputs(self, arguments: list[str]) -> Iterable[str]:
        """The inputs that the command's arguments stand for. Each succeeds or fails by itself."""
        return arguments

    def predict(self, name: str, note: Note) -> Iterable[Prediction]:
        """The prediction for each sample of an input. Raises a UserError if the input cannot be read."""


def valued(name: str, value: float, text: str, *others: str) -> Prediction:
    """The prediction of a number, which `text` shows. `others` are what further outputs say."""
    return Prediction({"input": name, "value": value}, "; ".join([f"{name}: {text}", *others]))


def classified(name: str, labels: tuple[str, ...], probabilities: list[float], *others: str) -> Prediction:
    """The prediction that names the likeliest class. `others` are what further outputs say."""
    by_label = dict(zip(labels, probabilities, strict=True))
    label = max(by_label, key=by_label.__getitem__)
    line = "; ".join([f"{name}: {label} ({share_text(by_label[label])})", *others])
    return Prediction({"input": name, "label": label, "probabilities": by_label}, line)
