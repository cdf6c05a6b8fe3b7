"""The class and split that each picture's place gives it, in the layouts that datasets usually have."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from PIL import Image

from explorer.core.errors import UserError
from explorer.core.wording import listing, plural
from explorer.data.folders import natural_order
from explorer.data.images import picture_labels
from explorer.data.images.image_folder import Photo
from explorer.data.images.split_names import UNLABELLED, are_alike, is_only_a_split, split_named
from explorer.data.splitting import TEST, TRAIN, VALIDATION

Folders = tuple[str, ...]
"""Those that a picture lies in, without the ones that have been accounted for."""
_WHOLE_DATASET = re.compile(r"(?i)(.*[ _-])?data[ _-]?sets?([ _-].*)?|data|images|pictures|photos")
_EXTRAS = re.compile(r"(?i)(sample|example|preview|thumbnail|screenshot|figure|plot|asset|doc|demo)s?([ _-]images)?")


class Layout(NamedTuple):
    """The pictures of a folder with their classes, and what was left out."""

    photos: list[Photo]
    """Each has a label, or none has."""
    notes: list[str]
    skipped: list[str]


def classes_of(photos: Iterable[Photo]) -> tuple[str, ...]:
    """The pictures' different labels, in natural order."""
    return tuple(sorted({each.label for each in photos}, key=lambda label: (natural_order(label), label)))


def layout_of(name: str, files: list[Photo], fewest_classes: int = 2) -> Layout:
    """The images with their classes and splits. Raises if there are too few classes; with 0, it can do without."""
    suffixes = {"", *(suffix for suffix, kind in Image.registered_extensions().items() if kind in Image.OPEN)}
    pictures = [each for each in files if each.suffix in suffixes]
    others = [each for each in files if each.suffix not in suffixes]
    notes: list[str] = []
    places = _without_nested_copies({each: each.place[:-1] for each in pictures}, notes)
    places, skipped = _with_splits(name, _without_extras(name, places, notes))
    try:
        photos, tables = _labelled(places, others, notes)
    except UserError:
        if fewest_classes:
            raise
        photos, tables = list(places), []
    skipped += [f"{each.name} is not a picture." for each in others if each not in tables]
    if fewest_classes == 1 and not any(each.label for each in photos):  # its folder was taken for a wrapper
        photos = [each._replace(label=each.place[-2]) if each.place[1:] else each for each in photos]
    classes = classes_of(each for each in photos if each.label and _trains(each))
    if not fewest_classes and len(classes) < 2:
        whole = [each._replace(label="", split=None if each.split == UNLABELLED else each.split) for each in photos]
        return Layout(whole, notes, skipped)
    skipped += [f"{each.name} has no class." for each in photos if not each.label and _trains(each)]
    if len(classes) < fewest_classes:
        raise UserError(
            f"{name} needs a sub-folder of pictures for each class, and at least two classes. "
            "The classes can also be in a table beside the pictures, or in names such as cat.1.jpg."
        )
    return Layout(_of_known_classes(photos, classes, notes), notes, skipped)


def _trains(photo: Photo) -> bool:
    return photo.split in (None, TRAIN)


def _unwrapped(places: dict[Photo, Folders]) -> dict[Photo, Folders]:
    """Without the folders that only wrap everything, as in most zips."""
    while len({folders[0] for folders in places.values() if folders}) == 1:
        places = {photo: folders[1:] for photo, folders in places.items()}
    return places


def _without_nested_copies(places: dict[Photo, Folders], notes: list[str]) -> dict[Photo, Folders]:
    """Many downloads hold a second copy of themselves, which would pass for a class."""
    places = _unwrapped(places)
    files = {(*folders, photo.place[-1], photo.size) for photo, folders in places.items()}
    repeated: dict[str, list[bool]] = defaultdict(list)
    for photo, folders in places.items():
        if folders:
            inner = ((*folders[depth:], photo.place[-1], photo.size) for depth in range(1, len(folders)))
            repeated[folders[0]].append(any(each in files and each[0] != folders[0] for each in inner))
    copies = [top for top, found in repeated.items() if sum(found) > 0.9 * len(found) and split_named(top) is None]
    notes += [f"Left out {top}, which is a copy of the folders beside it." for top in copies]
    return _unwrapped({photo: folders for photo, folders in places.items() if not folders or folders[0] not in copies})


def _without_extras(name: str, places: dict[Photo, Folders], notes: list[str]) -> dict[Photo, Folders]:
    """A few pictures beside the folder that holds the classes, such as previews, would make two classes of the two."""
    sizes = Counter(folders[0] for folders in places.values() if folders)
    if len(sizes) < 2 or any(split_named(top) is not None for top in sizes):
        return places
    main, *others = (top for top, _ in sizes.most_common())
    inside = _unwrapped({photo: folders for photo, folders in places.items() if folders[:1] == (main,)})
    if len({folders[0] for folders in inside.values() if folders}) < 2 or sizes[main] < 0.75 * sizes.total():
        return places
    if _WHOLE_DATASET.fullmatch(main) or all(map(_EXTRAS.fullmatch, others)):
        notes.append(f"Left out {listing(others)}, since the classes are in {main}.")
        return inside
    if all(sizes[top] < 3 for top in others):
        raise UserError(
            f"In {name}, the classes could be the folders in {main}, or {main} itself beside {listing(others)}. "
            f"For the first, choose {main}. For the second, give each class at least 3 pictures."
        )
    return places


