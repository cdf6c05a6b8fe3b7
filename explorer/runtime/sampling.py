"""Choosing the next character from the network's logits."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from explorer.core.settings import Settings

_Seed = Annotated[
    Annotated[int, Field(ge=0)] | Literal["random"],
    BeforeValidator(lambda value: value.strip().lower() or "random" if isinstance(value, str) else value),
]


class Sampling(Settings):
    """The settings by which text is generated."""

    title = "Writing"

    length: int = Field(default=600, ge=0, le=1_000_000, description="How many characters to write")
    temperature: float = Field(
        default=0.7, ge=0, description="0 always takes the likeliest character; above 1, rare ones come up more often"
    )
    top_k: int = Field(default=0, ge=0, le=100_000, title="top-k", description="Choose among this many only; 0 is all")
    top_p: float = Field(
        default=1.0, gt=0, le=1, title="top-p", description="Choose among the fewest that have this much probability"
    )
    seed: _Seed = Field(default="random", description="A number gives the same text every time")

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(None if self.seed == "random" else self.seed)

    def probabilities(self, logits: NDArray[np.floating]) -> NDArray[np.float64]:
        if self.temperature < 1e-6:
            return np.bincount([logits.argmax()], minlength=len(logits)).astype(np.float64)
        probabilities = softmax(logits, self.temperature)
        if self.top_k or self.top_p < 1:
            order = np.argsort(-probabilities, kind="stable")[: self.top_k or None]
            kept = probabilities[order] / probabilities[order].sum()
            needed = np.searchsorted(kept.cumsum(), self.top_p - 1e-9) + 1
            return np.bincount(order[:needed], kept[:needed] / kept[:needed].sum(), len(logits)).astype(np.float64)
        return probabilities

    def pick(self, logits: NDArray[np.floating], rng: np.random.Generator) -> int:
        running = self.probabilities(logits).cumsum()
        return min(int(running.searchsorted(rng.random() * running[-1], "right")), len(running) - 1)


def softmax(logits: NDArray[np.floating], temperature: float = 1) -> NDArray[np.float64]:
    """The probabilities for one row of logits."""
    weights: NDArray[np.float64] = np.exp((logits - logits[logits.argmax()]).astype(np.float64) / temperature)
    weights /= weights.sum()
    return weights
