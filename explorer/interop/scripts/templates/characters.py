"""What the prediction scripts for text share."""

import sys

from explorer.data.text.characters import as_sentence, encode, known_part
from explorer.interop.scripts.templates.given import VOCABULARY


def numbers_of(text: str) -> list[int]:
    known, remark = known_part(text, VOCABULARY)
    if remark:
        print(remark, file=sys.stderr)
    return [int(number) for number in encode(known, VOCABULARY)]


def sentence_of(text: str) -> list[int]:
    return numbers_of(as_sentence(text, VOCABULARY))
