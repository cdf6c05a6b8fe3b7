"""A look inside a text network: what to ask for, and what comes back. Nothing here needs torch."""

from typing import NamedTuple

from explorer.core.arrays import Array
from explorer.runtime.gates import Signals


class Probe(NamedTuple):
    """A place in a text, and a layer, to inspect."""

    text: str
    """What it wrote or, for a classifier, the message."""
    place: int
    """How many characters it has read. The prediction is about what follows them."""
    sentence: str = ""
    """What it translates."""
    layer: str | None = None


class LayerInspection(NamedTuple):
    """What one layer does with the text."""

    start: int
    """The place in the text of its first step. It is −1 where a start mark comes first."""
    on_sentence: bool
    """Whether its steps are those of the sentence to translate."""
    levels: list[Signals]
    attention: Array | None
    """heads × its steps × the steps that they read"""
    steps: str
    read: str
    """The characters of those two axes."""
    selected: int
    """Which of its steps the probe is about."""

    @property
    def units(self) -> int:
        return int(next(iter(self.levels[0].values())).shape[1])

    @property
    def reads_itself(self) -> bool:
        return self.attention is not None and self.steps == self.read


class Inspection(NamedTuple):
    """The prediction at a probe's place, and what led to it."""

    probe: Probe
    labels: tuple[str, ...]
    probabilities: list[float]
    gradients: Array
    """For each character read, oldest first: the size of the prediction's gradient at its vector."""
    read: str
    start: int
    """The place in the text of the first character read."""
    layer: LayerInspection | None

    @property
    def influence(self) -> Array:
        """The gradients, as shares of the largest."""
        shares: Array = self.gradients / self.gradients.max(initial=1e-300)
        return shares
