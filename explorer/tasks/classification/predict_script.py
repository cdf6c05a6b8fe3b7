"""Names the class of each picture.

python predict.py PICTURE... [--json]
"""

from collections.abc import Iterator
from pathlib import Path

import torch
from pydantic import TypeAdapter
from torch import nn

from explorer.data.images.pictures import Levels, open_picture
from explorer.data.images.preprocessing import Preprocessing
from explorer.interop.scripts.config import CONFIG, INPUT_SHAPE, SCHEMA, outputs_of
from explorer.interop.scripts.predicting import Answer, answer, main

PREPROCESSING = TypeAdapter(Preprocessing).validate_python(CONFIG["preprocessing"])
LEVELS = Levels(SCHEMA["white"], SCHEMA["black"])


def classify(network: nn.Module, name: str) -> Iterator[Answer]:
    """The prediction for the picture in the file `name`."""
    pixels = PREPROCESSING.pixels(open_picture(Path(name), LEVELS))  # framed as in training
    inputs = PREPROCESSING.inputs(torch.from_numpy(pixels)[None], INPUT_SHAPE)
    yield answer(name, outputs_of(network, inputs))


if __name__ == "__main__":
    main(classify, __doc__)
