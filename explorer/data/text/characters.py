"""Text as numbers, one for each character, and back."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import UserError
from explorer.core.wording import listing

END = "\0"
"""Number 0 where there are whole sentences: it starts an answer, ends a sentence and fills up a short one."""
MOST_CHARACTERS = 20_000
Numbers = NDArray[np.int16]


def vocabulary_of(text: str) -> str:
    """The text's different characters in code point order. It refuses too many."""
    found = np.zeros(sys.maxunicode + 1, bool)
    found[_code_points(text)] = True
    if found.sum() > MOST_CHARACTERS:
        raise UserError(f"The text has {found.sum():,} different characters; the limit is {MOST_CHARACTERS:,}.")
    return "".join(map(chr, np.flatnonzero(found)))


def encode(text: str, vocabulary: str) -> Numbers:
    """Each character's place in the vocabulary, which must hold them all."""
    points = _code_points(vocabulary)
    table = np.zeros(points.max() + 1, np.int16)
    table[points] = np.arange(len(points))
    return table[_code_points(text)]


def encode_rows(texts: Sequence[str], vocabulary: str, length: int) -> Numbers:
    """The texts encoded as rows, each cut to that length or padded at its end."""
    return encode("".join(text[:length].ljust(length, END) for text in texts), vocabulary).reshape(-1, length)


def decode(numbers: Iterable[Any], vocabulary: str) -> str:
    """The text that these places in the vocabulary spell, up to the first END."""
    return "".join(vocabulary[number] for number in numbers).partition(END)[0]


def opening(vocabulary: str) -> list[int]:
    """What stands in for an empty prompt: the start of a line, or else of a word."""
    return [next((vocabulary.index(each) for each in "\n " if each in vocabulary), 0)]


def normalised(text: str) -> str:
    """The text in NFC, so that an accented letter is one character however it was typed."""
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    """The text trimmed, with each run of white space as one space."""
    return " ".join(text.split())


def as_sentence(text: str, vocabulary: str) -> str:
    """The text on one line, and in lower case for a network that knows no capitals."""
    return one_line(text.lower() if vocabulary.islower() else text)


def known_part(text: str, vocabulary: str) -> tuple[str, str]:
    """The text without the characters that the network has never seen, and a sentence that names those."""
    text = normalised(text).replace("\r\n", "\n")
    unknown = set(text) - set(vocabulary.removeprefix(END))
    names = listing([f"“{shown(each)}”" for each in sorted(unknown)], most=12)
    remark = f"Dropped {names}, which the network has never seen." if unknown else ""
    return text.translate(dict.fromkeys(map(ord, unknown))) if unknown else text, remark


def shown(character: str) -> str:
    """The character, or a visible stand-in if it leaves no mark."""
    marks = {" ": "␣", "\n": "↵", "\t": "⇥", END: "end"}
    return marks.get(character) or (character if character.isprintable() else f"U+{ord(character):04X}")


def glyph(character: str) -> str:
    """The character as `shown` gives it, or a dot if that takes more than one mark."""
    return shown(character) if len(shown(character)) == 1 else "•"


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
