"""Names the class of each message. A text file holds one on each line, and a sheet in its column of text.

python predict.py "A MESSAGE" FILE... [--json]
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import nn

from explorer.data.text.text_columns import read_messages
from explorer.interop.scripts.characters import sentence_of
from explorer.interop.scripts.config import INPUT_SHAPE, SCHEMA, outputs_of
from explorer.interop.scripts.predicting import Answer, answer, main
from explorer.tasks.text_classification.padding import right_aligned

COLUMN = SCHEMA["columns"][0]["name"] if SCHEMA["columns"] else ""


def classify(network: nn.Module, given: str) -> Iterator[Answer]:
    """The prediction for the given message, or for each message in the file that it names."""
    is_file = os.path.isfile(given)  # noqa: PTH113
    messages, notes = read_messages(Path(given), COLUMN) if is_file else ([given], ())
    if notes:
        print(*notes, file=sys.stderr)
    for message in messages:
        inputs = right_aligned(torch.tensor([sentence_of(message)]), INPUT_SHAPE[0])
        yield answer(message, outputs_of(network, inputs))


if __name__ == "__main__":
    main(classify, __doc__)