def _with_splits(name: str, places: dict[Photo, Folders]) -> tuple[dict[Photo, Folders], list[str]]:
    """Also gives a sentence for each folder that is left out."""
    inner = {folders[1:2] for folders in places.values() if folders}
    if len(inner) > 1 and all(each and is_only_a_split(each[0]) for each in inner):  # as in cats/train, cats/test
        places = {photo: (*folders[1:2], *folders[:1], *folders[2:]) for photo, folders in places.items()}
    tops: dict[Folders, dict[Photo, Folders]] = defaultdict(dict)
    for photo, folders in places.items():
        tops[folders[:1]][photo] = folders[1:]
    inside = {top[0]: _unwrapped_split(each, top[0]) for top, each in tops.items() if top}
    if not _are_splits(name, {top: any(each.values()) for top, each in inside.items()}):
        return places, []
    splits = {top: split_named(top) for top in inside}
    skipped = [f"{each.name} is in no split's folder." for each in tops.get((), {})]
    skipped += [f"{top} is not named as a split." for top, split in splits.items() if split is None]
    return {
        photo._replace(split=split): folders
        for top, split in splits.items()
        if split is not None
        for photo, folders in inside[top].items()
    }, skipped


def _unwrapped_split(places: dict[Photo, Folders], top: str) -> dict[Photo, Folders]:
    """Without a doubled folder, as in train/train/cats. One that holds pictures may be a test's only class."""
    while len(tops := {folders[:1] for folders in places.values()}) == 1 and (only := tops.pop()):
        if only[0] != top and all(len(folders) == 1 for folders in places.values()):
            break
        places = {photo: folders[1:] for photo, folders in places.items()}
    return places


def _are_splits(name: str, has_folders: dict[str, bool]) -> bool:
    """Whether the top folders are splits rather than classes, one of which may be called train."""
    named = [top for top in has_folders if split_named(top) is not None]
    training = [top for top in named if split_named(top) == TRAIN]
    if not training:
        if len(named) == len(has_folders) > 1 and are_alike(named):
            raise UserError(f"{name} has {listing(named)}, but no folder to train on.")
        return False
    has_classes = any(has_folders[top] for top in training)
    if len(named) > len(training):
        return has_classes or any(are_alike([training[0], top]) for top in named if top not in training)
    others = [top for top in has_folders if top not in training]
    if not has_classes or sum(map(has_folders.__getitem__, others)) > 1 or not is_only_a_split(training[0]):
        return False
    if others and (len(others) > 1 or has_folders[others[0]]):
        raise UserError(
            f"In {name}, {training[0]} could be the training split, or a class beside {listing(others)}. "
            f"For a split, choose {training[0]} itself, or call its test folder test. For a class, rename it."
        )
    return True


def _labelled(places: dict[Photo, Folders], others: list[Photo], notes: list[str]) -> tuple[list[Photo], list[Photo]]:
    """By their folders, else by a table, else by their names. Also gives the tables that were used."""
    by_folder = [photo._replace(label=folders[0] if folders else "") for photo, folders in places.items()]
    classes = classes_of(each for each in by_folder if each.label and _trains(each))
    are_batches = len({re.sub(r"\d+", "", each) for each in classes}) == 1  # such as images_part_1
    if len(classes) > 1 and not (are_batches and re.search(r"(?i)part|batch|image|fold|chunk", classes[0])):
        return picture_labels.with_splits(by_folder, others, notes)
    photos, tables = picture_labels.from_tables(list(places), others, notes)
    if tables:
        return photos, tables
    if len(classes) < 2 and (named := picture_labels.from_names(photos)):
        notes.append("The classes come from the files' names.")
        return named, []
    return by_folder, []


def _of_known_classes(photos: list[Photo], classes: tuple[str, ...], notes: list[str]) -> list[Photo]:
    """A held-out folder may spell a class in another case, as long as only one class fits."""
    spellings = Counter(each.casefold() for each in classes)
    known = {each.casefold(): each for each in classes if spellings[each.casefold()] == 1} | {c: c for c in classes}
    kept, unlabelled, strangers = [], 0, []
    for photo in photos:
        label = known.get(photo.label) or known.get(photo.label.casefold())
        if label and photo.split != UNLABELLED:
            kept.append(photo._replace(label=label))
        elif photo.label and photo.split in (VALIDATION, TEST):
            strangers.append(photo)
        elif not _trains(photo):
            unlabelled += 1
    if unlabelled:
        notes.append(f"Left out {plural(unlabelled, 'unlabelled picture')}.")
    if strangers:
        names = listing(classes_of(strangers))
        notes.append(f"Left out {plural(len(strangers), 'held-out picture')} of {names}, with nothing to train on.")
    return kept
