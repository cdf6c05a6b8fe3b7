"""A running text as passages, by which its repeats and the parts that weights have seen are found."""

import re
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.data.dataset import Keys
from explorer.data.splitting import keys_of

_PASSAGE = re.compile(r"[^\n.!?。]*+[\n.!?。]*+\s*+")
_SHORT_PASSAGE, _LONG_PASSAGE, _HASHED = 24, 400, 12
_FEWEST_FRESH = 100


class Passages(NamedTuple):
    """A text's lines and sentences, each with its key and length."""

    texts: list[str]
    keys: Keys
    lengths: NDArray[np.intp]

    def text(self, chosen: NDArray[np.bool_]) -> str:
        return "".join(compress(self.texts, chosen.tolist()))

    def copies(self, is_known: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Those of the known ones that count as copies.

        One that is much shorter than most, such as a speaker's name, recurs in any text. It counts only between two
        known ones.
        """
        typical = np.average(self.lengths, weights=self.lengths)
        beside = np.pad(is_known, 1, constant_values=True)
        return is_known & ((self.lengths > min(_SHORT_PASSAGE, typical / 2)) | (beside[:-2] & beside[2:]))


def passages_of(text: str) -> Passages:
    """A text's lines and sentences.

    Where each ends depends only on the characters there, so an edit moves no others.
    """
    texts = [piece for each in _PASSAGE.findall(text) if each for piece in _pieces(each)]
    return Passages(texts, keys_of(texts), np.fromiter(map(len, texts), np.intp))


def held_out_end(passages: Passages) -> tuple[NDArray[np.bool_], NDArray[np.bool_]] | None:
    """Which passages train, and which validate: the last tenth of the text, not counting copies.

    A copy trains if its original does, and is left out otherwise. None if there is too little besides copies.
    """
    _, firsts, inverse = np.unique(passages.keys, return_index=True, return_inverse=True)
    places = np.arange(len(passages.keys))
    is_copy = passages.copies(firsts[inverse] < places)
    originals = np.where(is_copy, firsts[inverse], places)
    fresh = np.cumsum(passages.lengths * ~is_copy)
    boundary = min(np.searchsorted(fresh, 0.9 * fresh[-1]) + 1, np.flatnonzero(~is_copy)[-1])
    if fresh[-1] < _FEWEST_FRESH or not boundary or not fresh[-1] / 2 <= fresh[boundary - 1] < fresh[-1] - 1:
        return None
    return originals < boundary, (places >= boundary) & ~is_copy


def _pieces(passage: str) -> list[str]:
    """A long one is cut wherever a hash of the last characters says so, which is every 64 or so."""
    if len(passage) <= _LONG_PASSAGE:
        return [passage]
    points = np.frombuffer(passage.encode("utf-32-le", "surrogatepass"), np.uint32)
    hashes = np.zeros(len(points) - _HASHED, np.uint32)
    for start in range(_HASHED):
        hashes += points[start : start - _HASHED]
        hashes *= np.uint32(0x9E3779B1)
    cuts = np.flatnonzero(hashes < 2**32 // 64) + _HASHED
    return [passage[start:end] for start, end in pairwise([0, *cuts.tolist(), len(passage)])]
