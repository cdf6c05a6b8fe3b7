"""Splitting pictures so that copies, and neighbouring frames of a video, stay together."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from explorer.core.wording import plural
from explorer.data.dataset import Keys, require_samples
from explorer.data.images.image_folder import Photo
from explorer.data.images.signatures import Signatures, copies_note, distances, first_copies, has_copy
from explorer.data.splitting import HELD_OUT_SHARE, TEST, TRAIN, VALIDATION, Rows, splits_of

LEFT_OUT = -1
_FEWEST_FRAMES, _SHORTEST_CLIP, _GAP = 10, 3, 3
_LONGEST_CLIP = 0.25
"""Of its class. One that is longer is split by time, since it would be too much to hold out whole."""
_VIDEO, _BURST, _CUT = 0.5, 0.3, 0.8
"""Shares of the usual distance between a folder's pictures. In a video, the usual step to the next picture is under
the first. A step under the second joins two pictures of any folder, and one over the third ends a video's clip."""
_SCENE = 0.65
"""Of the usual distance within a class. A small sub-folder whose usual step is shorter shows one scene."""
_NUMBERED_VIDEO = r"(?<![a-z])(?:video|vid|clip|movie|film|sequence|seq|take)[ ._-]*\d+"
_VIDEO_FOLDER = re.compile(rf"(?i){_NUMBERED_VIDEO}|[._](?:mp4|mov|avi|mkv|webm)$")
_ORIGIN = re.compile(
    rf"""(?ix) (.+[._](?:mp4|mov|avi|mkv|webm))[ ._-]  # film_mp4-12.jpg
    | (.*\d)[ ._-]*frame[ ._-]*\d  # clip3_frame12.png
    | (.*{_NUMBERED_VIDEO})[ ._(-]+[a-z_]*\d  # video7_0012.png
    | .*\d[ ._-]*({_NUMBERED_VIDEO})  # 0012_video7.png
    | (.+)\.rf\.  # photo_jpg.rf.1a2b.jpg
    | .*frame[ ._-]*\d+[ _-]+([a-z _-]*\d+)  # frame12_cam3.png
    """
)
"""The part of a name that tells which video a frame is from, or which photo Roboflow made a variant of."""


def split_pictures(
    photos: list[Photo], targets: NDArray[np.int64], signatures: Signatures, keys: Keys, notes: list[str]
) -> NDArray[np.intp]:
    """Each picture's split, or LEFT_OUT. What its folders leave open is cut from the training pictures."""
    require_samples(len(photos))
    splits = np.array([each.split or TRAIN for each in photos])
    if VALIDATION not in splits:
        free = splits == TRAIN
        some = list(compress(photos, free))
        splits[free] = _cut(some, targets[free], signatures[free], keys[free], with_test=TEST not in splits)
    if gaps := int(np.sum(splits == LEFT_OUT)):
        notes.append(f"Video frames are split by time, without the {plural(gaps, 'frame')} before the borders.")
    splits[targets < 0] = LEFT_OUT
    # Validation picks the weights, so a test picture may not be a copy of one of those either.
    copies = np.zeros(len(splits), bool)
    for held_out, earlier in ((VALIDATION, [TRAIN]), (TEST, [TRAIN, VALIDATION])):
        copies[splits == held_out] = has_copy(signatures[splits == held_out], signatures[np.isin(splits, earlier)])
    splits[copies] = LEFT_OUT
    notes += copies_note(copies)
    return splits


def _cut(photos: list[Photo], targets: NDArray[np.int64], signatures: Signatures, keys: Keys, with_test: bool) -> Rows:
    """A group of copies, or a clip, goes where the key of its leader falls. A long take is cut by time."""
    leaders, takes = _originals(signatures, keys, np.array([each.size for each in photos])), []
    origins = list(map(origin_of, photos))
    for rows in _grouped(origins):
        if len(rows) <= _LONGEST_CLIP * len(photos):
            _join(leaders, rows)
    for rows in _grouped(targets.tolist()):
        for scene in _scenes([photos[row] for row in rows], signatures[rows]):
            _join(leaders, rows[scene])
    for rows in _grouped((each.label, each.place[:-1]) for each in photos):
        rows = np.concatenate([rows[each] for each in _grouped(origins[row] or row for row in rows.tolist())])
        frames = rows[np.sort(np.unique(keys[rows], return_index=True)[1])]
        clips = _clips(frames, signatures)
        if max(map(len, clips)) > max(_FEWEST_FRAMES, _LONGEST_CLIP * np.sum(targets == targets[rows[0]])):
            takes.append((rows, clips))
            continue
        for clip in clips:
            if len(clip) >= _SHORTEST_CLIP:
                _join(leaders, clip)
    splits = splits_of(keys[_roots(leaders)], targets, with_test)
    for rows, clips in takes:
        by_key = dict(zip(keys[np.concatenate(clips)].tolist(), _by_time(clips).tolist(), strict=True))
        splits[rows] = [by_key[key] for key in keys[rows].tolist()]
    splits[~np.isin(targets, targets[splits == TRAIN])] = TRAIN
    return splits if with_test else np.minimum(splits, VALIDATION)


def origin_of(photo: Photo) -> str | None:
    """The video or photo that a picture comes from, if its name or its sub-folder's says so."""
    if found := _ORIGIN.match(photo.place[-1]):
        return found[found.lastindex or 0]
    if photo.place[1:] and photo.place[-2] != photo.label and _VIDEO_FOLDER.search(photo.place[-2]):
        return "/".join(photo.place[:-1])
    return None


def _scenes(photos: list[Photo], signatures: Signatures) -> list[Rows]:
    """The small sub-folders of a class whose pictures resemble each other far more than they do the rest."""
    # Unrelated photos may share their lighting, as in a folder called night.
    centred = signatures - signatures.mean(axis=1, keepdims=True, dtype=np.float32)
    shapes = (centred / (centred.std(axis=1, keepdims=True) + 1)).astype(np.float16)
    usual = np.median(distances(shapes, np.roll(shapes, len(shapes) // 2, axis=0)))
    longest = min(len(photos) - 1, max(_FEWEST_FRAMES, _LONGEST_CLIP * len(photos)))
    return [
        rows
        for rows in _grouped(each.place[:-1] for each in photos)
        if 1 < len(rows) <= longest and np.median(distances(shapes[rows[:-1]], shapes[rows[1:]])) < _SCENE * usual
    ]


def _grouped(values: Iterable[Hashable | None]) -> list[Rows]:
    """The rows of each value but None."""
    rows = defaultdict(list)
    for row, value in enumerate(values):
        rows[value].append(row)
    return [np.array(each) for value, each in rows.items() if value is not None]


def _originals(signatures: Signatures, keys: Keys, sizes: NDArray[np.integer]) -> Rows:
    """For each picture, its copy with the largest file, which is the likeliest to have been there first."""
    largest_first = np.lexsort((keys, -sizes))
    return _roots(largest_first[first_copies(signatures, signatures[largest_first])])


def _join(leaders: Rows, clip: Rows) -> None:
    """The frames, and their copies, follow the first."""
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
