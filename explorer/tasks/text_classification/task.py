"""Naming the class of a short text."""

from torch import Tensor

from explorer.data.text.characters import decode
from explorer.tasks.text_classification.padding import right_aligned
from explorer.training.evaluation import Passage, Preview
from explorer.training.supervised import Supervised

_EXAMPLES = 5


class ClassifyMessages(Supervised):
    """Classification of short texts."""

    def prepared(self, samples: Tensor, training: bool = False) -> Tensor:
        return right_aligned(samples, self.input_shape[0])

    def preview(self) -> Preview:
        messages = (decode(row, self.dataset.schema.vocabulary) for row in self.dataset.validation.inputs[:_EXAMPLES])
        pairs = zip(messages, self.verdicts(_EXAMPLES), strict=True)
        return Preview(passages=tuple(Passage(text, predicted, truth) for text, (predicted, _, truth) in pairs))
