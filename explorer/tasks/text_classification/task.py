"""Naming the class of a short text."""

import torch
from torch import Tensor

from explorer.data.text.characters import decode
from explorer.training.evaluation import Passage, Preview
from explorer.training.supervised import Supervised

_EXAMPLES = 5


def right_aligned(rows: Tensor, length: int) -> Tensor:
    """Cut to that length and filled up in front, so that a recurrent layer ends on the message and not on filling."""
    rows = torch.nn.functional.pad(rows[:, :length].long(), (0, max(0, length - rows.size(1))))
    places = torch.arange(length, device=rows.device) + (rows > 0).sum(dim=1, keepdim=True)
    return rows.gather(1, places % length)


class ClassifyMessages(Supervised):
    def prepared(self, samples: Tensor, training: bool = False) -> Tensor:
        return right_aligned(samples, self.input_shape[0])

    def preview(self) -> Preview:
        vocabulary, pairs = (
            self.dataset.schema.vocabulary,
            zip(self.dataset.validation.inputs, self.verdicts(_EXAMPLES), strict=False),
        )
        return Preview(
            passages=tuple(Passage(decode(row, vocabulary), answer, truth) for row, (answer, _, truth) in pairs)
        )
