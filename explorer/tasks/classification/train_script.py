"""Trains the network in model.py on the pictures in data/, which are bytes: count x channels x height x width."""

from pydantic import TypeAdapter
from torch import Tensor

from explorer.data.images.augmentation import augmented
from explorer.data.images.preprocessing import Preprocessing
from explorer.interop.scripts.config import CONFIG, INPUT_SHAPE
from explorer.interop.scripts.loop import main
from explorer.interop.scripts.samples import Samples

PREPROCESSING = TypeAdapter(Preprocessing).validate_python(CONFIG["preprocessing"])


class Pictures(Samples):
    """Pictures as samples, preprocessed and with any augmentation in training."""

    def prepared(self, samples: Tensor, training: bool) -> Tensor:
        if training and self.hparams.augmentation != "none":
            samples = augmented(samples, mirrored=self.hparams.augmentation == "mirrored")
        return PREPROCESSING.inputs(samples, INPUT_SHAPE)


if __name__ == "__main__":
    main(Pictures, __doc__)
