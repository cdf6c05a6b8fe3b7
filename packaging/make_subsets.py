"""Cuts the bundled subsets from the full datasets.

Usage: python packaging/make_subsets.py MNIST_FOLDER FASHION_MNIST_FOLDER

Each folder holds the four original IDX files. A subset is the first samples of each class, in their order.
"""

import gzip
import sys
from pathlib import Path

import numpy as np

from explorer.data.images import idx
from explorer.data.sources import SOURCES

PER_CLASS = {"train": 1200, "t10k": 200}


def cut(full: Path, subset: Path) -> None:
    subset.mkdir(parents=True, exist_ok=True)
    for (part, count), split in zip(PER_CLASS.items(), idx.read_folder(full), strict=True):
        kept = np.sort(np.concatenate([np.flatnonzero(split.targets == label)[:count] for label in range(10)]))
        contents = {"images-idx3": split.inputs[kept, 0], "labels-idx1": split.targets[kept].astype(np.uint8)}
        for name, values in contents.items():
            (subset / f"{part}-{name}-ubyte.gz").write_bytes(gzip.compress(idx.encode(values), mtime=0))


if __name__ == "__main__":
    for name, folder in zip(("mnist", "fashion-mnist"), sys.argv[1:], strict=True):
        cut(Path(folder), SOURCES[name].folder)
