"""Names the class of each picture.

python predict.py PICTURE... [--json]
"""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import nn

from explorer.data.images.pictures import open_picture
from explorer.interop.scripts.templates.answering import Answer, answer, main
from explorer.interop.scripts.templates.given import HEADS, INPUT_SHAPE, PREPROCESSING, WHITE
from explorer.interop.scripts.templates.running import outputs_of


def classify(network: nn.Module, name: str) -> Iterator[Answer]:
    pixels = PREPROCESSING.pixels(open_picture(Path(name), WHITE))  # framed like the pictures that it learnt from
    inputs = PREPROCESSING.inputs(torch.from_numpy(pixels)[None], INPUT_SHAPE)
    yield answer(name, HEADS, outputs_of(network, inputs))


if __name__ == "__main__":
    main(classify)
