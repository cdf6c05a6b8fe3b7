"""What the prediction scripts for text share."""

import sys

from explorer.data.text.characters import as_sentence, encode, known_part
from explorer.interop.scripts.config import SCHEMA

VOCABULARY: str = SCHEMA["vocabulary"]


def numbers_of(text: str) -> list[int]:
    """The numbers of a text's characters. Those that the network has never seen are named and dropped."""
    known, remark = known_part(text, VOCABULARY)
    if remark:
        print(remark, file=sys.stderr)
    return [int(number) for number in encode(known, VOCABULARY)]


def sentence_of(text: str) -> list[int]:
    """The numbers of a sentence or message, written as those in training were."""
    return numbers_of(as_sentence(text, VOCABULARY))
