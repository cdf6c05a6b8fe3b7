"""Naming the class of a picture."""

from torch import Tensor

from explorer.data.images.augmentation import augmented
from explorer.tasks.classification import ClassificationSettings
from explorer.training.evaluation import Example, Preview
from explorer.training.supervised import Supervised

_EXAMPLES = 12


class ClassifyPictures(Supervised):
    """Image classification, with any augmentation."""

    hparams: ClassificationSettings

    def prepared(self, samples: Tensor, training: bool = False) -> Tensor:
        if training and self.hparams.augmentation != "none":
            samples = augmented(samples, mirrored=self.hparams.augmentation == "mirrored")
        assert self.preprocessing
        return self.preprocessing.inputs(samples, self.input_shape)

    def preview(self) -> Preview:
        pairs = zip(self.dataset.validation.inputs, self.verdicts(_EXAMPLES), strict=False)
        return Preview(examples=tuple(Example(pixels.copy(), *verdict) for pixels, verdict in pairs))
