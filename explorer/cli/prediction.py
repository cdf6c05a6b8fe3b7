"""One answer of the predict command, as JSON and as a line of text."""

from typing import NamedTuple

from explorer.core.wording import share_text


class Prediction(NamedTuple):
    record: dict[str, object]
    line: str


def classified(name: str, labels: tuple[str, ...], probabilities: list[float], *others: str) -> Prediction:
    by_label = dict(zip(labels, probabilities, strict=True))
    label = max(by_label, key=by_label.__getitem__)
    line = "; ".join([f"{name}: {label} ({share_text(by_label[label])})", *others])
    return Prediction({"input": name, "label": label, "probabilities": by_label}, line)
