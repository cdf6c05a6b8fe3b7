"""Splitting pictures so that copies, and neighbouring frames of a video, stay together."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from explorer.data.dataset import Keys
from explorer.data.signatures import Signatures, distances, first_copies
from explorer.data.splitting import HELD_OUT_SHARE, TEST, TRAIN, VALIDATION, Rows, splits_of

LEFT_OUT = -1
_FEWEST_FRAMES, _SHORTEST_CLIP, _GAP = 10, 3, 3
_LONGEST_CLIP = 0.25
"""Of its folder. One that is longer is split by time, since it would be too much to hold out whole."""
_VIDEO, _BURST, _CUT = 0.5, 0.3, 0.8
"""Shares of the usual distance between a folder's pictures. In a video, the usual step to the next picture is under
the first. A step under the second joins two pictures of any folder, and one over the third ends a video's clip."""


def split_pictures(
    signatures: Signatures,
    keys: Keys,
    sizes: NDArray[np.integer],
    classes: NDArray[np.integer],
    folders: Sequence[Rows],
    with_test: bool,
) -> NDArray[np.intp]:
    """Each picture's split, or LEFT_OUT. `folders` list their pictures in the order of their names."""
    leaders, takes = _originals(signatures, keys, sizes), []
    for rows in folders:
        frames = rows[np.sort(np.unique(keys[rows], return_index=True)[1])]
        clips = _clips(frames, signatures)
        if len(frames) >= _FEWEST_FRAMES and max(map(len, clips)) > max(_FEWEST_FRAMES, _LONGEST_CLIP * len(frames)):
            takes.append((rows, clips))
            continue
        for clip in clips:
            _join(leaders, clip)
    leaders = _roots(leaders)
    splits = splits_of(keys[leaders], classes, with_test)
    for rows, clips in takes:
        by_key = dict(zip(keys[np.concatenate(clips)].tolist(), _by_time(clips).tolist(), strict=True))
        splits[rows] = [by_key[key] for key in keys[rows].tolist()]
    splits[~np.isin(classes, classes[splits == TRAIN])] = TRAIN
    if not with_test:
        splits[splits == TEST] = VALIDATION
    return splits


def _originals(signatures: Signatures, keys: Keys, sizes: NDArray[np.integer]) -> Rows:
    """For each picture, its copy with the largest file, which is the likeliest to have been there first."""
    largest_first = np.lexsort((keys, -sizes))
    return _roots(largest_first[first_copies(signatures, signatures[largest_first])])


def _join(leaders: Rows, clip: Rows) -> None:
    """The frames, and their copies, follow the first."""
    if len(clip) >= _SHORTEST_CLIP:
        roots = clip
        while (leaders[roots] != roots).any():
            roots = leaders[roots]
        leaders[roots] = roots[0]


def _roots(leaders: Rows) -> Rows:
    while (leaders[leaders] != leaders).any():
        leaders = leaders[leaders]
    return leaders


def _clips(frames: Rows, signatures: Signatures) -> list[Rows]:
    """Runs of pictures that each look much like the one before. Unrelated pictures are runs of one."""
    if len(frames) < _FEWEST_FRAMES:
        return np.split(frames, len(frames))
    own = signatures[frames]
    steps = distances(own[:-1], own[1:])
    usual = np.median(distances(own, np.roll(own, len(own) // 2, axis=0)))
    is_video = np.median(steps) < _VIDEO * usual
    return np.split(frames, np.flatnonzero(steps >= usual * (_CUT if is_video else _BURST)) + 1)


def _by_time(clips: list[Rows]) -> NDArray[np.intp]:
    """The start trains and the end tests. A few frames before each border belong to neither side."""
    ends = np.cumsum(list(map(len, clips)))
    held_out = round(HELD_OUT_SHARE * ends[-1])
    borders = [0, ends[-1] - 2 * held_out, ends[-1] - held_out, ends[-1]]
    splits = np.empty(ends[-1], np.intp)
    for split, (start, end) in zip((TRAIN, VALIDATION, TEST), pairwise(borders), strict=True):
        splits[start:end] = split
    splits[borders[1] - min(_GAP, held_out) : borders[1]] = LEFT_OUT
    # Among several clips, one that has begun to train is not scored on.
    trained = ends[ends.searchsorted(borders[1])]
    if trained < borders[2] or (len(clips) > 2 and trained < ends[-1]):
        splits[borders[1] - min(_GAP, held_out) : trained] = TRAIN
    return splits
