"""Translates each sentence, taking the likeliest character at every step.

python predict.py "A SENTENCE"... [--json]
"""

from collections.abc import Iterator

import torch
from torch import nn

from explorer.core.errors import UserError
from explorer.data.text.characters import decode
from explorer.interop.scripts.characters import VOCABULARY, sentence_of
from explorer.interop.scripts.config import CONFIG
from explorer.interop.scripts.predicting import Answer, main

DECODER_INPUT = CONFIG["decoder_input"]
"""The place, among the network's two inputs, of the one that takes the answer so far."""
(SENTENCE_LENGTH,), (ANSWER_LENGTH,) = CONFIG["input_shapes"][1 - DECODER_INPUT], CONFIG["input_shapes"][DECODER_INPUT]
"""The longest of each, with its end mark."""


def translate(network: nn.Module, sentence: str) -> Iterator[Answer]:
    """The sentence's translation, by greedy decoding."""
    source, written = sentence_of(sentence), [0]  # 0 starts an answer, and ends it
    if not 0 < len(source) < SENTENCE_LENGTH:
        raise UserError(f"The network reads sentences of 1 to {SENTENCE_LENGTH - 1} characters, not {len(source)}.")
    while len(written) < ANSWER_LENGTH and all(written[1:]):
        inputs = [torch.tensor([[*source, 0]])]
        inputs.insert(DECODER_INPUT, torch.tensor([written]))
        logits = network(*inputs)  # 1 x steps x vocabulary
        written.append(int(logits[0, -1].argmax()))
    text = decode(written[1:], VOCABULARY)
    yield {"input": sentence, "translation": text}, text


if __name__ == "__main__":
    main(translate, __doc__)
