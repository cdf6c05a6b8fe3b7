"""Which data a task keeps on a GPU. It imports no torch, so that a run can be checked before torch starts."""

from explorer.data.dataset import Dataset, Split

_LARGEST_UPLOAD = 2_000_000_000


def is_uploaded(split: Split) -> bool:
    """Whether the split is copied to the device whole, and not a batch at a time."""
    return split.inputs.nbytes < _LARGEST_UPLOAD


def uploaded_bytes(dataset: Dataset) -> int:
    """What the data takes on a GPU at most, which is while the test split is scored."""
    splits = (dataset.train, dataset.validation, dataset.test)
    return sum(split.inputs.nbytes + split.targets.nbytes for split in splits if split and is_uploaded(split))
