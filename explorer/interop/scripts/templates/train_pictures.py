"""Trains the network in model.py on the pictures in data/, which are bytes: count x channels x height x width."""

from torch import Tensor

from explorer.data.images.augmentation import augmented
from explorer.interop.scripts.templates.given import INPUT_SHAPE, PREPROCESSING
from explorer.interop.scripts.templates.loop import main
from explorer.interop.scripts.templates.samples import Samples


class Pictures(Samples):
    def prepared(self, samples: Tensor, training: bool) -> Tensor:
        if training and self.hparams.augmentation != "none":
            samples = augmented(samples, mirrored=self.hparams.augmentation == "mirrored")
        return PREPROCESSING.inputs(samples, INPUT_SHAPE)


if __name__ == "__main__":
    main(Pictures)
