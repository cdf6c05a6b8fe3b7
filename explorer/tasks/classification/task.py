"""Naming the class of a picture."""

from functools import cached_property

from torch import Tensor

from explorer.data.images.augmentation import augmented
from explorer.graph.plan import FLOAT_BYTES
from explorer.tasks.classification import ClassificationSettings
from explorer.training.evaluation import Example, Preview
from explorer.training.supervised import Supervised

_EXAMPLES = 12
_MOST_PREPARED_BYTES = 200_000_000


class ClassifyPictures(Supervised):
    hparams: ClassificationSettings

    def setup(self) -> None:
        super().setup()
        largest = max(
            FLOAT_BYTES * self.dataset.train.inputs.size, self.epoch_size * self.plan.inputs[0].activation_bytes
        )
        self._fits_prepared = largest < _MOST_PREPARED_BYTES

    def prepared(self, samples: Tensor, training: bool = False) -> Tensor:
        if training and self.hparams.augmentation != "none":
            samples = augmented(samples, mirrored=self.hparams.augmentation == "mirrored")
        assert self.preprocessing
        return self.preprocessing.inputs(samples, self.input_shape)

    def _inputs_at(self, rows: Tensor) -> Tensor:
        if not self._fits_prepared or self.hparams.augmentation != "none":
            return super()._inputs_at(rows)
        inputs = self._all_prepared.index_select(0, rows.to(self.device))
        return inputs.permute(0, 3, 1, 2) if inputs.dim() == 4 else inputs

    @cached_property
    def _all_prepared(self) -> Tensor:
        """With the channels last."""
        inputs = self.prepared(self._train[0].to(self.device))
        return inputs.permute(0, 2, 3, 1) if inputs.dim() == 4 else inputs

    def preview(self) -> Preview:
        pairs = zip(self.dataset.validation.inputs, self.verdicts(_EXAMPLES), strict=False)
        return Preview(examples=tuple(Example(pixels.copy(), *verdict) for pixels, verdict in pairs))
