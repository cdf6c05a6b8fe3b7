"""The binary archive of CIFAR-10. Its other form is a pickle, which we never open."""

import tarfile
from pathlib import Path

import numpy as np

from explorer.data.dataset import Split

ARCHIVE = "cifar-10-binary.tar.gz"
SHAPE = (3, 32, 32)
_RECORD = np.dtype([("label", np.uint8), ("image", np.uint8, SHAPE)])


def read_folder(folder: Path) -> tuple[Split, Split]:
    """The training and test splits of the CIFAR archive in this folder."""
    batches = {}
    with tarfile.open(folder / ARCHIVE) as archive:
        for member in archive:
            if member.name.endswith(".bin") and (file := archive.extractfile(member)):
                batches[Path(member.name).stem] = np.frombuffer(file.read(), _RECORD)
    test = batches.pop("test_batch")
    train = np.concatenate([batches[name] for name in sorted(batches)])
    return Split(train["image"], train["label"].astype(np.int64)), Split(test["image"], test["label"].astype(np.int64))
