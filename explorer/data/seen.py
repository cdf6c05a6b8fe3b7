"""What weights remember of the samples that they were trained on."""

from dataclasses import dataclass, field

import numpy as np

from explorer.network.weights import Array


@dataclass(frozen=True, eq=False)
class Seen:
    """The samples that some weights were trained on, which can never count as held out."""

    keys: Array = field(default_factory=lambda: np.empty(0, np.uint64))

    def to_text(self) -> str:
        """For the metadata of exported weights."""
        return self.keys.tobytes().hex()

    @classmethod
    def from_text(cls, text: str) -> "Seen":
        """Raises ValueError if the text is not from `to_text`."""
        return cls(np.frombuffer(bytes.fromhex(text), np.uint64))
