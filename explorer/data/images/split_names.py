"""Recognising folders and tables that are named after a split, such as train, TestData or seg_val."""

import re
from collections.abc import Collection

from explorer.data.splitting import TEST, TRAIN, VALIDATION

UNLABELLED = 3
_SPLITS = {
    **dict.fromkeys(("train", "training", "trainval"), TRAIN),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing", "tests", "eval", "evaluation", "holdout"), TEST),
    **dict.fromkeys(("pred", "predict", "prediction", "predictions", "unlabeled", "unlabelled"), UNLABELLED),
}
_FILLERS = ("set", "data", "dataset", "images", "image", "imgs", "img", "pictures", "photos", "files", "split", "v")
_RUN_TOGETHER = re.compile(rf"({'|'.join(_SPLITS)})({'|'.join(_FILLERS)})")


def split_named(name: str) -> int | None:
    """The split that a word of this name stands for, if any does."""
    return next((_SPLITS[word] for word in _words(name) if word in _SPLITS), None)


def are_alike(names: Collection[str]) -> bool:
    """Whether they differ only in their split, as seg_train and seg_test do, and train and test_tube do not."""
    return len({frozenset(_words(name)).difference(_SPLITS, _FILLERS) for name in names}) == 1


def is_only_a_split(name: str) -> bool:
    """Whether the name says which split it is and nothing more."""
    return split_named(name) is not None and are_alike([name, "train"])


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+", _RUN_TOGETHER.sub(r"\1 \2", spaced))
