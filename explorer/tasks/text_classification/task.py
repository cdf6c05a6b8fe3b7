"""Naming the class of a short text."""

from torch import Tensor

from explorer.data.text.characters import decode
from explorer.tasks.text_classification.padding import right_aligned
from explorer.training.evaluation import Passage, Preview
from explorer.training.supervised import Supervised

_EXAMPLES = 5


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
