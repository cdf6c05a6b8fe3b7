"""The datasets that have a name, and loading any dataset."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from explorer import paths
from explorer.data import cifar, idx
from explorer.data.dataset import NO_DATA, RECORDED, DataChoice, Dataset, Split, hold_out
from explorer.data.download import Remote, missing
from explorer.data.framing import framing_of
from explorer.errors import UserError
from explorer.layers.analysis import Shape
from explorer.wording import listing


def _with_parity(numbers: Iterable[int]) -> dict[str, str]:
    return {str(number): "odd" if number % 2 else "even" for number in numbers}


# Each class, and the group that it belongs to
_DIGITS = _with_parity(range(10))
_CLOTHES = {
    name: "footwear" if name in ("sandal", "sneaker", "ankle boot") else "bag" if name == "bag" else "clothing"
    for name in ("T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot")
}
_THINGS = {
    name: "vehicle" if name in ("airplane", "automobile", "ship", "truck") else "animal"
    for name in ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")
}


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    title: str
    classes: dict[str, str]
    remotes: tuple[Remote, ...] = ()
    """Empty for a dataset that is bundled."""
    shape: Shape = (1, 28, 28)
    read: Callable[[Path], tuple[Split, Split | None]] = idx.read_folder

    @property
    def choice(self) -> DataChoice:
        return DataChoice(self.name, tuple(self.classes), self.shape, tuple(self.classes.values()))

    @property
    def folder(self) -> Path:
        return (paths.downloads() if self.remotes else paths.ASSETS) / "data" / self.name

    @property
    def bytes_to_fetch(self) -> int:
        return sum(remote.size for remote in missing(self.remotes, self.folder))


def _idx_files(site: str, *sizes_and_checksums: tuple[int, str]) -> tuple[Remote, ...]:
    names = [f"{part}-{content}-ubyte.gz" for part in ("train", "t10k") for content in ("images-idx3", "labels-idx1")]
    return tuple(Remote(f"{site}/{name}", *facts) for name, facts in zip(names, sizes_and_checksums, strict=True))


_MNIST_FILES = _idx_files(
    "https://storage.googleapis.com/cvdf-datasets/mnist",
    (9_912_422, "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
    (28_881, "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
    (1_648_877, "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
    (4_542, "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
)
_FASHION_FILES = _idx_files(
    "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion",
    (26_421_880, "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"),
    (29_515, "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"),
    (4_422_102, "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"),
    (5_148, "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"),
)
_CIFAR_FILE = Remote(
    f"https://www.cs.toronto.edu/~kriz/{cifar.ARCHIVE}",
    170_052_171,
    "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
)

_OTHER_TITLES = {NO_DATA: "None chosen", RECORDED: "My recordings"}
NO_DATA_CHOSEN = "This network comes without data. Choose some to train it on."

SOURCES = {
    source.name: source
    for source in (
        Source("mnist", "MNIST digits", _DIGITS),
        Source("fashion-mnist", "Fashion-MNIST", _CLOTHES),
        Source("mnist-full", "MNIST digits, full", _DIGITS, _MNIST_FILES),
        Source("fashion-mnist-full", "Fashion-MNIST, full", _CLOTHES, _FASHION_FILES),
        Source("cifar10", "CIFAR-10 photos", _THINGS, (_CIFAR_FILE,), cifar.SHAPE, cifar.read_folder),
    )
}


def title_of(source: str) -> str:
    return SOURCES[source].title if source in SOURCES else _OTHER_TITLES.get(source) or Path(source).name


def is_folder(source: str) -> bool:
    return source not in SOURCES and source not in _OTHER_TITLES


def same_classes(first: DataChoice, second: DataChoice) -> bool:
    """Two folders number their classes alike, whatever is in them, so equal labels prove nothing there."""
    known = first.source == second.source or {first.source, second.source} <= SOURCES.keys()
    return known and first.labels == second.labels


def load(source: str) -> Dataset:
    """A dataset by name or folder. It fetches nothing."""
    if source == NO_DATA:
        raise UserError(NO_DATA_CHOSEN)
    if named := SOURCES.get(source):
        if named.bytes_to_fetch:
            raise UserError(f"{named.title} has not been downloaded yet.")
        return _load_named(named, named.folder)
    folder = Path(source).expanduser().resolve()
    if not folder.is_dir():
        raise UserError(f"There is no folder {source}. The named datasets are {listing(list(SOURCES), most=9)}.")
    return _numbered(folder, *idx.read_folder(folder))


@lru_cache(maxsize=2)
def _load_named(source: Source, folder: Path) -> Dataset:
    train, test = source.read(folder)
    return Dataset(source.choice, framing_of(train.images), *hold_out(train), test)


def _numbered(folder: Path, train: Split, test: Split | None) -> Dataset:
    """Classes are named by the numbers that occur, which need not start at 0."""
    numbers = np.unique(np.concatenate([split.targets for split in (train, test) if split]))
    if len(numbers) < 2:
        raise UserError(f"The labels in {folder} name fewer than two classes, so there is nothing to learn.")

    def renumbered(split: Split) -> Split:
        return Split(split.images, np.searchsorted(numbers, split.targets))

    classes = _with_parity(numbers.tolist())
    choice = DataChoice(str(folder), tuple(classes), train.images.shape[1:], tuple(classes.values()))
    return Dataset(choice, framing_of(train.images), *hold_out(renumbered(train)), test and renumbered(test))
