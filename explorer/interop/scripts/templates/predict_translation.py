"""Translates each sentence, taking the likeliest character at every step.

python predict.py "A SENTENCE"... [--json]
"""

from collections.abc import Iterator

import torch
from torch import nn

from explorer.core.errors import UserError
from explorer.data.text.characters import decode
from explorer.interop.scripts.templates.answering import Answer, main
from explorer.interop.scripts.templates.characters import sentence_of
from explorer.interop.scripts.templates.given import ANSWER_COMES_FIRST, LENGTHS, VOCABULARY


def translate(network: nn.Module, sentence: str) -> Iterator[Answer]:
    source, written = sentence_of(sentence), [0]  # 0 starts an answer, and ends it
    if not 0 < len(source) < LENGTHS[0]:
        raise UserError(f"The network has learnt sentences of 1 to {LENGTHS[0] - 1} characters, not {len(source)}.")
    while len(written) < LENGTHS[1] and all(written[1:]):
        inputs = torch.tensor([[*source, 0]]), torch.tensor([written])
        scores = network(*(reversed(inputs) if ANSWER_COMES_FIRST else inputs))  # 1 x steps x vocabulary
        written.append(int(scores[0, -1].argmax()))
    text = decode(written[1:], VOCABULARY)
    yield {"input": sentence, "translation": text}, text


if __name__ == "__main__":
    main(translate)
