"""Trains the network in model.py on the messages in data/, which are rows of characters' numbers."""

from torch import Tensor

from explorer.interop.scripts.config import INPUT_SHAPE
from explorer.interop.scripts.loop import main
from explorer.interop.scripts.samples import Samples
from explorer.tasks.text_classification.padding import right_aligned


class Messages(Samples):
    """Messages as samples, padded in front."""

    def prepared(self, samples: Tensor, training: bool) -> Tensor:
        return right_aligned(samples, INPUT_SHAPE[0])


if __name__ == "__main__":
    main(Messages, __doc__)
