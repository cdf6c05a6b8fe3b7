"""Recognising a picture after it has been copied, resized or saved again."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from explorer.core.wording import plural

Signatures = NDArray[np.float16]
"""A row for each picture: its central square as a grey thumbnail. Stored weights rely on it, so it never changes.

A photo's row goes on with a second thumbnail, of its whole frame, which is what a stretched copy has in common with it.
"""

SIDE = 6
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_FARTHEST_COPY, _ROUNDING = 1.5, 0.1
"""In grey levels. Saving again moves a photo's thumbnail by under 1.2, and two handwritten ones differ by over 1.7."""
_AT_ONCE = _MOST_COMPARED = 256


def no_signatures() -> Signatures:
    """An empty array of signatures."""
    return np.empty((0, SIDE * SIDE), np.float16)


def signatures_of(pictures: NDArray[np.uint8]) -> Signatures:
    """A grey thumbnail, as one row, of each of `pictures`, which are samples × channels × height × width."""
    _, channels, height, width = pictures.shape
    rows, columns = (_triangle_filters(length, min(height, width)) for length in (height, width))
    thumbnails = [no_signatures()]
    for start in range(0, len(pictures), _AT_ONCE):
        small = rows @ pictures[start : start + _AT_ONCE].astype(np.float32) @ columns.T
        grey = np.einsum("c,ncyx->nyx", _LUMA, small) if channels == 3 else small[:, 0]
        thumbnails.append(grey.reshape(len(grey), -1).astype(np.float16))
    return np.concatenate(thumbnails)


def whole_frame_signature(picture: Image.Image) -> Signatures:
    """The signature, as one row, of an RGB picture squeezed into a square."""
    return signatures_of(np.asarray(picture.resize((64, 64), Image.Resampling.BILINEAR)).transpose(2, 0, 1)[None])


def thumbnails_in(signatures: Signatures) -> tuple[Signatures, NDArray[np.intp]]:
    """Each thumbnail as a signature of its own, and the row that it is from. A square photo's two count as one."""
    thumbnails = signatures.reshape(len(signatures), signatures.shape[1] // SIDE**2, SIDE**2)
    is_new = (thumbnails != thumbnails[:, :1]).any(axis=2)
    is_new[:, 0] = True
    return thumbnails[is_new], np.nonzero(is_new)[0]


@lru_cache
def _triangle_filters(length: int, square: int) -> NDArray[np.float32]:
    """SIDE × length weights, which shrink the middle `square` pixels of a line."""
    places = (np.arange(length) + 0.5 - (length - square) / 2) * SIDE / square
    reach = max(1, SIDE / square)
    weights = (reach - abs(places - np.arange(SIDE)[:, None] - 0.5)).clip(min=0) * (abs(places - SIDE / 2) <= SIDE / 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def distances(first: Signatures, second: Signatures) -> NDArray[np.float64]:
    """The RMS difference of each pair of rows, in grey levels."""
    return np.asarray(np.sqrt(np.square(first.astype(np.float64) - second).mean(axis=1)))


def first_copies(pictures: Signatures, among: Signatures) -> NDArray[np.intp]:
    """For each picture, the first row of `among` that is a copy of it, or len(among) if none is."""
    (ours, our_rows), (theirs, their_rows) = thumbnails_in(pictures), thumbnails_in(among)
    found = np.full(len(pictures), len(among))
    np.minimum.at(found, our_rows, np.append(their_rows, len(among))[_first_matches(ours, theirs)])
    return found


def _first_matches(pictures: Signatures, among: Signatures) -> NDArray[np.intp]:
    """The same for single thumbnails."""
    ours, theirs = pictures.astype(np.float64), among.astype(np.float64)
    tolerances = _tolerances(ours, np.concatenate([ours, theirs]))
    # Copies are equally bright, so each picture is compared with only a band of the others.
    by_brightness = theirs.mean(axis=1).argsort()
    theirs = theirs[by_brightness]
    brightness, lengths = theirs.mean(axis=1), np.square(theirs).sum(axis=1)
    found, order = np.empty(len(ours), np.intp), ours.mean(axis=1).argsort()
    for start in range(0, len(order), _AT_ONCE):
        some = ours[rows := order[start : start + _AT_ONCE]]
        band = slice(*brightness.searchsorted([some[0].mean() - _FARTHEST_COPY, some[-1].mean() + _FARTHEST_COPY]))
        limits = (SIDE * tolerances[rows]) ** 2 - np.square(some).sum(axis=1)
        is_copy = lengths[band] - 2 * some @ theirs[band].T <= limits[:, None]
        found[rows] = np.where(is_copy, by_brightness[band], len(among)).min(axis=1, initial=len(among))
    return found


def _tolerances(pictures: NDArray[np.float64], everything: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far a copy may lie. It is less for faint pictures, and in data whose pictures are all much alike."""
    others = np.unique(everything[:: len(everything) // _MOST_COMPARED + 1], axis=0)
    rank = max(len(others) // 12, min(8, len(others) // 2))
    to_similar = np.empty(len(pictures))
    for start in range(0, len(pictures), _AT_ONCE):
        some = pictures[start : start + _AT_ONCE]
        squares = np.square(some).sum(axis=1)[:, None] + np.square(others).sum(axis=1) - 2 * some @ others.T
        to_similar[start : start + _AT_ONCE] = np.sqrt(np.partition(squares, rank)[:, rank].clip(min=0)) / SIDE
    return np.asarray(np.minimum(0.3 * to_similar, 0.5 * pictures.std(axis=1)).clip(_ROUNDING, _FARTHEST_COPY))


def has_copy(pictures: Signatures, among: Signatures) -> NDArray[np.bool_]:
    """For each picture, whether `among` holds a copy of it."""
    return first_copies(pictures, among) < len(among)


def copies_note(is_copy: NDArray[np.bool_]) -> tuple[str, ...]:
    """A note on the held-out pictures that were left out as copies, if there are any."""
    count = int(is_copy.sum())
    return (f"Left out {plural(count, 'held-out picture')} with a copy among the training pictures.",) if count else ()
